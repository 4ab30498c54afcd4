/* Three counted stretches: opening the model, PAIRS scores and SEARCHES top-10 searches. */
#include "counted.h"

static n2b_model model;
static n2b_hit hits[10];
static uint32_t nodes[PAIRS + SEARCHES + 1];

int main(void) {
    uint32_t turn, found, failed;
    int32_t score;
    for (turn = 0; turn < sizeof nodes / sizeof *nodes; turn++) nodes[turn] = sample_node(turn);
    count_mark();
    failed = n2b_open(&model, counted_model, MODEL_SIZE);
    count_mark();
    for (turn = 0; turn < PAIRS; turn++) failed |= n2b_score(&model, nodes[turn], nodes[turn + 1], &score);
    count_mark();
    for (turn = 0; turn < SEARCHES; turn++) failed |= n2b_top_k(&model, nodes[turn], hits, 10, &found);
    count_mark();
    return failed != 0;
}
