/* Opens the model, then asks each of questions.inc. Marks enclose the opening and each question. */
#include "counted.h"

static const struct {
    uint32_t is_search, codes_only, node, other;
} questions[] = {
#include "questions.inc"
};

static n2b_model model;
static n2b_search search;
static n2b_hit hits[10];
static uint32_t memory[N2B_SEARCH_MEMORY / 4];

__attribute__((noinline)) static n2b_status pair(uint32_t node, uint32_t other) {
    int32_t score;
    count_mark();
    n2b_status status = n2b_score(&model, node, other, &score);
    count_mark();
    return status;
}

__attribute__((noinline)) static n2b_status top10(uint32_t node) {
    count_mark();
    n2b_status status = n2b_search_begin(&search, &model, node, hits, 10);
    search.memory = memory;
    search.memory_size = sizeof memory;
    if (status == N2B_OK)
        do status = n2b_search_step(&search, 0xFFFFFFFFu);
        while (status == N2B_MORE);
    count_mark();
    return status;
}

int main(void) {
    count_mark();
    n2b_status status = n2b_open(&model, counted_model, MODEL_SIZE);
    count_mark();
    for (size_t at = 0; at < sizeof questions / sizeof *questions && status == N2B_OK; at++) {
        model.codes_only = questions[at].codes_only;
        status = questions[at].is_search ? top10(questions[at].node) : pair(questions[at].node, questions[at].other);
    }
    return status != N2B_OK;
}
