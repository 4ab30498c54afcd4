/* ---- Names: a table with linear probing leads to a node, whose text or second hash confirms it ---- */

NOINLINE uint32_t hash_name(const char *name, size_t length, uint32_t seed) {
    uint32_t hash = seed + PRIME_3;
    while (length--) hash = rotate((hash ^ (uint8_t)*name++) * PRIME_1, 13);
    return avalanche(hash);
}

/* hash * slots / 2^32 */
INLINE uint32_t scale(uint32_t hash, uint32_t slots) {
#ifdef __ARM_ARCH_6M__ /* it has no long multiply */
    uint32_t high = 0, bit;
    for (bit = 1; bit; bit <<= 1) high = (hash & bit ? high + slots : high) >> 1;
    return high;
#else
    return (uint32_t)((uint64_t)hash * slots >> 32);
#endif
}

static int has_name(const n2b_model *model, uint32_t node, const char *name, size_t length, uint32_t seed) {
    uint32_t at;
    if (model->parts & N2B_HAS_NAME_HASHES)
        return word_at(model, model->section[NAME_HASHES] + 4 * node) == hash_name(name, length, ~seed);
    if (find_record(model, NAMES, node, &at) != length) return 0;
    while (length--)
        if (byte_at(model, at++) != (uint8_t)*name++) return 0;
    return 1;
}

PUBLIC n2b_status n2b_find(const n2b_model *model, const char *name, size_t length, n2b_side side, uint32_t *node) {
    uint32_t slot, size = slot_size(model), seed = word_at(model, AT_NAME_SEED);
    *node = N2B_NO_NODE;
    if (!(model->parts & (N2B_HAS_NAMES | N2B_HAS_NAME_HASHES))) return outcome(model, N2B_ABSENT);
    slot = scale(hash_name(name, length, seed), word_at(model, AT_NAME_SLOTS));
    for (slot *= size; slot < section_size(model, NAME_TABLE); slot += size) {
        uint32_t held = (word_at(model, model->section[NAME_TABLE] + slot) & 0xFFFFFFFFu >> (32 - 8 * size)) - 1;
        if (held >= model->nodes) break;
        if (has_name(model, held, name, length, seed) &&
            (!(model->parts & N2B_SIDES_SHARE_NAMES) || side_of(model, held) == (uint32_t)side)) {
            *node = held;
            return outcome(model, N2B_OK);
        }
    }
    return outcome(model, N2B_UNKNOWN_NAME);
}

static n2b_status copy_text(const n2b_model *model, unsigned section, uint32_t index, char *out, size_t capacity) {
    uint32_t at, length = find_record(model, section, index, &at);
    if (length - 1 >= N2B_MAX_NAME) return outcome(model, N2B_DAMAGED);
    if (length >= capacity) return outcome(model, N2B_SMALL_BUFFER);
    while (length--) *out++ = (char)byte_at(model, at++);
    *out = 0;
    return outcome(model, N2B_OK);
}

PUBLIC n2b_status n2b_name(const n2b_model *model, uint32_t node, char *out, size_t capacity) {
    if (node >= model->nodes) return N2B_BAD_INDEX;
    return model->parts & N2B_HAS_NAMES ? copy_text(model, NAMES, node, out, capacity) : N2B_ABSENT;
}
