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

/* A model of one side serves visitors: here, one who picked this node and the next two. */
static n2b_status begin(uint32_t node) {
    static uint32_t picks[3], code[N2B_MAX_BITS / 32];
    static n2b_newcomer visitor;
    if (!(model.parts & N2B_IS_ONE_SIDE)) return n2b_search_begin(&search, &model, node, hits, 10);
    for (uint32_t pick = 0; pick < 3; pick++) picks[pick] = (node + pick) % model.nodes;
    n2b_status status = n2b_derive(&model, picks, model.nodes < 3 ? model.nodes : 3, N2B_LEFT, code, &visitor);
    return status == N2B_OK ? n2b_search_begin_newcomer(&search, &model, &visitor, hits, 10) : status;
}

__attribute__((noinline)) static n2b_status top10(uint32_t node) {
    count_mark();
    n2b_status status = begin(node);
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
