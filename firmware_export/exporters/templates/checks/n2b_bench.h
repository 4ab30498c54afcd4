/* Times an open model on this board, and prints the JSON that `n2b-edge report --timings` takes in.
 * SPDX-License-Identifier: MIT
 */
#ifndef N2B_BENCH_H
#define N2B_BENCH_H

#include "n2b.h"

#define N2B_BENCH_MICROSECONDS 300000u /* the least spent on each figure */

typedef struct {
    const char *machine;            /* a label, without quotes or backslashes */
    uint32_t (*microseconds)(void); /* a clock; it may wrap */
    void (*print)(const char *text);
} n2b_bench_board;

/* Spread over the whole model, so that a cache helps no more than it would in use. */
static inline uint32_t n2b_bench_node(const n2b_model *model, uint32_t *state) {
    *state = *state * 1664525u + 1013904223u;
    return (uint32_t)((uint64_t)*state * model->nodes >> 32);
}

/* Prints a number that is given in thousandths if `decimals` is 3, or whole if it is 0. */
static inline void n2b_bench_field(const n2b_bench_board *board, const char *label, uint64_t number, int decimals) {
    char text[24], *first = text + sizeof text;
    *--first = '\0';
    do {
        *--first = (char)('0' + number % 10);
        number /= 10;
        if (--decimals == 0) *--first = '.';
    } while (number || decimals >= 0);
    board->print(label);
    board->print(first);
}

/* ---- What is timed: each asks one question about `node`, and about `other` if it needs a pair ---- */

typedef n2b_status (*n2b_bench_fn)(const n2b_model *model, uint32_t node, uint32_t other);

static inline n2b_status n2b_bench_pair(const n2b_model *model, uint32_t node, uint32_t other) {
    int32_t score;
    return n2b_score(model, node, other, &score);
}

static inline n2b_status n2b_bench_explain(const n2b_model *model, uint32_t node, uint32_t other) {
    n2b_reasons reasons;
    return n2b_explain(model, node, other, &reasons);
}

static inline n2b_status n2b_bench_search(const n2b_model *model, uint32_t node, void *memory, uint32_t memory_size) {
    n2b_hit hits[10];
    n2b_search search;
    n2b_newcomer visitor; /* whom a model of one side serves: here, with three picks */
    static uint32_t code[N2B_MAX_BITS / 32];
    const uint32_t picks[3] = {node, (node + 1) % model->nodes, (node + 2) % model->nodes};
    n2b_status status = n2b_search_begin(&search, model, node, hits, 10);
    if (model->parts & N2B_IS_ONE_SIDE) {
        status = n2b_derive(model, picks, model->nodes < 3 ? model->nodes : 3, N2B_LEFT, code, &visitor);
        if (status == N2B_OK) status = n2b_search_begin_newcomer(&search, model, &visitor, hits, 10);
    }
    if (status != N2B_OK) return status;
    search.memory = memory;
    search.memory_size = memory_size;
    do status = n2b_search_step(&search, model->nodes);
    while (status == N2B_MORE);
    return status;
}

static inline n2b_status n2b_bench_top10(const n2b_model *model, uint32_t node, uint32_t other) {
    static uint32_t memory[N2B_SEARCH_MEMORY / 4];
    (void)other;
    return n2b_bench_search(model, node, memory, sizeof memory);
}

static inline n2b_status n2b_bench_top10_no_memory(const n2b_model *model, uint32_t node, uint32_t other) {
    (void)other;
    return n2b_bench_search(model, node, NULL, 0);
}

static inline n2b_status n2b_bench_similar(const n2b_model *model, uint32_t node, uint32_t other) {
    n2b_hit hits[10];
    uint32_t found;
    (void)other;
    return n2b_similar(model, node, hits, 10, &found);
}

/* The mean picoseconds of a call. Batches double, so that the clock is read seldom and a slow board soon finishes. */
static inline n2b_status n2b_bench_mean(const n2b_model *model, const n2b_bench_board *board, n2b_bench_fn ask,
                                        uint64_t *picoseconds) {
    uint32_t state = 1, calls = 0, batch = 1, start = board->microseconds(), elapsed;
    do {
        while (calls < batch) {
            uint32_t node = n2b_bench_node(model, &state);
            n2b_status status = ask(model, node, n2b_bench_node(model, &state));
            if (status != N2B_OK && status != N2B_REMOVED) return status;
            calls += status == N2B_OK;
        }
        batch *= 2;
    } while ((elapsed = board->microseconds() - start) < N2B_BENCH_MICROSECONDS);
    *picoseconds = (uint64_t)elapsed * 1000000u / calls;
    return N2B_OK;
}

/* `open_microseconds` is how long the caller took to open the model. */
static inline n2b_status n2b_bench(const n2b_model *model, uint32_t open_microseconds, const n2b_bench_board *board) {
    enum { NANO = 1, MICRO = 1000 };
    static const struct {
        const char *label;
        n2b_bench_fn ask;
        uint32_t unit, needs, codes_only;
    } figures[] = {
        {", \"pair_ns\": ", n2b_bench_pair, NANO, 0, 0},
        {", \"top10_us\": ", n2b_bench_top10, MICRO, 0, 0},
        {", \"similar_us\": ", n2b_bench_similar, MICRO, 0, 0},
        {", \"top10_no_memory_us\": ", n2b_bench_top10_no_memory, MICRO, N2B_HAS_LINK_HEAD, 0},
        {", \"explain_ns\": ", n2b_bench_explain, NANO, N2B_HAS_LINK_HEAD, 0},
        {", \"pair_codes_ns\": ", n2b_bench_pair, NANO, N2B_HAS_LINK_HEAD, 1},
        {", \"top10_codes_us\": ", n2b_bench_top10, MICRO, N2B_HAS_LINK_HEAD, 1},
    };
    enum { FIGURES = sizeof figures / sizeof *figures };
    static n2b_model timed;
    uint64_t picoseconds[FIGURES];
    int at;
    timed = *model;
    for (at = 0; at < FIGURES; at++) { /* all before any output, which could hold the next figure up */
        n2b_status status;
        if (figures[at].needs & ~model->parts) continue;
        timed.codes_only = figures[at].codes_only;
        status = n2b_bench_mean(&timed, board, figures[at].ask, &picoseconds[at]);
        if (status != N2B_OK) return status;
    }
    board->print("{\"kernel\": \"");
    board->print(n2b_kernel_name(model));
    board->print("\", \"machine\": \"");
    board->print(board->machine);
    n2b_bench_field(board, "\", \"nodes\": ", model->nodes, 0);
    n2b_bench_field(board, ", \"bits\": ", model->bits, 0);
    n2b_bench_field(board, ", \"checksum\": ", model->checksum, 0);
    n2b_bench_field(board, ", \"open_ms\": ", open_microseconds, 3);
    for (at = 0; at < FIGURES; at++)
        if (!(figures[at].needs & ~model->parts))
            n2b_bench_field(board, figures[at].label, picoseconds[at] / figures[at].unit, 3);
    board->print("}\n");
    return N2B_OK;
}

#endif
