/* ---- The AVX2 kernel, and the distance that it shares with AVX-512 ---- */
#ifdef N2B_X86
#define AVX2 __attribute__((target("avx2,popcnt")))

typedef uint64_t __attribute__((may_alias, aligned(4))) code_pair;

AVX2 static inline uint32_t distance_popcnt(const uint8_t *a, const uint8_t *b, uint32_t words) {
    const code_pair *x = (const code_pair *)(const void *)a, *y = (const code_pair *)(const void *)b;
    uint32_t total = words & 1 ? (uint32_t)_mm_popcnt_u32(as_words(a)[words - 1] ^ as_words(b)[words - 1]) : 0;
    if (words == 4) return (uint32_t)(_mm_popcnt_u64(x[0] ^ y[0]) + _mm_popcnt_u64(x[1] ^ y[1]));
    for (; words >= 2; words -= 2) total += (uint32_t)_mm_popcnt_u64(*x++ ^ *y++);
    return total;
}

AVX2 INLINE __m256i avx2_load(const uint8_t *bytes) { return _mm256_loadu_si256((const __m256i *)(const void *)bytes); }

AVX2 INLINE __m256i avx2_count_bytes(__m256i bits) {
    const __m256i table = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const __m256i nibble = _mm256_set1_epi8(15);
    return _mm256_add_epi8(_mm256_shuffle_epi8(table, _mm256_and_si256(bits, nibble)),
                           _mm256_shuffle_epi8(table, _mm256_and_si256(_mm256_srli_epi16(bits, 4), nibble)));
}

/* The set bits of each 64-bit lane. */
AVX2 INLINE __m256i avx2_count(__m256i bits) { return _mm256_sad_epu8(avx2_count_bytes(bits), _mm256_setzero_si256()); }

AVX2 INLINE __m256i avx2_differ(const uint8_t *codes, __m256i query) {
    return avx2_count(_mm256_xor_si256(avx2_load(codes), query));
}

/* Within each 128-bit lane: weight times the sum of a's two counts, then of b's, c's and d's. */
AVX2 INLINE __m256i avx2_fold(__m256i a, __m256i b, __m256i c, __m256i d, __m256i weight) {
    return _mm256_madd_epi16(_mm256_packus_epi32(_mm256_packus_epi32(a, b), _mm256_packus_epi32(c, d)), weight);
}

/* One node of any width, as four partial counts. `rest` selects the words past its last whole vector. */
AVX2 INLINE __m256i avx2_one(const uint8_t *code, const uint8_t *query, __m256i rest, uint32_t words) {
    __m256i sums = _mm256_setzero_si256();
    for (; words >= 8; words -= 8, code += 32, query += 32)
        sums = _mm256_add_epi64(sums, avx2_differ(code, avx2_load(query)));
    if (!words) return sums;
    rest = _mm256_xor_si256(_mm256_maskload_epi32((const int *)(const void *)code, rest),
                            _mm256_maskload_epi32((const int *)(const void *)query, rest));
    return _mm256_add_epi64(sums, avx2_count(rest));
}

AVX2 INLINE __m256i avx2_four(const uint8_t *codes, const uint8_t *query, __m256i weight, uint32_t words) {
    const __m256i rest = _mm256_cmpgt_epi32(_mm256_set1_epi32(words % 8), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    return avx2_fold(avx2_one(codes, query, rest, words), avx2_one(codes + 4 * words, query, rest, words),
                     avx2_one(codes + 8 * words, query, rest, words), avx2_one(codes + 12 * words, query, rest, words),
                     weight);
}

/* weight * distance for eight nodes, in order. */
AVX2 INLINE __m256i avx2_costs(const uint8_t *codes, const uint8_t *code, __m256i weight, uint32_t words) {
    __m256i query, a, b;
    if (words == 1) {
        a = avx2_count_bytes(_mm256_xor_si256(avx2_load(codes), _mm256_set1_epi32((int)*as_words(code))));
        return _mm256_madd_epi16(_mm256_maddubs_epi16(a, _mm256_set1_epi8(1)), weight);
    }
    if (words == 2) {
        query = _mm256_set1_epi64x((long long)*(const code_pair *)(const void *)code);
        a = _mm256_packus_epi32(avx2_differ(codes, query), avx2_differ(codes + 32, query));
        return _mm256_permute4x64_epi64(_mm256_madd_epi16(a, weight), 0xD8);
    }
    if (words == 4) {
        query = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)(const void *)code));
        a = avx2_fold(avx2_differ(codes, query), avx2_differ(codes + 32, query), avx2_differ(codes + 64, query),
                      avx2_differ(codes + 96, query), weight);
        return _mm256_permutevar8x32_epi32(a, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    }
    a = avx2_four(codes, code, weight, words);
    b = avx2_four(codes + 16 * words, code, weight, words);
    return _mm256_add_epi32(_mm256_permute2x128_si256(a, b, 0x20), _mm256_permute2x128_si256(a, b, 0x31));
}

AVX2 INLINE uint32_t avx2_scan(const n2b_probe *probe, const uint8_t *codes, const uint8_t *biases, uint32_t *blocks,
                               uint32_t words) {
    const __m256i weight = _mm256_set1_epi16(probe->weight), bias_weight = _mm256_set1_epi32(probe->bias_weight);
    const __m256i below = _mm256_set1_epi32(probe->floor - 1);
    uint32_t open, member, found = 0;
    for (open = *blocks; open; open &= open - 1) {
        size_t node = lowest_bit(open) * BLOCK;
        for (member = 0; member < BLOCK; member += 8, node += 8) {
            __m256i bias = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(const void *)(biases + node)));
            __m256i costs = avx2_costs(codes + node * 4 * words, probe->code, weight, words);
            __m256i keys = _mm256_sub_epi32(_mm256_madd_epi16(bias, bias_weight), costs);
            found |= (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(keys, below))) << member;
        }
        if (found) break;
    }
    *blocks = open;
    return found;
}

AVX2 static uint32_t scan_avx2(const n2b_probe *probe, const uint8_t *codes, const uint8_t *biases, uint32_t *blocks) {
    switch (probe->words) { /* a constant width gets a loop of its own */
    case 1: return avx2_scan(probe, codes, biases, blocks, 1);
    case 2: return avx2_scan(probe, codes, biases, blocks, 2);
    case 4: return avx2_scan(probe, codes, biases, blocks, 4);
    case 8: return avx2_scan(probe, codes, biases, blocks, 8);
    default: return avx2_scan(probe, codes, biases, blocks, probe->words);
    }
}

#endif
