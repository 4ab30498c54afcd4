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

/* For the sum of two words' nibbles, where a byte may come to 16. */
ALWAYS_INLINE uint32_t sum_full_nibbles(uint32_t nibbles) {
    return ((nibbles & 0x0F0F0F0Fu) + (nibbles >> 4 & 0x0F0F0F0Fu)) * 0x01010101u >> 24;
}

/* One block of up to 128 bits. Most nodes are ruled out by a lower bound on the distance, which past 64 bits counts
 * two words as one by joining them with OR. That loses little where few bits differ, which is where it counts. */
ALWAYS_INLINE uint32_t reach_narrow(const n2b_probe *probe, const code_word *code, const uint8_t *biases,
                                    uint32_t words) {
    const code_word *query = as_words(probe->code);
    const uint32_t a = query[0], b = query[1 % words], c = query[2 % words], d = query[3 % words];
    /* One product gives both terms of the key, in its upper half. At these widths a key fits 16 bits. */
    const uint32_t weights = probe->bias_weight - ((uint32_t)probe->weight << 16);
    const int32_t floor = (int32_t)((uint32_t)probe->floor << 16);
    const uint8_t *const end = biases + BLOCK;
    uint32_t found = 0;
    do {
        uint32_t nibbles = count_nibbles(words > 2 ? (code[0] ^ a) | (code[1] ^ b) : code[0] ^ a), terms;
        if (words == 2) nibbles += count_nibbles(code[1] ^ b);
        if (words > 2) nibbles += count_nibbles(words == 4 ? (code[2] ^ c) | (code[3] ^ d) : code[2] ^ c);
        terms = (uint32_t)*biases++ << 16;
        code += words;
        /* A byte's sum of 16 wraps to 0 here, which leaves the bound a bound. */
        if (LIKELY((int32_t)((terms + sum_nibbles(nibbles)) * weights) < floor)) continue;
        KEEP_IN_REGISTER(nibbles); /* or this rare sum is prepared on every turn */
        terms += sum_full_nibbles(nibbles);
        KEEP_IN_REGISTER(code); /* or the four words are held for this rare step, and the loop runs out of registers */
        if (words == 3) terms += sum_nibbles(count_nibbles((code[-3] ^ a) & (code[-2] ^ b)));
        if (words == 4) /* the bits that OR counted once for twice */
            terms += sum_full_nibbles(count_nibbles((code[-4] ^ a) & (code[-3] ^ b)) +
                                      count_nibbles((code[-2] ^ c) & (code[-1] ^ d)));
        if ((int32_t)(terms * weights) >= floor) found |= 0x80000000u >> (end - biases);
    } while (biases != end);
    return found;
}

/* A constant width gets a loop, and the registers, of its own. */
NOINLINE uint32_t reach_32(const n2b_probe *probe, const code_word *code, const uint8_t *biases) {
    return reach_narrow(probe, code, biases, 1);
}

NOINLINE uint32_t reach_64(const n2b_probe *probe, const code_word *code, const uint8_t *biases) {
    return reach_narrow(probe, code, biases, 2);
}

NOINLINE uint32_t reach_96(const n2b_probe *probe, const code_word *code, const uint8_t *biases) {
    return reach_narrow(probe, code, biases, 3);
}

NOINLINE uint32_t reach_128(const n2b_probe *probe, const code_word *code, const uint8_t *biases) {
    return reach_narrow(probe, code, biases, 4);
}

static uint32_t reach_any(const n2b_probe *probe, const code_word *code, const uint8_t *biases) {
    uint32_t node, found = 0;
    for (node = 0; node < BLOCK; node++, code += probe->words) {
        int32_t distance = (int32_t)distance_portable((const uint8_t *)code, probe->code, probe->words);
        found |= (uint32_t)(probe->bias_weight * biases[node] - probe->weight * distance >= probe->floor) << node;
    }
    return found;
}

static uint32_t scan_portable(const n2b_probe *probe, const uint8_t *codes, const uint8_t *biases, uint32_t *blocks) {
    for (; *blocks; *blocks &= *blocks - 1) {
        const uint32_t first = lowest_bit(*blocks) * BLOCK;
        const code_word *code = as_words(codes) + first * probe->words;
        uint32_t found;
        switch (probe->words) {
        case 1: found = reach_32(probe, code, biases + first); break;
        case 2: found = reach_64(probe, code, biases + first); break;
        case 3: found = reach_96(probe, code, biases + first); break;
        case 4: found = reach_128(probe, code, biases + first); break;
        default: found = reach_any(probe, code, biases + first);
        }
        if (found) return found;
    }
    return 0;
}
