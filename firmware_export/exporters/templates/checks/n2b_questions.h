/* Each kind of question in the golden vectors, for n2b_selftest.h. SPDX-License-Identifier: MIT
 *
 * Above each check is its record's layout, in 32-bit words. A list is a count and that many words; a text is a length
 * and its bytes, padded to a word; hits are a list of nodes, then their scores; reasons are the number of shared
 * neighbours, then a list of nodes.
 */
#ifndef N2B_QUESTIONS_H
#define N2B_QUESTIONS_H

#include "n2b.h"

/* An export's golden header lowers these to its own model's, to save RAM. */
#ifndef N2B_SELFTEST_BITS
#define N2B_SELFTEST_BITS N2B_MAX_BITS
#define N2B_SELFTEST_CLASSES 4096
#endif

#define N2B_GOLDEN_BATCH 64 /* the most pairs or hits in a record */
#define N2B_GOLDEN_LESSONS 8 /* the most links that a record adds to a journal or removes */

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

static inline int n2b_golden_are_hits(n2b_golden golden, const n2b_hit *hits, uint32_t found) {
    uint32_t count, i;
    const uint32_t *nodes = n2b_golden_list(&golden, &count);
    for (i = 0; i < count && i < found; i++)
        if (hits[i].node != nodes[i] || hits[i].score != n2b_golden_score(&golden)) return 0;
    return found == count;
}

static inline int n2b_golden_are_reasons(n2b_golden *golden, const n2b_reasons *reasons) {
    uint32_t shared = n2b_golden_word(golden), count, i;
    const uint32_t *via = n2b_golden_list(golden, &count);
    for (i = 0; i < count && i < reasons->count; i++)
        if (reasons->via[i] != via[i]) return 0;
    return reasons->shared == shared && reasons->count == count;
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
        if (model->codes_only || !(model->parts & N2B_HAS_LINK_HEAD)) {
            if (n2b_score_codes(model, sources[i], targets[i], &score) != N2B_OK) return 0;
            if (score != n2b_answer.scores[i]) return 0;
        }
    }
    return n2b_score(model, model->nodes, 0, &score) == N2B_BAD_INDEX;
}

/* Finishes a search in slices, with the memory that a device would give it. */
static inline int n2b_test_slices(n2b_search *search, n2b_golden golden) {
    static uint32_t memory[N2B_SEARCH_MEMORY / 4];
    n2b_status status;
    search->memory = memory;
    search->memory_size = sizeof memory;
    do status = n2b_search_step(search, 96);
    while (status == N2B_MORE);
    return status == N2B_OK && n2b_golden_are_hits(golden, n2b_answer.hits, search->found);
}

/* A node, k, hits. */
static inline int n2b_test_search(const n2b_model *model, n2b_golden golden) {
    uint32_t node = n2b_golden_word(&golden), k = n2b_golden_word(&golden);
    n2b_search search;
    return n2b_search_begin(&search, model, node, n2b_answer.hits, k) == N2B_OK && n2b_test_slices(&search, golden);
}

/* The same, asked with no memory: in one call, then by steps. */
static inline int n2b_test_top_k(const n2b_model *model, n2b_golden golden) {
    uint32_t node = n2b_golden_word(&golden), k = n2b_golden_word(&golden), found;
    n2b_search search;
    n2b_status status;
    if (n2b_top_k(model, node, n2b_answer.hits, k, &found) != N2B_OK) return 0;
    if (!n2b_golden_are_hits(golden, n2b_answer.hits, found)) return 0;
    if (n2b_search_begin(&search, model, node, n2b_answer.hits, k) != N2B_OK) return 0;
    do status = n2b_search_step(&search, model->nodes);
    while (status == N2B_MORE);
    return status == N2B_OK && n2b_golden_are_hits(golden, n2b_answer.hits, search.found);
}

/* A node, k, hits. */
static inline int n2b_test_similar(const n2b_model *model, n2b_golden golden) {
    uint32_t node = n2b_golden_word(&golden), k = n2b_golden_word(&golden), found;
    if (n2b_similar(model, node, n2b_answer.hits, k, &found) != N2B_OK) return 0;
    return n2b_golden_are_hits(golden, n2b_answer.hits, found);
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

/* A list of sources, a list of targets, then reasons for each pair. */
static inline int n2b_test_reasons(const n2b_model *model, n2b_golden golden) {
    uint32_t count, i;
    const uint32_t *sources = n2b_golden_list(&golden, &count), *targets = n2b_golden_list(&golden, &count);
    n2b_reasons reasons;
    for (i = 0; i < count; i++) {
        if (n2b_explain(model, sources[i], targets[i], &reasons) != N2B_OK) return 0;
        if (!n2b_golden_are_reasons(&golden, &reasons)) return 0;
    }
    return 1;
}

/* A removed node, a living one. */
static inline int n2b_test_removed(const n2b_model *model, n2b_golden golden) {
    uint32_t removed = n2b_golden_word(&golden), living = n2b_golden_word(&golden), found;
    int32_t score;
    return n2b_score(model, removed, living, &score) == N2B_REMOVED &&
           n2b_score_codes(model, living, removed, &score) == N2B_REMOVED &&
           n2b_top_k(model, removed, n2b_answer.hits, 1, &found) == N2B_REMOVED;
}

/* A list of nodes to link to the node below, a list of nodes to unlink from it; then a node, k, hits. */
static inline int n2b_test_journal(const n2b_model *model, n2b_golden golden) {
    static uint32_t memory[N2B_JOURNAL_MEMORY(N2B_GOLDEN_LESSONS, 0, 0, N2B_SELFTEST_BITS) / 4];
    static n2b_model learner;
    static n2b_journal journal;
    uint32_t additions, removals, i;
    const uint32_t *added = n2b_golden_list(&golden, &additions), *removed = n2b_golden_list(&golden, &removals);
    learner = *model;
    journal.capacity = 0xFFFFFFFFu; /* no log is kept */
    journal.memory = memory;
    journal.memory_size = sizeof memory;
    if (n2b_journal_open(&journal, &learner) != N2B_OK) return 0;
    for (i = 0; i < additions; i++)
        if (n2b_add_link(&journal, *golden.at, added[i]) != N2B_OK) return 0;
    for (i = 0; i < removals; i++)
        if (n2b_remove_link(&journal, *golden.at, removed[i]) != N2B_OK) return 0;
    return n2b_test_search(&learner, golden);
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

#endif
