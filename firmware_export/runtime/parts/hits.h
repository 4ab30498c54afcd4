/* ---- Keeping the best hits: in a heap with the worst on top, or unsorted in a pool ---- */

/* A heap starts full of this key. It is below any node's; so are its low 16 bits, where keys fit 16 bits. */
#define NO_KEY (-0x1008000L)

/* Hits are ordered by score, and then by lower index. */
INLINE uint64_t standing(int32_t score, uint32_t node) {
    return (uint64_t)((uint32_t)score ^ 0x80000000u) << 32 | (uint32_t)~node;
}

INLINE int is_worse(int32_t score, uint32_t node, const n2b_hit *other) {
    return standing(score, node) < standing(other->score, other->node);
}

INLINE int is_better(int32_t score, uint32_t node, const n2b_hit *other) {
    return standing(score, node) > standing(other->score, other->node);
}

/* Field by field, since copying a struct may call memcpy. */
INLINE void set_hit(n2b_hit *hit, int32_t score, uint32_t node) {
    hit->score = score;
    hit->node = node;
}

INLINE void set_standing(n2b_hit *hit, uint64_t of) {
    set_hit(hit, (int32_t)((uint32_t)(of >> 32) ^ 0x80000000u), ~(uint32_t)of);
}

INLINE void copy_hit(n2b_hit *to, const n2b_hit *from) { set_hit(to, from->score, from->node); }

/* Replaces the top of a heap of `count`. */
INLINE void sink(n2b_hit *heap, uint32_t count, int32_t score, uint32_t node) {
    uint32_t at = 0, child;
    for (; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count) child += (uint32_t)is_worse(heap[child + 1].score, heap[child + 1].node, &heap[child]);
        if (is_worse(score, node, &heap[child])) break;
        copy_hit(&heap[at], &heap[child]);
    }
    set_hit(&heap[at], score, node);
}

/* Replaces the worst of a search's hits. A few are kept in order, which is a heap too, with no branch to mispredict. */
INLINE void keep_hit(n2b_hit *hits, uint32_t count, int32_t score, uint32_t node) {
    enum { FEW = 16 };
    const uint64_t added = standing(score, node);
    uint64_t held = added;
    if (N2B_SMALL || count > FEW) {
        sink(hits, count, score, node);
        return;
    }
    for (; --count; hits++) {
        uint64_t next = standing(hits[1].score, hits[1].node);
        set_standing(hits, next < held ? next : held);
        held = next < added ? added : next;
    }
    set_standing(hits, held);
}

/* Sorts best first, adds `offset` to turn keys into scores, and returns how many are real. */
static uint32_t sort_hits(n2b_hit *heap, uint32_t count, int32_t offset) {
    uint32_t found = 0;
    while (count--) {
        int32_t score = heap->score;
        uint32_t node = heap->node;
        sink(heap, count, heap[count].score, heap[count].node);
        set_hit(&heap[count], score + offset, node);
        found += node != N2B_NO_NODE;
    }
    return found;
}

/* Moves the best `wanted` of `count` to the front, the worst of them last. Quickselect, with no branch on a key. */
NOINLINE void select_best(n2b_hit *pool, uint32_t count, uint32_t wanted) {
    uint32_t low = 0, high = count - 1;
    while (low < high) {
        uint32_t better = low, place;
        n2b_hit pivot, held;
        copy_hit(&pivot, &pool[low + (high - low) / 2]);
        copy_hit(&pool[low + (high - low) / 2], &pool[high]);
        for (place = low; place < high; place++) {
            copy_hit(&held, &pool[place]);
            copy_hit(&pool[place], &pool[better]);
            copy_hit(&pool[better], &held);
            better += (uint32_t)is_better(held.score, held.node, &pivot);
        }
        copy_hit(&pool[high], &pool[better]);
        copy_hit(&pool[better], &pivot);
        if (better == wanted - 1) return;
        if (better < wanted - 1) low = better + 1;
        else high = better - 1;
    }
}
