/* ---- Names: a table with linear probing leads to a node, whose text or second hash confirms it ---- */

static uint32_t hash_name(const char *name, size_t length, uint32_t seed) {
    uint32_t hash = avalanche(seed + PRIME_1);
    while (length--) hash = rotate((hash ^ (uint8_t)*name++) * PRIME_1, 13);
    return avalanche(hash);
}

static int has_name(const n2b_model *model, uint32_t node, const char *name, size_t length) {
    uint32_t at;
    if (model->parts & N2B_HAS_NAME_HASHES)
        return word_at(model, model->section[NAME_HASHES] + 4 * node) == hash_name(name, length, ~model->name_seed);
    if (find_record(model, NAMES, node, &at) != length) return 0;
    while (length--)
        if (byte_at(model, at++) != (uint8_t)*name++) return 0;
    return 1;
}

PUBLIC n2b_status n2b_find(const n2b_model *model, const char *name, size_t length, n2b_side side, uint32_t *node) {
    uint32_t slot, size = slot_size(model);
    *node = N2B_NO_NODE;
    if (!(model->parts & (N2B_HAS_NAMES | N2B_HAS_NAME_HASHES))) return N2B_ABSENT;
    slot = (uint32_t)((uint64_t)hash_name(name, length, model->name_seed) * model->name_slots >> 32);
    for (; (slot + 1) * size <= section_size(model, NAME_TABLE); slot++) {
        uint32_t held = number_at(model, model->section[NAME_TABLE] + slot * size, size) - 1;
        if (held >= model->nodes) break;
        if (has_name(model, held, name, length) &&
            (!(model->parts & N2B_SIDES_SHARE_NAMES) || side_of(model, held) == (uint32_t)side)) {
            *node = held;
            return outcome(model, N2B_OK);
        }
    }
    return outcome(model, N2B_UNKNOWN_NAME);
}

static n2b_status copy_text(const n2b_model *model, unsigned section, uint32_t index, char *out, size_t capacity) {
    uint32_t at, length = find_record(model, section, index, &at);
    if (capacity) *out = 0;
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
