/* Asks a model the questions in an export's golden vectors, and compares its answers with the host's, bit for bit.
 * SPDX-License-Identifier: MIT
 *
 * Include it in one file and call n2b_selftest. It uses static buffers and no library.
 *
 * Golden vectors are 32-bit words: a magic number, the model's size and checksum, then records that each start with
 * their kind and their length. Each check below gives its record's layout. A list is a count and that many words; a
 * text is a length and its bytes, padded to a word.
 */
#ifndef N2B_SELFTEST_H
#define N2B_SELFTEST_H

#include "n2b.h"

/* An export's golden header lowers these to its own model's, to save RAM. */
#ifndef N2B_SELFTEST_BITS
#define N2B_SELFTEST_BITS N2B_MAX_BITS
#define N2B_SELFTEST_CLASSES 4096
#endif

#define N2B_GOLDEN_MAGIC 0x4742324Eu
#define N2B_GOLDEN_BATCH 64 /* the most pairs or hits in a record */

typedef void (*n2b_print_fn)(const char *text);

typedef struct {
    const uint32_t *at;
} n2b_golden;

static inline uint32_t n2b_golden_word(n2b_golden *golden) { return *golden->at++; }
static inline int32_t n2b_golden_score(n2b_golden *golden) { return (int32_t)*golden->at++; }

static inline const uint32_t *n2b_golden_list(n2b_golden *golden, uint32_t *count) {
    const uint32_t *items = golden->at + 1;
    *count = golden->at[0];
    golden->at = items + *count;
    return items;
}

static inline int n2b_golden_is_text(n2b_golden *golden, const char *text) {
    uint32_t length = n2b_golden_word(golden), i;
    for (i = 0; i < length; i++)
        if (text[i] != ((const char *)golden->at)[i]) return 0;
    return text[length] == '\0';
}

/* A list of nodes, then their scores. */
static inline int n2b_golden_are_hits(n2b_golden golden, const n2b_hit *hits, uint32_t found) {
    uint32_t count, i;
    const uint32_t *nodes = n2b_golden_list(&golden, &count);
    for (i = 0; i < count && i < found; i++)
        if (hits[i].node != nodes[i] || hits[i].score != n2b_golden_score(&golden)) return 0;
    return found == count;
}

static union {
    n2b_hit hits[N2B_GOLDEN_BATCH];
    int32_t scores[N2B_GOLDEN_BATCH + N2B_SELFTEST_CLASSES];
    char name[N2B_MAX_NAME + 1];
} n2b_answer;

/* A list of sources, a list of targets, then a score and a probability for each pair. */
static inline int n2b_test_pairs(const n2b_model *model, n2b_golden golden) {
    uint32_t count, i;
    const uint32_t *sources = n2b_golden_list(&golden, &count), *targets = n2b_golden_list(&golden, &count);
    int32_t score;
    if (n2b_score_pairs(model, sources, targets, count, n2b_answer.scores) != N2B_OK) return 0;
    for (i = 0; i < count; i++) {
        if (n2b_score(model, sources[i], targets[i], &score) != N2B_OK || score != n2b_answer.scores[i]) return 0;
        if (score != n2b_golden_score(&golden) || n2b_probability(model, score) != n2b_golden_word(&golden)) return 0;
    }
    return n2b_score(model, model->nodes, 0, &score) == N2B_BAD_INDEX;
}

/* A node, k, hits. */
static inline int n2b_test_top_k(const n2b_model *model, n2b_golden golden) {
    uint32_t node = n2b_golden_word(&golden), k = n2b_golden_word(&golden), found;
    if (n2b_top_k(model, node, n2b_answer.hits, k, &found) != N2B_OK) return 0;
    return n2b_golden_are_hits(golden, n2b_answer.hits, found);
}

static inline int n2b_test_slices(n2b_search *search, n2b_golden golden) {
    n2b_status status;
    do status = n2b_search_step(search, 96);
    while (status == N2B_MORE);
    return status == N2B_OK && n2b_golden_are_hits(golden, n2b_answer.hits, search->found);
}

/* A node, k, a list of blocked nodes, a list of candidates (empty for all), hits. */
static inline int n2b_test_filter(const n2b_model *model, n2b_golden golden) {
    uint32_t node = n2b_golden_word(&golden), k = n2b_golden_word(&golden);
    n2b_search search;
    n2b_filter filter;
    filter.blocked = n2b_golden_list(&golden, &filter.blocked_count);
    filter.candidates = n2b_golden_list(&golden, &filter.candidate_count);
    if (!filter.candidate_count) filter.candidates = NULL;
    if (n2b_search_begin(&search, model, node, n2b_answer.hits, k) != N2B_OK) return 0;
    search.filter = &filter;
    return n2b_test_slices(&search, golden);
}

/* A side, k, a list of neighbours, hits. */
static inline int n2b_test_newcomer(const n2b_model *model, n2b_golden golden) {
    static uint32_t code[N2B_SELFTEST_BITS / 32];
    n2b_side side = (n2b_side)n2b_golden_word(&golden);
    uint32_t k = n2b_golden_word(&golden), count, i;
    const uint32_t *neighbours = n2b_golden_list(&golden, &count);
    n2b_newcomer newcomer;
    n2b_search search;
    int32_t score;
    if (n2b_derive(model, neighbours, count, side, code, &newcomer) != N2B_OK) return 0;
    if (n2b_search_begin_newcomer(&search, model, &newcomer, n2b_answer.hits, k) != N2B_OK) return 0;
    if (!n2b_test_slices(&search, golden)) return 0;
    for (i = 0; i < search.found; i++) {
        const n2b_hit *hit = &n2b_answer.hits[i];
        if (n2b_score_newcomer(model, &newcomer, hit->node, &score) != N2B_OK || score != hit->score) return 0;
    }
    return 1;
}

/* A node (N2B_NO_NODE for an unknown name), a side, a text. */
static inline int n2b_test_name(const n2b_model *model, n2b_golden golden) {
    uint32_t node = n2b_golden_word(&golden), found;
    n2b_side side = (n2b_side)n2b_golden_word(&golden), its_side;
    n2b_status status = n2b_find(model, (const char *)(golden.at + 1), golden.at[0], side, &found);
    if (node == N2B_NO_NODE) return status == N2B_UNKNOWN_NAME;
    if (status != N2B_OK || found != node) return 0;
    if (n2b_side_of(model, node, &its_side) != N2B_OK || its_side != side) return 0;
    status = n2b_name(model, node, n2b_answer.name, sizeof n2b_answer.name);
    if (!(model->parts & N2B_HAS_NAMES)) return status == N2B_ABSENT;
    return status == N2B_OK && n2b_golden_is_text(&golden, n2b_answer.name);
}

/* A node, a score for each class, then one class and its name as a text. */
static inline int n2b_test_classes(const n2b_model *model, n2b_golden golden) {
    uint32_t i;
    if (n2b_classify(model, n2b_golden_word(&golden), n2b_answer.scores) != N2B_OK) return 0;
    for (i = 0; i < model->classes; i++)
        if (n2b_answer.scores[i] != n2b_golden_score(&golden)) return 0;
    if (n2b_class_name(model, n2b_golden_word(&golden), n2b_answer.name, sizeof n2b_answer.name) != N2B_OK) return 0;
    return n2b_golden_is_text(&golden, n2b_answer.name);
}

/* A rate, a list of sources, a list of targets, then a verdict for each pair. */
static inline int n2b_test_alarms(const n2b_model *model, n2b_golden golden) {
    n2b_alarm_rate rate = (n2b_alarm_rate)n2b_golden_word(&golden);
    uint32_t count, i;
    const uint32_t *sources = n2b_golden_list(&golden, &count), *targets = n2b_golden_list(&golden, &count);
    n2b_verdict verdict;
    for (i = 0; i < count; i++) {
        if (n2b_check_link(model, sources[i], targets[i], rate, &verdict) != N2B_OK) return 0;
        if ((uint32_t)verdict != n2b_golden_word(&golden)) return 0;
    }
    return 1;
}

static inline int n2b_selftest_fail(n2b_print_fn print, const char *cause, const char *detail) {
    print("FAILED: ");
    print(cause);
    print(detail);
    print("\n");
    return 0;
}

/* Runs every record on every kernel that this CPU has, and prints a line for each kernel. Returns 1 if all agree. */
static inline int n2b_selftest_model(n2b_model *model, const char *access, const uint32_t *words, size_t count,
                                     n2b_print_fn print) {
    static const char *const kernels[] = {"avx512", "avx2", "neon", "portable"};
    static const struct {
        const char *name;
        int (*agrees)(const n2b_model *, n2b_golden);
    } kinds[] = {{"pair scores", n2b_test_pairs},  {"top k", n2b_test_top_k}, {"filtered searches", n2b_test_filter},
                 {"new nodes", n2b_test_newcomer}, {"names", n2b_test_name},  {"classes", n2b_test_classes},
                 {"alarms", n2b_test_alarms}};
    uint32_t sum = 0;
    size_t kernel, at;
    /* The last word is a hash of the rest, so the records can be trusted below. */
    for (at = 0; at < count; at++) sum = at + 1 < count ? sum * 31u + words[at] : sum ^ words[at];
    if (count < 5 || sum || words[0] != N2B_GOLDEN_MAGIC)
        return n2b_selftest_fail(print, "the golden vectors are damaged", "");
    if (words[1] != model->size || words[2] != model->checksum)
        return n2b_selftest_fail(print, "the golden vectors were made for another model", "");
    if (model->bits > N2B_SELFTEST_BITS || model->classes > N2B_SELFTEST_CLASSES)
        return n2b_selftest_fail(print, "N2B_SELFTEST_BITS or N2B_SELFTEST_CLASSES is too small", "");
    for (kernel = 0; kernel < sizeof kernels / sizeof *kernels; kernel++) {
        if (n2b_use_kernel(model, kernels[kernel]) != N2B_OK) continue;
        print(kernels[kernel]);
        print(" kernel, ");
        print(access);
        print(": ");
        for (at = 3; at + 1 < count; at += 2 + words[at + 1]) {
            n2b_golden golden;
            golden.at = words + at + 2;
            if (words[at] >= sizeof kinds / sizeof *kinds)
                return n2b_selftest_fail(print, "the golden vectors are of a newer version", "");
            if (!kinds[words[at]].agrees(model, golden))
                return n2b_selftest_fail(print, "the host has other answers for ", kinds[words[at]].name);
        }
        print("ok\n");
    }
    return 1;
}

typedef struct {
    const uint8_t *bytes;
    size_t size;
} n2b_selftest_storage;

static inline int n2b_selftest_read(void *context, uint32_t offset, void *out, uint32_t size) {
    const n2b_selftest_storage *storage = (const n2b_selftest_storage *)context;
    const uint8_t *from;
    uint8_t *to = (uint8_t *)out;
    if (offset > storage->size || size > storage->size - offset) return 1;
    for (from = storage->bytes + offset; size; size--) *to++ = *from++;
    return 0;
}

/* Tests the model in place, then through a read callback with the least buffer. Returns 1 if all agrees. */
static inline int n2b_selftest(const void *bytes, size_t size, const uint32_t *words, size_t count,
                               n2b_print_fn print) {
    static uint32_t buffer[N2B_MIN_BUFFER(N2B_SELFTEST_BITS) / 4 + 1];
    n2b_selftest_storage storage;
    n2b_model model;
    n2b_status status = n2b_open(&model, bytes, size);
    if (status != N2B_OK) return n2b_selftest_fail(print, "the model does not open: ", n2b_status_text(status));
    if (!n2b_selftest_model(&model, "in place", words, count, print)) return 0;
    storage.bytes = (const uint8_t *)bytes;
    storage.size = size;
    status = n2b_open_reader(&model, n2b_selftest_read, &storage, buffer, n2b_min_buffer(model.bits));
    if (status != N2B_OK) return n2b_selftest_fail(print, "the model does not open: ", n2b_status_text(status));
    if (!n2b_selftest_model(&model, "through a reader", words, count, print)) return 0;
    print("selftest passed\n");
    return 1;
}

#endif
