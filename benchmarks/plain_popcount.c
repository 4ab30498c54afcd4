/* The top-10 scan that one would write first: the compiler's popcount on each machine word, at a width fixed when
 * compiling. It leaves out no known links, so it does less than the runtime. */
#include "counted.h"

#if defined(__aarch64__) && BITS % 64 == 0
typedef uint64_t word;
#define POPCOUNT __builtin_popcountll
#else
typedef uint32_t word;
#define POPCOUNT __builtin_popcount
#endif
enum { WORDS = BITS / 8 / sizeof(word), K = 10 };

n2b_hit hits[K];
static n2b_model model;

__attribute__((noinline)) static void top_10(const word *codes, const uint8_t *biases, uint32_t query) {
    const int32_t weight = model.weight, bias_weight = model.bias_weight;
    int32_t floor = INT32_MIN;
    word own[WORDS];
    for (int at = 0; at < WORDS; at++) own[at] = codes[query * WORDS + at];
    for (int rank = 0; rank < K; rank++) hits[rank].score = INT32_MIN;
    for (uint32_t node = 0; node < NODES; node++, codes += WORDS) {
        int32_t distance = 0, rank = K - 1;
        for (int at = 0; at < WORDS; at++) distance += POPCOUNT(own[at] ^ codes[at]);
        int32_t key = bias_weight * biases[node] - weight * distance;
        if (key <= floor || node == query) continue;
        for (; rank && hits[rank - 1].score < key; rank--) hits[rank] = hits[rank - 1];
        hits[rank] = (n2b_hit){node, key};
        floor = hits[K - 1].score;
    }
}

int main(void) {
    if (n2b_open(&model, counted_model, MODEL_SIZE) != N2B_OK) return 1;
    count_mark();
    for (uint32_t turn = 0; turn < SEARCHES; turn++)
        top_10((const word *)(model.bytes + model.section[0]), model.bytes + model.section[1], sample_node(turn));
    count_mark();
    return 0;
}
