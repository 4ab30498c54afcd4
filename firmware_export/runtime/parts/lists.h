/* ---- Lists of nodes that a caller gives ---- */

INLINE int ascends(const uint32_t *nodes, uint32_t count) {
    while (count > 1 && nodes[count - 2] < nodes[count - 1]) count--;
    return count <= 1;
}

static int contains(const uint32_t *nodes, uint32_t count, uint32_t node, int ascending) {
    while (ascending && count > 1) {
        if (nodes[count / 2] <= node) nodes += count / 2, count -= count / 2;
        else count /= 2;
    }
    while (count--)
        if (nodes[count] == node) return 1;
    return 0;
}
