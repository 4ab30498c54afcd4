/* ---- Names: a table with linear probing leads to a node, whose text, number or second hash confirms it ---- */

enum { MAX_DIGITS = 19 }; /* every such number fits 64 bits */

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

/* The whole number that is written exactly so; for any other text, one that no name has. */
static uint64_t as_number(const char *name, size_t length) {
    uint64_t number = 0;
    if (!length || length > MAX_DIGITS || (length > 1 && *name == '0')) return ~(uint64_t)0;
    for (; length; length--, name++) {
        uint64_t twice = number + number;
        if (*name < '0' || *name > '9') return ~(uint64_t)0;
#ifdef __ARM_ARCH_6M__ /* or the sum below becomes a call to a long multiply */
        KEEP_IN_REGISTER(twice);
#endif
        number = 4 * twice + number + number + (uint32_t)(*name - '0');
    }
    return number;
}

INLINE uint64_t number_of(const n2b_model *model, uint32_t node) {
    return field_at(model, NAMES, node, model->number_bits, 0) |
           (uint64_t)field_at(model, NAMES, node, model->number_bits, 32) << 32;
}

static int has_text(const n2b_model *model, uint32_t node, const char *name, size_t length) {
    uint32_t at;
    if (find_record(model, NAMES, node, &at) != length) return 0;
    while (length--)
        if (byte_at(model, at++) != (uint8_t)*name++) return 0;
    return 1;
}

static uint32_t find_stored(const n2b_model *model, const char *name, size_t length, uint32_t side) {
    uint32_t seed = word_at(model, AT_NAME_SEED),
             slot = scale(hash_name(name, length, seed), word_at(model, AT_NAME_SLOTS));
    uint64_t mark = model->parts & N2B_HAS_NAME_HASHES ? hash_name(name, length, ~seed) : as_number(name, length);
    for (;; slot++) {
        uint32_t node = field_at(model, NAME_TABLE, slot, model->slot_bits, 0) - 1;
        int matches;
        if (node >= model->stored_nodes) return N2B_NO_NODE;
        if (model->parts & N2B_HAS_NAME_HASHES)
            matches = word_at(model, model->section[NAME_HASHES] + 4 * node) == mark;
        else if (model->parts & N2B_HAS_NUMBER_NAMES) matches = number_of(model, node) == mark;
        else matches = has_text(model, node, name, length);
        if (matches && (!(model->parts & N2B_SIDES_SHARE_NAMES) || side_of(model, node) == side)) return node;
    }
}

static uint32_t find_learned(const n2b_model *model, const char *name, size_t length, uint32_t side) {
    uint32_t key = hash_name(name, length, 0) | NAME_KEY;
    const topic *held;
    for (held = topic_of(model->journal, key); held; held = topic_from(model->journal, held->next, key)) {
        const learned_node *record = learned(model, held->first);
        const char *text = (const char *)journal_at(model->journal, record->name);
        size_t at = 0;
        if (record->name_length != length || (model->parts & N2B_SIDES_SHARE_NAMES && record->side != side)) continue;
        while (at < length && text[at] == name[at]) at++;
        if (at == length) return held->first;
    }
    return N2B_NO_NODE;
}

PUBLIC n2b_status n2b_find(const n2b_model *model, const char *name, size_t length, n2b_side side, uint32_t *node) {
    int has_table = (model->parts & (N2B_HAS_NAMES | N2B_HAS_NAME_HASHES)) != 0;
    *node = model->nodes > model->stored_nodes ? find_learned(model, name, length, side) : N2B_NO_NODE;
    if (*node == N2B_NO_NODE && has_table) *node = find_stored(model, name, length, side);
    return outcome(model, *node != N2B_NO_NODE ? N2B_OK : has_table ? N2B_UNKNOWN_NAME : N2B_ABSENT);
}

static n2b_status copy_record(const n2b_model *model, unsigned section, uint32_t index, char *out, size_t capacity) {
    uint32_t at, length = find_record(model, section, index, &at);
    if (!length || length > N2B_MAX_NAME) return N2B_DAMAGED;
    if (length >= capacity) return N2B_SMALL_BUFFER;
    while (length--) *out++ = (char)byte_at(model, at++);
    *out = 0;
    return N2B_OK;
}

static n2b_status copy_text(const char *text, size_t length, char *out, size_t capacity) {
    if (length >= capacity) return N2B_SMALL_BUFFER;
    while (length--) *out++ = *text++;
    *out = 0;
    return N2B_OK;
}

/* Doubles the digits for each bit, since a small core cannot divide. */
static n2b_status copy_number(uint64_t number, char *out, size_t capacity) {
    char digits[MAX_DIGITS + 1], *const end = digits + sizeof digits, *first = end - 1, *digit;
    uint32_t bit;
    *first = '0';
    for (bit = 0; bit < 64; bit++, number += number) {
        int carry = (int)(number >> 63);
        for (digit = end; digit-- != first;) {
            int doubled = 2 * (*digit - '0') + carry;
            carry = doubled > 9;
            *digit = (char)('0' + doubled - 10 * carry);
        }
        if (carry) *--first = '1';
    }
    return copy_text(first, (size_t)(end - first), out, capacity);
}

PUBLIC n2b_status n2b_name(const n2b_model *model, uint32_t node, char *out, size_t capacity) {
    n2b_status status = check_node(model, node);
    if (status != N2B_OK) return outcome(model, status);
    if (node >= model->stored_nodes) {
        const learned_node *record = learned(model, node);
        status = copy_text((const char *)journal_at(model->journal, record->name), record->name_length, out, capacity);
    } else if (!(model->parts & N2B_HAS_NAMES)) status = N2B_ABSENT;
    else if (model->parts & N2B_HAS_NUMBER_NAMES) status = copy_number(number_of(model, node), out, capacity);
    else status = copy_record(model, NAMES, node, out, capacity);
    return outcome(model, status);
}
