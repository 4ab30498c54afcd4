/* ---- The best k so far: a heap with the worst hit on top ---- */

/* The heap starts full of this key. It is below any node's; so are its low 16 bits, where keys fit 16 bits. */
#define NO_KEY (-0x1008000L)

INLINE int is_worse(int32_t score, uint32_t node, const n2b_hit *other) {
    if (N2B_SMALL) return score != other->score ? score < other->score : node > other->node;
    return (score < other->score) | ((score == other->score) & (node > other->node)); /* no branch to mispredict */
}

/* Replaces the top of a heap of `count`. */
HOT void sink(n2b_hit *heap, uint32_t count, int32_t score, uint32_t node) {
    uint32_t at = 0, child;
    for (; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count) child += (uint32_t)is_worse(heap[child + 1].score, heap[child + 1].node, &heap[child]);
        if (is_worse(score, node, &heap[child])) break;
        heap[at].score = heap[child].score;
        heap[at].node = heap[child].node;
    }
    heap[at].score = score;
    heap[at].node = node;
}

/* Sorts best first, adds `offset` to turn keys into scores, and returns how many are real. */
static uint32_t sort_hits(n2b_hit *heap, uint32_t count, int32_t offset) {
    uint32_t found = 0;
    while (count--) {
        int32_t score = heap->score;
        uint32_t node = heap->node;
        sink(heap, count, heap[count].score, heap[count].node);
        heap[count].score = score + offset;
        heap[count].node = node;
        found += node != N2B_NO_NODE;
    }
    return found;
}
