/* Times an open model on this board, and prints the JSON that `n2b-edge report --timings` takes in.
 * SPDX-License-Identifier: MIT
 */
#ifndef N2B_BENCH_H
#define N2B_BENCH_H

#include "n2b.h"

#define N2B_BENCH_MICROSECONDS 300000u /* spent on each figure */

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

/* `open_microseconds` is how long the caller took to open the model. */
static inline n2b_status n2b_bench(const n2b_model *model, uint32_t open_microseconds, const n2b_bench_board *board) {
    uint32_t state = 1, pairs = 0, searches = 0, start = board->microseconds(), pair_time, search_time, found;
    n2b_hit hits[10];
    n2b_status status;
    int32_t score;
    do {
        do {
            uint32_t source = n2b_bench_node(model, &state);
            status = n2b_score(model, source, n2b_bench_node(model, &state), &score);
            if (status != N2B_OK) return status;
        } while (++pairs % 1024);
    } while ((pair_time = board->microseconds() - start) < N2B_BENCH_MICROSECONDS);

    start = board->microseconds();
    do {
        do {
            status = n2b_top_k(model, n2b_bench_node(model, &state), hits, 10, &found);
            if (status != N2B_OK) return status;
        } while (++searches % 8);
    } while ((search_time = board->microseconds() - start) < N2B_BENCH_MICROSECONDS);

    board->print("{\"kernel\": \"");
    board->print(n2b_kernel_name(model));
    board->print("\", \"machine\": \"");
    board->print(board->machine);
    n2b_bench_field(board, "\", \"nodes\": ", model->nodes, 0);
    n2b_bench_field(board, ", \"bits\": ", model->bits, 0);
    n2b_bench_field(board, ", \"checksum\": ", model->checksum, 0);
    n2b_bench_field(board, ", \"open_ms\": ", open_microseconds, 3);
    n2b_bench_field(board, ", \"pair_ns\": ", (uint64_t)pair_time * 1000000u / pairs, 3);
    n2b_bench_field(board, ", \"top10_us\": ", (uint64_t)search_time * 1000u / searches, 3);
    board->print("}\n");
    return N2B_OK;
}

#endif
