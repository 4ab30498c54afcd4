/* ---- The NEON kernel, for 64- and 32-bit ARM ---- */
#ifdef N2B_NEON

INLINE uint8x16_t neon_pairs(uint8x16_t a, uint8x16_t b) {
#ifdef __aarch64__
    return vpaddq_u8(a, b);
#else
    return vcombine_u8(vpadd_u8(vget_low_u8(a), vget_high_u8(a)), vpadd_u8(vget_low_u8(b), vget_high_u8(b)));
#endif
}

INLINE uint8x16_t neon_count(const uint8_t *code, uint8x16_t query) {
    return vcntq_u8(veorq_u8(vld1q_u8(code), query));
}

INLINE uint8x8_t neon_word(const uint8_t *code) { return vreinterpret_u8_u32(vdup_n_u32(*as_words(code))); }

INLINE uint16x8_t neon_wide_pairs(uint16x8_t a, uint16x8_t b) {
#ifdef __aarch64__
    return vpaddq_u16(a, b);
#else
    return vcombine_u16(vpadd_u16(vget_low_u16(a), vget_high_u16(a)), vpadd_u16(vget_low_u16(b), vget_high_u16(b)));
#endif
}

/* One to three words, then zeros. */
INLINE uint8x16_t neon_rest(const uint8_t *code, uint32_t rest) {
    uint32x4_t words = vdupq_n_u32(0);
    if (rest > 1) words = vreinterpretq_u32_u8(vcombine_u8(vld1_u8(code), vdup_n_u8(0)));
    if (rest & 1) words = vsetq_lane_u32(as_words(code)[rest - 1], words, 2);
    return vreinterpretq_u8_u32(words);
}

/* A distance as eight partial counts, over `vectors` of 16 bytes and then `rest` words. */
INLINE uint16x8_t neon_one(const uint8_t *a, const uint8_t *b, uint32_t vectors, uint32_t rest) {
    uint16x8_t sums = vdupq_n_u16(0);
    if (rest)
        sums = vpaddlq_u8(vcntq_u8(veorq_u8(neon_rest(a + 16 * vectors, rest), neon_rest(b + 16 * vectors, rest))));
    for (; vectors; vectors--, a += 16, b += 16) sums = vpadalq_u8(sums, neon_count(a, vld1q_u8(b)));
    return sums;
}

INLINE uint32_t distance_neon(const uint8_t *a, const uint8_t *b, uint32_t words) {
    uint16x8_t sums = neon_one(a, b, words / 4, words % 4);
#ifdef __aarch64__
    return vaddvq_u16(sums);
#else
    return (uint32_t)vget_lane_u64(vpaddl_u32(vpaddl_u16(vadd_u16(vget_low_u16(sums), vget_high_u16(sums)))), 0);
#endif
}

/* Two nodes of 128 or 256 bits, as eight partial counts each. */
INLINE uint8x16_t neon_two(const uint8_t *codes, uint8x16_t low, uint8x16_t high, uint32_t words) {
    if (words == 4) return neon_pairs(neon_count(codes, low), neon_count(codes + 16, low));
    return neon_pairs(vaddq_u8(neon_count(codes, low), neon_count(codes + 16, high)),
                      vaddq_u8(neon_count(codes + 32, low), neon_count(codes + 48, high)));
}

/* Four nodes, as four partial counts each. */
INLINE uint8x16_t neon_four(const uint8_t *codes, uint8x16_t low, uint8x16_t high, uint32_t words) {
    if (words == 1) return neon_count(codes, low);
    if (words == 2) return neon_pairs(neon_count(codes, low), neon_count(codes + 16, low));
    return neon_pairs(neon_two(codes, low, high, words), neon_two(codes + 8 * words, low, high, words));
}

/* The keys of eight nodes. Up to 256 bits, they fit 16-bit lanes. */
INLINE int16x8_t neon_keys(const n2b_probe *probe, const uint8_t *codes, const uint8_t *biases, uint8x16_t low,
                           uint8x16_t high, uint32_t words) {
    uint8x16_t halves = neon_pairs(neon_four(codes, low, high, words), neon_four(codes + 16 * words, low, high, words));
    uint16x8_t gains = vmull_u8(vld1_u8(biases), vdup_n_u8(probe->bias_weight));
    return vreinterpretq_s16_u16(vmlsq_u16(gains, vpaddlq_u8(halves), vdupq_n_u16(probe->weight)));
}

/* A byte of ones for each key that reaches the floor. */
INLINE uint8x8_t neon_reach(int16x8_t keys, int16x8_t floor) { return vmovn_u16(vcgeq_s16(keys, floor)); }

INLINE uint8x8_t neon_places(int16x8_t a, int16x8_t b, int16x8_t floor) {
    const uint8x8_t places = vcreate_u8(0x8040201008040201u);
    return vpadd_u8(vand_u8(neon_reach(a, floor), places), vand_u8(neon_reach(b, floor), places));
}

INLINE uint32_t neon_scan_narrow(const n2b_probe *probe, const uint8_t *all_codes, const uint8_t *all_biases,
                                 uint32_t *blocks, uint32_t words) {
    const uint8_t *code = probe->code;
    const uint8x16_t low = words == 1   ? vcombine_u8(neon_word(code), neon_word(code))
                           : words == 2 ? vcombine_u8(vld1_u8(code), vld1_u8(code))
                                        : vld1q_u8(code);
    const uint8x16_t high = words == 8 ? vld1q_u8(code + 16) : low;
    const int16x8_t floor = vdupq_n_s16((int16_t)probe->floor);
    uint32_t open, found = 0;
    for (open = *blocks; open; open &= open - 1) {
        const uint8_t *codes = all_codes + lowest_bit(open) * BLOCK * 4 * words;
        const uint8_t *biases = all_biases + lowest_bit(open) * BLOCK;
        int16x8_t a = neon_keys(probe, codes, biases, low, high, words);
        int16x8_t b = neon_keys(probe, codes + 32 * words, biases + 8, low, high, words);
        int16x8_t c = neon_keys(probe, codes + 64 * words, biases + 16, low, high, words);
        int16x8_t d = neon_keys(probe, codes + 96 * words, biases + 24, low, high, words);
        if (vget_lane_u64(vreinterpret_u64_u8(neon_reach(vmaxq_s16(vmaxq_s16(a, b), vmaxq_s16(c, d)), floor)), 0)) {
            uint8x8_t bits = vpadd_u8(neon_places(a, b, floor), neon_places(c, d, floor));
            found = vget_lane_u32(vreinterpret_u32_u8(vpadd_u8(bits, bits)), 0);
            break;
        }
    }
    *blocks = open;
    return found;
}

/* Any width: four nodes at a time, with keys in 32-bit lanes. */
INLINE uint32_t neon_scan_any(const n2b_probe *probe, const uint8_t *codes, const uint8_t *biases, uint32_t *blocks,
                              uint32_t vectors, uint32_t rest) {
    const uint32_t size = 16 * vectors + 4 * rest;
    const uint8_t *query = probe->code;
    const int32x4_t floor = vdupq_n_s32(probe->floor);
    for (; *blocks; *blocks &= *blocks - 1) {
        uint32_t first = lowest_bit(*blocks) * BLOCK, node, found;
        uint32x4_t places = vcombine_u32(vcreate_u32(0x200000001u), vcreate_u32(0x800000004u)), bits = vdupq_n_u32(0);
        for (node = first; node < first + BLOCK; node += 4, places = vshlq_n_u32(places, 4)) {
            const uint8_t *code = codes + node * size;
            uint16x8_t low =
                neon_wide_pairs(neon_one(code, query, vectors, rest), neon_one(code + size, query, vectors, rest));
            uint16x8_t high = neon_wide_pairs(neon_one(code + 2 * size, query, vectors, rest),
                                              neon_one(code + 3 * size, query, vectors, rest));
            uint32x4_t gains =
                vmovl_u16(vget_low_u16(vmull_u8(neon_word(biases + node), vdup_n_u8(probe->bias_weight))));
            uint32x4_t keys = vmlsq_n_u32(gains, vpaddlq_u16(neon_wide_pairs(low, high)), probe->weight);
            bits = vorrq_u32(bits, vandq_u32(vcgeq_s32(vreinterpretq_s32_u32(keys), floor), places));
        }
        found = (uint32_t)vget_lane_u64(vpaddl_u32(vorr_u32(vget_low_u32(bits), vget_high_u32(bits))), 0);
        if (found) return found;
    }
    return 0;
}

static uint32_t scan_neon(const n2b_probe *probe, const uint8_t *codes, const uint8_t *biases, uint32_t *blocks) {
    switch (probe->words) { /* a constant width gets a loop of its own */
    case 1: return neon_scan_narrow(probe, codes, biases, blocks, 1);
    case 2: return neon_scan_narrow(probe, codes, biases, blocks, 2);
    case 3: return neon_scan_any(probe, codes, biases, blocks, 0, 3);
    case 4: return neon_scan_narrow(probe, codes, biases, blocks, 4);
    case 5: return neon_scan_any(probe, codes, biases, blocks, 1, 1);
    case 6: return neon_scan_any(probe, codes, biases, blocks, 1, 2);
    case 7: return neon_scan_any(probe, codes, biases, blocks, 1, 3);
    case 8: return neon_scan_narrow(probe, codes, biases, blocks, 8);
    default: return neon_scan_any(probe, codes, biases, blocks, probe->words / 4u, probe->words % 4u);
    }
}

#endif
