/* ---- What a model keeps of its graph: sides and known links ---- */

/* A bit for each node of a block that lies on the right side. If given, `*run_end` is set to the next block whose
 * answer may differ. */
static uint32_t right_in_block(const n2b_model *model, uint32_t block, uint32_t *run_end) {
    uint32_t at, mask = 0, next = N2B_NO_NODE;
    for (at = model->section[SIDES]; at < model->section[SIDES + 1]; at += 4) {
        uint32_t change = word_at(model, at);
        if (change / BLOCK > block) {
            next = smaller(next, change / BLOCK);
            break;
        }
        if (change / BLOCK == block) next = block + 1;
        mask ^= 0xFFFFFFFFu << (change / BLOCK == block ? change % BLOCK : 0);
    }
    if (run_end) *run_end = next;
    return mask;
}

HOT uint32_t side_of(const n2b_model *model, uint32_t node) {
    return right_in_block(model, node / BLOCK, NULL) >> node % BLOCK & 1;
}

PUBLIC n2b_status n2b_side_of(const n2b_model *model, uint32_t node, n2b_side *side) {
    if (node >= model->nodes) return N2B_BAD_INDEX;
    *side = (n2b_side)side_of(model, node);
    return outcome(model, N2B_OK);
}

/* N2B_NO_NODE, or a model without links, gives an empty list. */
static void links_begin(n2b_links *links, const n2b_model *model, uint32_t node) {
    links->start = links->end = 0;
    links->block = N2B_NO_NODE;
    if (node != N2B_NO_NODE && model->parts & N2B_HAS_LINKS) {
        links->end = find_record(model, LINKS, node, &links->start);
        links->end += links->start;
    }
}

/* A bit for each node of a block that `node` is linked to. Ascending blocks cost one pass over the list in all. */
HOT uint32_t links_in_block(n2b_links *links, const n2b_model *model, uint32_t node, uint32_t block) {
    uint32_t mask = 0;
    if (block <= links->block) {
        links->at = links->start;
        links->next = N2B_NO_NODE;
        if (links->at < links->end) {
            uint32_t zigzag = varint_at(model, &links->at);
            links->next = node + (zigzag >> 1 ^ (0u - (zigzag & 1)));
        }
    }
    links->block = block;
    while (links->next / BLOCK <= block) {
        mask |= (uint32_t)(links->next / BLOCK == block) << links->next % BLOCK;
        links->next = links->at < links->end ? links->next + varint_at(model, &links->at) : N2B_NO_NODE;
    }
    return mask;
}
