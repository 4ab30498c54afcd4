/* ---- The best k so far: a heap with the worst hit on top ---- */

INLINE int is_worse(int32_t score, uint32_t node, const n2b_hit *other) {
    return (score < other->score) | ((score == other->score) & (node > other->node));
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

HOT void keep_hit(n2b_search *search, int32_t score, uint32_t node) {
    n2b_hit *heap = search->hits;
    uint32_t at;
    if (search->found == search->k) {
        if (!is_worse(score, node, heap)) sink(heap, search->k, score, node);
        return;
    }
    for (at = search->found++; at && is_worse(score, node, &heap[(at - 1) / 2]); at = (at - 1) / 2) {
        heap[at].score = heap[(at - 1) / 2].score;
        heap[at].node = heap[(at - 1) / 2].node;
    }
    heap[at].score = score;
    heap[at].node = node;
}

/* Sorts best first, and adds `offset` to turn keys into scores. */
static void sort_hits(n2b_hit *heap, uint32_t count, int32_t offset) {
    while (count--) {
        int32_t score = heap->score;
        uint32_t node = heap->node;
        sink(heap, count, heap[count].score, heap[count].node);
        heap[count].score = score + offset;
        heap[count].node = node;
    }
}
