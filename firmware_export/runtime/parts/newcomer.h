/* ---- Nodes that training never saw ---- */

/* The majority of the neighbours' codes, a byte at a time to keep the counters small. Ties go to 0 and 1 in turn, which
 * puts a node with two neighbours midway between them. That finds more links than weighting votes by degree. */
NOINLINE void derive_code(const n2b_model *model, const n2b_source *source, uint8_t *code) {
    uint32_t byte, votes[8], degree, count, bit;
    for (byte = 0; byte < code_size(model); byte++) {
        n2b_links links;
        for (bit = 0; bit < 8; bit++) votes[bit] = bit & 1;
        degree = links_begin(&links, model, source->node, NO_LINK);
        if (source->newcomer) degree = source->newcomer->neighbour_count;
        for (count = 0; count < degree; count++) {
            uint32_t node = source->newcomer ? source->newcomer->neighbours[count] : neighbour(links.link);
            uint32_t bits = code_of(model, CODE_WINDOW, node)[byte];
            if (!source->newcomer) links_next(&links, model);
            for (bit = 0; bit < 8; bit++) votes[bit] += 2 * (bits >> bit & 1);
        }
        for (code[byte] = 0, bit = 0; count && bit < 8; bit++) code[byte] |= (uint8_t)((votes[bit] > count) << bit);
    }
}

PUBLIC n2b_status n2b_derive(const n2b_model *model, const uint32_t *neighbours, uint32_t count, n2b_side side,
                             uint32_t *code, n2b_newcomer *newcomer) {
    const n2b_source source = source_of(N2B_NO_NODE, newcomer);
    const int is_ascending = ascends(neighbours, count);
    uint32_t place;
    newcomer->code = code;
    newcomer->neighbours = neighbours;
    newcomer->neighbour_count = newcomer->bias = newcomer->side = 0; /* harmless, if a caller ignores a failure */
    if (!model->nodes || (uint32_t)side > N2B_RIGHT) return N2B_BAD_ARGUMENT;
    for (place = 0; place < count; place++) {
        n2b_status status = check_node(model, neighbours[place]);
        if (status != N2B_OK) return outcome(model, status);
        if (!is_ascending && contains(neighbours, place, neighbours[place], 0)) return outcome(model, N2B_BAD_ARGUMENT);
        if (model->parts & N2B_IS_BIPARTITE && side_of(model, neighbours[place]) == (uint32_t)side)
            return outcome(model, N2B_BAD_ARGUMENT);
    }
    newcomer->neighbour_count = count;
    newcomer->bias = (uint8_t)typical_byte(model, count, SOURCE_BIAS_BYTE);
    newcomer->side = (uint8_t)side;
    derive_code(model, &source, (uint8_t *)code);
    return outcome(model, N2B_OK);
}

PUBLIC n2b_status n2b_score_newcomer(const n2b_model *model, const n2b_newcomer *newcomer, uint32_t target,
                                     int32_t *score) {
    const n2b_source source = source_of(N2B_NO_NODE, newcomer);
    n2b_status status = check_node(model, target);
    if (status == N2B_OK) *score = pair_score(model, &source, target);
    return outcome(model, status);
}
