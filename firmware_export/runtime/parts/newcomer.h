/* ---- Nodes that training never saw ---- */

/* One byte of the neighbours' majority; a byte at a time keeps the counters small. Ties go to 0 and 1 in turn, which
 * puts a node with two neighbours midway between them. That finds more links than weighting votes by degree. */
INLINE uint8_t majority_byte(const n2b_model *model, const uint32_t *neighbours, uint32_t count, uint32_t byte) {
    uint32_t votes[8], index, bit, result = 0;
    for (bit = 0; bit < 8; bit++) votes[bit] = bit & 1;
    for (index = 0; index < count; index++) {
        uint32_t bits = code_of(model, CODE_WINDOW, neighbours[index])[byte];
        for (result = bit = 0; bit < 8; bit++, bits >>= 1) {
            votes[bit] += 2 * (bits & 1);
            result |= (uint32_t)(votes[bit] > count) << bit;
        }
    }
    return (uint8_t)result;
}

PUBLIC n2b_status n2b_derive(const n2b_model *model, const uint32_t *neighbours, uint32_t count, n2b_side side,
                             uint32_t *code, n2b_newcomer *newcomer) {
    uint32_t index, step = 0;
    if (!model->nodes || (uint32_t)side > N2B_RIGHT) return N2B_BAD_ARGUMENT;
    for (index = 0; index < count; index++) {
        if (neighbours[index] >= model->nodes) return outcome(model, N2B_BAD_INDEX);
        if (model->parts & N2B_IS_BIPARTITE && side_of(model, neighbours[index]) == (uint32_t)side)
            return outcome(model, N2B_BAD_ARGUMENT);
    }
    while (step + 1 < NEWCOMER_STEPS && count >> (step + 1)) step++;
    newcomer->code = code;
    newcomer->neighbours = neighbours;
    newcomer->neighbour_count = count;
    newcomer->bias = (uint8_t)byte_at(model, AT_NEWCOMER_BIASES + step);
    newcomer->side = (uint8_t)side;
    for (index = 0; index < code_size(model); index++)
        ((uint8_t *)code)[index] = majority_byte(model, neighbours, count, index);
    return outcome(model, N2B_OK);
}

PUBLIC n2b_status n2b_score_newcomer(const n2b_model *model, const n2b_newcomer *newcomer, uint32_t target,
                                     int32_t *score) {
    int32_t differing = (int32_t)model->bits / 2; /* chance, for a node of which nothing is known */
    if (target >= model->nodes) return N2B_BAD_INDEX;
    if (newcomer->neighbour_count)
        differing = distance(model, (const uint8_t *)newcomer->code, code_of(model, CODE_WINDOW, target));
    *score = link_score(model, differing, newcomer->bias + bias_of(model, target));
    return outcome(model, N2B_OK);
}
