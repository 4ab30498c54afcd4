/* ---- The AVX-512 VPOPCNTDQ kernel ---- */
#ifdef N2B_X86
#define AVX512 __attribute__((target("avx512f,avx512bw,avx512vpopcntdq,popcnt")))
#ifdef __clang__
#define AVX512_WARNINGS_OFF
#define AVX512_WARNINGS_ON
#else /* as C++, GCC 12 warns about its own intrinsics */
#define AVX512_WARNINGS_OFF                                                                                            \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wuninitialized\"")                               \
        _Pragma("GCC diagnostic ignored \"-Wmaybe-uninitialized\"")
#define AVX512_WARNINGS_ON _Pragma("GCC diagnostic pop")
#endif
AVX512_WARNINGS_OFF

/* The differing bits of each 64-bit lane. */
AVX512 INLINE __m512i avx512_differ(const uint8_t *codes, __m512i query) {
    return _mm512_popcnt_epi64(_mm512_xor_si512(_mm512_loadu_si512(codes), query));
}

/* Within each 128-bit lane: weight times the sum of a's two counts, then of b's, c's and d's. */
AVX512 INLINE __m512i avx512_fold(__m512i a, __m512i b, __m512i c, __m512i d, __m512i weight) {
    return _mm512_madd_epi16(_mm512_packus_epi32(_mm512_packus_epi32(a, b), _mm512_packus_epi32(c, d)), weight);
}

AVX512 INLINE __m512i avx512_fold_next(const uint8_t *codes, __m512i query, __m512i weight) {
    return avx512_fold(avx512_differ(codes, query), avx512_differ(codes + 64, query), avx512_differ(codes + 128, query),
                       avx512_differ(codes + 192, query), weight);
}

/* The sums of neighbouring 128-bit lanes: a's two, then b's. */
AVX512 INLINE __m512i avx512_halve(__m512i a, __m512i b) {
    return _mm512_add_epi32(_mm512_shuffle_i32x4(a, b, 0x88), _mm512_shuffle_i32x4(a, b, 0xDD));
}

/* Four nodes of any width, as four partial costs each. */
AVX512 INLINE __m512i avx512_four(const uint8_t *codes, const uint8_t *code, __m512i weight, uint32_t words) {
    __m512i sums[4] = {{0}, {0}, {0}, {0}};
    uint32_t at, node, size = 4 * words;
    for (at = 0; at + 64 <= size; at += 64)
        for (node = 0; node < 4; node++)
            sums[node] =
                _mm512_add_epi64(sums[node], avx512_differ(codes + node * size + at, _mm512_loadu_si512(code + at)));
    if (at < size) {
        const __mmask16 rest = (__mmask16)((1u << words % 16) - 1);
        const __m512i query = _mm512_maskz_loadu_epi32(rest, code + at);
        for (node = 0; node < 4; node++) {
            __m512i bits = _mm512_xor_si512(_mm512_maskz_loadu_epi32(rest, codes + node * size + at), query);
            sums[node] = _mm512_add_epi64(sums[node], _mm512_popcnt_epi64(bits));
        }
    }
    return avx512_fold(sums[0], sums[1], sums[2], sums[3], weight);
}

/* weight * distance for sixteen nodes, in order. */
AVX512 INLINE __m512i avx512_costs(const uint8_t *codes, const uint8_t *code, __m512i weight, uint32_t words) {
    __m512i query, costs;
    if (words == 1) {
        query = _mm512_set1_epi32((int)*as_words(code));
        return _mm512_madd_epi16(_mm512_popcnt_epi32(_mm512_xor_si512(_mm512_loadu_si512(codes), query)), weight);
    }
    if (words == 2) {
        query = _mm512_set1_epi64((long long)*(const code_pair *)(const void *)code);
        costs = _mm512_madd_epi16(_mm512_packus_epi32(avx512_differ(codes, query), avx512_differ(codes + 64, query)),
                                  weight);
        return _mm512_permutexvar_epi64(_mm512_set_epi64(7, 5, 3, 1, 6, 4, 2, 0), costs);
    }
    if (words == 8) {
        query = _mm512_broadcast_i64x4(avx2_load(code));
        costs = avx512_halve(avx512_fold_next(codes, query, weight), avx512_fold_next(codes + 256, query, weight));
        return _mm512_permutexvar_epi32(_mm512_set_epi32(15, 11, 14, 10, 13, 9, 12, 8, 7, 3, 6, 2, 5, 1, 4, 0), costs);
    }
    return avx512_halve(
        avx512_halve(avx512_four(codes, code, weight, words), avx512_four(codes + 16 * words, code, weight, words)),
        avx512_halve(avx512_four(codes + 32 * words, code, weight, words),
                     avx512_four(codes + 48 * words, code, weight, words)));
}

AVX512 INLINE uint32_t avx512_reach(const n2b_probe *probe, const uint8_t *codes, const uint8_t *biases,
                                    uint32_t words) {
    __m512i bias = _mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)(const void *)biases));
    __m512i gains = _mm512_madd_epi16(bias, _mm512_set1_epi32(probe->bias_weight));
    __m512i costs = avx512_costs(codes, probe->code, _mm512_set1_epi16(probe->weight), words);
    return _mm512_cmpge_epi32_mask(_mm512_sub_epi32(gains, costs), _mm512_set1_epi32(probe->floor));
}

/* The counts of sixteen 128-bit codes, two 16-bit halves each. */
AVX512 INLINE __m512i avx512_halves(const uint8_t *codes, __m512i query) {
    return _mm512_packus_epi32(
        _mm512_packus_epi32(avx512_differ(codes, query), avx512_differ(codes + 64, query)),
        _mm512_packus_epi32(avx512_differ(codes + 128, query), avx512_differ(codes + 192, query)));
}

/* At 128 bits keys fit 16-bit lanes, so one vector holds a whole block's. */
AVX512 INLINE uint32_t avx512_reach_128(const n2b_probe *probe, const uint8_t *codes, const uint8_t *biases) {
    static const uint16_t places[BLOCK] = {0, 8,  16, 24, 1, 9,  17, 25, 2, 10, 18, 26, 3, 11, 19, 27,
                                           4, 12, 20, 28, 5, 13, 21, 29, 6, 14, 22, 30, 7, 15, 23, 31};
    const __m512i query = _mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)(const void *)probe->code));
    __m512i counts = _mm512_packus_epi16(avx512_halves(codes, query), avx512_halves(codes + 256, query));
    __m512i costs = _mm512_maddubs_epi16(counts, _mm512_set1_epi8((char)probe->weight));
    __m512i gains = _mm512_mullo_epi16(_mm512_cvtepu8_epi16(avx2_load(biases)), _mm512_set1_epi16(probe->bias_weight));
    __m512i keys = _mm512_sub_epi16(gains, _mm512_permutexvar_epi16(_mm512_loadu_si512(places), costs));
    return _mm512_cmpge_epi16_mask(keys, _mm512_set1_epi16((short)probe->floor));
}

AVX512 INLINE uint32_t avx512_scan(const n2b_probe *probe, const uint8_t *codes, const uint8_t *biases,
                                   uint32_t *blocks, uint32_t words) {
    uint32_t open, found = 0;
    for (open = *blocks; open; open &= open - 1) {
        size_t node = lowest_bit(open) * BLOCK;
        if (words == 4) found = avx512_reach_128(probe, codes + node * 16, biases + node);
        else
            found = avx512_reach(probe, codes + node * 4 * words, biases + node, words) |
                    avx512_reach(probe, codes + (node + 16) * 4 * words, biases + node + 16, words) << 16;
        if (found) break;
    }
    *blocks = open;
    return found;
}

AVX512 static uint32_t scan_avx512(const n2b_probe *probe, const uint8_t *codes, const uint8_t *biases,
                                   uint32_t *blocks) {
    switch (probe->words) { /* a constant width gets a loop of its own */
    case 1: return avx512_scan(probe, codes, biases, blocks, 1);
    case 2: return avx512_scan(probe, codes, biases, blocks, 2);
    case 4: return avx512_scan(probe, codes, biases, blocks, 4);
    case 8: return avx512_scan(probe, codes, biases, blocks, 8);
    default: return avx512_scan(probe, codes, biases, blocks, probe->words);
    }
}

AVX512_WARNINGS_ON
#endif
