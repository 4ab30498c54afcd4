/* ---- Writing a node's list of links, as links.h reads it ---- */

/* At most 32 bits, with none set above them. */
static void pack_bits(n2b_packer *packer, uint32_t value, uint32_t count) {
    while (count) {
        uint32_t part = smaller(count, 16);
        packer->bits |= (value & 0xFFFF) << packer->bit_count;
        for (packer->bit_count += part; packer->bit_count >= 8; packer->bit_count -= 8, packer->bits >>= 8)
            packer->emit(packer->context, packer->bits & 255);
        value >>= 16;
        count -= part;
    }
}

/* `widths` has a word for each class of degree. The packer's emit, context and is_directed are set already. */
static void pack_begin(n2b_packer *packer, uint32_t node, uint32_t degree, const uint32_t *widths) {
    uint32_t level = level_of_degree(degree);
    packer->widths = widths[width_class(degree)];
    packer->owner = node;
    packer->previous = N2B_NO_NODE;
    packer->left = degree;
    packer->held = packer->tags = packer->directions = packer->bits = packer->bit_count = 0;
    pack_bits(packer, (degree - least_degree(level)) & low_bits(dropped_bits(level)), dropped_bits(level));
}

INLINE uint32_t tag_width(const n2b_packer *packer, uint32_t tag) { return packer->widths >> 8 * (tag & 3) & 31; }

/* Links come in ascending order; the last ends the list on a whole byte. Any after it are ignored. */
static void pack_link(n2b_packer *packer, uint32_t link) {
    uint32_t gap = neighbour(link) - packer->previous - 1, tag = 0, place;
    if (!packer->left) return;
    if (packer->previous == N2B_NO_NODE && packer->widths & FIRST_IS_RELATIVE)
        gap = gap >= packer->owner ? 2 * (gap - packer->owner) : 2 * (packer->owner - gap) - 1;
    while (tag < 3 && gap >> tag_width(packer, tag)) tag++;
    packer->previous = neighbour(link);
    packer->tags |= tag << 2 * packer->held;
    packer->directions |= (link & LINKS_BOTH) << 2 * packer->held;
    packer->gaps[packer->held++] = gap & low_bits(tag_width(packer, tag));
    if (--packer->left % CHUNK) return;
    pack_bits(packer, packer->tags, 2 * packer->held);
    if (packer->is_directed) pack_bits(packer, packer->directions, 2 * packer->held);
    for (place = 0; place < packer->held; place++)
        pack_bits(packer, packer->gaps[place], tag_width(packer, packer->tags >> 2 * place));
    packer->held = packer->tags = packer->directions = 0;
    if (!packer->left) pack_bits(packer, 0, (8 - packer->bit_count) % 8);
}
