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

INLINE uint32_t distance_neon(const uint8_t *a, const uint8_t *b, uint32_t words) {
    uint16x8_t sums = vdupq_n_u16(0);
    uint8x8_t rest = vdup_n_u8(0);
    for (; words >= 4; words -= 4, a += 16, b += 16) sums = vpadalq_u8(sums, neon_count(a, vld1q_u8(b)));
    for (; words; words--, a += 4, b += 4) rest = vadd_u8(rest, vcnt_u8(veor_u8(neon_word(a), neon_word(b))));
    sums = vaddw_u8(sums, vext_u8(rest, vdup_n_u8(0), 4)); /* both halves of `rest` hold the same counts */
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

/* All ones in the lane of each of eight nodes that reaches the floor. Up to 256 bits, keys fit 16-bit lanes. */
INLINE uint8x8_t neon_reach(const n2b_probe *probe, const uint8_t *codes, const uint8_t *biases, uint8x16_t low,
                            uint8x16_t high, int16x8_t floor, uint32_t words) {
    uint8x16_t halves = neon_pairs(neon_four(codes, low, high, words), neon_four(codes + 16 * words, low, high, words));
    uint16x8_t gains = vmull_u8(vld1_u8(biases), vdup_n_u8(probe->bias_weight));
    uint16x8_t keys = vmlsq_u16(gains, vpaddlq_u8(halves), vdupq_n_u16(probe->weight));
    return vmovn_u16(vcgeq_s16(vreinterpretq_s16_u16(keys), floor));
}

INLINE uint32_t neon_scan_narrow(const n2b_probe *probe, const uint8_t *codes, const uint8_t *biases, uint32_t blocks,
                                 uint32_t *mask, uint32_t words) {
    const uint8_t *code = probe->code;
    const uint8x16_t low = words == 1   ? vcombine_u8(neon_word(code), neon_word(code))
                           : words == 2 ? vcombine_u8(vld1_u8(code), vld1_u8(code))
                                        : vld1q_u8(code);
    const uint8x16_t high = words == 8 ? vld1q_u8(code + 16) : low;
    const int16x8_t floor = vdupq_n_s16((int16_t)(probe->floor < INT16_MIN ? INT16_MIN : probe->floor));
    const uint8x8_t places = vcreate_u8(0x8040201008040201u);
    uint32_t block, first, found = 0;
    for (block = 0; block < blocks; block++) {
        for (first = 0; first < BLOCK; first += 16, codes += 64 * words, biases += 16) {
            uint8x8_t a = neon_reach(probe, codes, biases, low, high, floor, words);
            uint8x8_t b = neon_reach(probe, codes + 32 * words, biases + 8, low, high, floor, words);
            uint8x8_t bits = vpadd_u8(vand_u8(a, places), vand_u8(b, places));
            bits = vpadd_u8(bits, bits);
            found |= (uint32_t)vget_lane_u16(vreinterpret_u16_u8(vpadd_u8(bits, bits)), 0) << first;
        }
        if (found) break;
    }
    *mask = found;
    return block;
}

static uint32_t scan_neon(const n2b_probe *probe, const uint8_t *codes, const uint8_t *biases, uint32_t blocks,
                          uint32_t *mask) {
    uint32_t block, node, found = 0, words = probe->words;
    if (words == 1) return neon_scan_narrow(probe, codes, biases, blocks, mask, 1);
    if (words == 2) return neon_scan_narrow(probe, codes, biases, blocks, mask, 2);
    if (words == 4) return neon_scan_narrow(probe, codes, biases, blocks, mask, 4);
    if (words == 8) return neon_scan_narrow(probe, codes, biases, blocks, mask, 8);
    for (block = 0; block < blocks; block++) {
        for (node = 0; node < BLOCK; node++, codes += 4 * words) {
            int32_t distance = (int32_t)distance_neon(codes, probe->code, words);
            found |= (uint32_t)(probe->bias_weight * *biases++ - probe->weight * distance >= probe->floor) << node;
        }
        if (found) break;
    }
    *mask = found;
    return block;
}

#endif
