/* ---- The portable kernel ----
 * Every kernel gives two things. `distance` is the Hamming distance of two codes. `scan` goes through the blocks of
 * 32 codes whose bits are set in `*blocks`, lowest first, clearing each bit until a block holds a node whose key,
 * bias_weight * bias - weight * distance, reaches the probe's floor. It returns a bit for each such node, or 0. */

/* The compiler's popcount is a slow library call on 32-bit ARM, hence the shifts and masks. */
ALWAYS_INLINE uint32_t count_nibbles(uint32_t word) {
    word -= word >> 1 & 0x55555555u;
    word = (word & 0x33333333u) + (word >> 2 & 0x33333333u);
    KEEP_IN_REGISTER(word); /* or two of these are interleaved, for which a Cortex-M0 lacks the registers */
    return word;
}

ALWAYS_INLINE uint32_t sum_nibbles(uint32_t nibbles) {
    return ((nibbles + (nibbles >> 4)) & 0x0F0F0F0Fu) * 0x01010101u >> 24;
}

NOINLINE uint32_t distance_portable(const uint8_t *a, const uint8_t *b, uint32_t words) {
    const code_word *x = as_words(a), *y = as_words(b);
    uint32_t total = 0;
    do total += sum_nibbles(count_nibbles(*x++ ^ *y++));
    while (--words);
    return total;
}

/* The first of `biases` before `end` that a lower bound on the distance does not rule out. Past 64 bits it counts two
 * words as one by joining them with OR, and loses little where few bits differ, which is where it counts. */
ALWAYS_INLINE const uint8_t *first_in_reach(const n2b_probe *probe, const code_word *code, const uint8_t *biases,
                                            const uint8_t *end, uint32_t words) {
    const code_word *query = as_words(probe->code);
    const uint32_t a = query[0], b = query[1 % words], c = query[2 % words], d = query[3 % words];
    /* One product gives both terms of the key, in its upper half. At these widths a key fits 16 bits. */
    const uint32_t weights = probe->bias_weight - ((uint32_t)probe->weight << 16);
    const int32_t floor = (int32_t)((uint32_t)probe->floor << 16);
    do {
        uint32_t nibbles = count_nibbles(words < 3 ? code[0] ^ a : (code[0] ^ a) | (code[1] ^ b));
        if (words == 2) nibbles += count_nibbles(code[1] ^ b);
        if (words == 3) nibbles += count_nibbles(code[2] ^ c);
        if (words == 4) nibbles += count_nibbles((code[2] ^ c) | (code[3] ^ d));
        /* A byte's sum of 16 wraps to 0 here, which leaves the bound a bound. */
        if ((int32_t)((((uint32_t)*biases << 16) + sum_nibbles(nibbles)) * weights) >= floor) break;
        code += words;
    } while (++biases != end);
    return biases;
}

/* A constant width gets a loop of its own; wider codes have no bound. */
NOINLINE const uint8_t *skip_out_of_reach(const n2b_probe *probe, const code_word *code, const uint8_t *biases,
                                          const uint8_t *end) {
    if (probe->words == 4) return first_in_reach(probe, code, biases, end, 4);
    if (probe->words == 2) return first_in_reach(probe, code, biases, end, 2);
    if (probe->words == 1) return first_in_reach(probe, code, biases, end, 1);
    return probe->words == 3 ? first_in_reach(probe, code, biases, end, 3) : biases;
}

static uint32_t scan_portable(const n2b_probe *probe, const uint8_t *codes, const uint8_t *biases, uint32_t *blocks) {
    uint32_t node = 0, end, found = 0;
    for (; *blocks; *blocks &= *blocks - 1) {
        while (!(*blocks >> node / BLOCK & 1)) node += BLOCK;
        end = node + BLOCK;
        do {
            int32_t distance;
            node = (uint32_t)(skip_out_of_reach(probe, as_words(codes) + node * probe->words, biases + node,
                                                biases + end) -
                              biases);
            if (node == end) break;
            distance = (int32_t)distance_portable(codes + node * probe->words * 4, probe->code, probe->words);
            if (probe->bias_weight * biases[node] - probe->weight * distance >= probe->floor)
                found |= (uint32_t)1 << node % BLOCK;
        } while (++node != end);
        if (found) break;
    }
    return found;
}
