/* ---- What is known of each node, stored or learned ---- */

enum {
    BIAS_BYTE,
    SOURCE_BIAS_BYTE,
    FIRST_TRAIT_BYTE
}; /* a node's bytes, as a row of the newcomers' section has them */

INLINE const uint8_t *code_of(const n2b_model *model, unsigned which, uint32_t node) {
    uint32_t offset = model->section[CODES] + node * code_size(model);
    return LIKELY(node < model->stored_nodes) ? view(model, which, offset, offset + code_size(model))
                                              : learned_code(model, node);
}

/* One byte of the typical node with this many links. */
static uint32_t typical_byte(const n2b_model *model, uint32_t degree, uint32_t which) {
    uint32_t step = smaller(highest_bit(degree | 1), NEWCOMER_STEPS - 1);
    return byte_at(model, model->section[NEWCOMERS] + step * (FIRST_TRAIT_BYTE + model->traits) + which);
}

INLINE uint32_t node_byte(const n2b_model *model, uint32_t node, uint32_t which) {
    unsigned biases = which == SOURCE_BIAS_BYTE && is_directed(model) ? SOURCE_BIASES : BIASES;
    if (node >= model->stored_nodes) return typical_byte(model, learned(model, node)->degree, which);
    if (which < FIRST_TRAIT_BYTE) return byte_at(model, model->section[biases] + node);
    return byte_at(model, model->section[TRAITS] + node * model->traits + which - FIRST_TRAIT_BYTE);
}

/* Of its degree when it was stored, or as it is for a learned node. */
INLINE uint32_t level_of(const n2b_model *model, uint32_t node) {
    if (node >= model->stored_nodes) return level_of_degree(learned(model, node)->degree);
    return byte_at(model, model->section[DEGREES] + node) & TOP_LEVEL;
}

/* A learned node without links: its code means nothing. */
INLINE int is_blank(const n2b_model *model, uint32_t node) {
    return node >= model->stored_nodes && !learned(model, node)->degree;
}

/* A bit for each stored node of a block that lies on the right side. If given, `*run_end` is set to the next block
 * whose answer may differ. */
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

INLINE uint32_t side_of(const n2b_model *model, uint32_t node) {
    if (!(model->parts & N2B_IS_BIPARTITE)) return N2B_LEFT;
    if (node >= model->stored_nodes) return learned(model, node)->side;
    return right_in_block(model, node / BLOCK, NULL) >> node % BLOCK & 1;
}

INLINE uint32_t removed_in_block(const n2b_model *model, uint32_t block) {
    return model->parts & N2B_HAS_REMOVED ? word_at(model, model->section[REMOVED] + 4 * block) : 0;
}

/* Whether an index may be asked about. */
INLINE n2b_status check_node(const n2b_model *model, uint32_t node) {
    if (node >= model->nodes) return N2B_BAD_INDEX;
    if (node < model->stored_nodes && removed_in_block(model, node / BLOCK) >> node % BLOCK & 1) return N2B_REMOVED;
    return N2B_OK;
}

INLINE n2b_status check_pair(const n2b_model *model, uint32_t source, uint32_t target) {
    n2b_status status = check_node(model, source);
    return status == N2B_OK ? check_node(model, target) : status;
}

PUBLIC n2b_status n2b_side_of(const n2b_model *model, uint32_t node, n2b_side *side) {
    n2b_status status = check_node(model, node);
    if (status == N2B_OK) *side = (n2b_side)side_of(model, node);
    return outcome(model, status);
}

/* ---- The same for the source of a score or a search, which may be a newcomer ---- */

INLINE n2b_source source_of(uint32_t node, const n2b_newcomer *newcomer) {
    n2b_source source;
    source.newcomer = newcomer;
    source.node = node;
    return source;
}

INLINE const uint8_t *source_code(const n2b_model *model, const n2b_source *source) {
    return source->newcomer ? (const uint8_t *)source->newcomer->code : code_of(model, QUERY_WINDOW, source->node);
}

INLINE uint32_t source_byte(const n2b_model *model, const n2b_source *source, uint32_t which) {
    if (!source->newcomer) return node_byte(model, source->node, which);
    return which == SOURCE_BIAS_BYTE ? source->newcomer->bias
                                     : typical_byte(model, source->newcomer->neighbour_count, which);
}

INLINE uint32_t source_side(const n2b_model *model, const n2b_source *source) {
    return source->newcomer ? source->newcomer->side : side_of(model, source->node);
}

INLINE int source_is_blank(const n2b_model *model, const n2b_source *source) {
    return source->newcomer ? !source->newcomer->neighbour_count : is_blank(model, source->node);
}

/* Half of them, as by chance, where either code means nothing. */
INLINE int32_t differing_bits(const n2b_model *model, const n2b_source *source, uint32_t target) {
    if (source_is_blank(model, source) || is_blank(model, target)) return (int32_t)model->bits / 2;
    return distance(model, source_code(model, source), code_of(model, CODE_WINDOW, target));
}
