/* ---- The portable kernel ----
 * Every kernel gives two things. `distance` is the Hamming distance of two codes. `scan` goes through blocks of 32
 * codes until one holds a node whose key, bias_weight * bias - weight * distance, reaches the probe's floor; it
 * returns how many blocks came before that one (all, if none does), and sets a bit of `*mask` for each such node. */

/* The compiler's popcount is a slow library call on 32-bit ARM, hence the shifts and masks. */
INLINE uint32_t count_pairs(uint32_t word) { return word - (word >> 1 & 0x55555555u); }
INLINE uint32_t count_nibbles(uint32_t pairs) { return (pairs & 0x33333333u) + (pairs >> 2 & 0x33333333u); }
INLINE uint32_t sum_nibbles(uint32_t nibbles) {
    return ((nibbles & 0x0F0F0F0Fu) + (nibbles >> 4 & 0x0F0F0F0Fu)) * 0x01010101u >> 24;
}

/* Three words for little more than the price of two: the third's bits fit in the others' two-bit counters. */
INLINE uint32_t distance_96(const code_word *a, const code_word *b) {
    uint32_t third = a[2] ^ b[2];
    uint32_t first = count_pairs(a[0] ^ b[0]) + (third & 0x55555555u);
    uint32_t second = count_pairs(a[1] ^ b[1]) + (third >> 1 & 0x55555555u);
    return sum_nibbles(count_nibbles(first) + count_nibbles(second));
}

NOINLINE uint32_t distance_portable(const uint8_t *a, const uint8_t *b, uint32_t words) {
    const code_word *x = as_words(a), *y = as_words(b);
    uint32_t total = 0;
    for (; !N2B_SMALL && words >= 3; words -= 3, x += 3, y += 3) total += distance_96(x, y);
    while (words--) total += sum_nibbles(count_nibbles(count_pairs(*x++ ^ *y++)));
    return total;
}

/* The first of `biases` up to `end` that its first 96 bits do not rule out: at 128 bits, nearly all are. */
NOINLINE const uint8_t *skip_by_96(const n2b_probe *probe, const uint8_t *code, const uint8_t *biases,
                                   const uint8_t *end) {
    const code_word *query = as_words(probe->code), *words = as_words(code);
    for (; biases != end; biases++, words += probe->words)
        if (probe->bias_weight * *biases - probe->weight * (int32_t)distance_96(words, query) >= probe->floor) break;
    return biases;
}

static uint32_t scan_portable(const n2b_probe *probe, const uint8_t *codes, const uint8_t *biases, uint32_t blocks,
                              uint32_t *mask) {
    uint32_t node, end = blocks * BLOCK;
    *mask = 0;
    for (node = 0; node < end; node++) {
        int32_t distance;
        if (probe->words == 3 || probe->words == 4) {
            node = (uint32_t)(skip_by_96(probe, codes + node * probe->words * 4, biases + node, biases + end) - biases);
            if (node == end) break;
        }
        distance = (int32_t)distance_portable(codes + node * probe->words * 4, probe->code, probe->words);
        if (probe->bias_weight * biases[node] - probe->weight * distance >= probe->floor) {
            *mask |= (uint32_t)1 << node % BLOCK;
            end = node - node % BLOCK + BLOCK;
        }
    }
    return end / BLOCK - (*mask != 0);
}
