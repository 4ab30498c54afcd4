/* ---- Reading many links at a time ----
 * A kernel unpacks the rest of a chunk into 16 links, of which the caller knows how many are real. It may read 68 bytes
 * from `words`, and is given gaps of at most 25 bits. */

#if !N2B_SMALL
enum { TAKEN = 1024 }; /* links that a caller of take_links has room for; each call costs a mispredicted branch */

typedef struct {
    const uint8_t *words;
    uint32_t bit, count, tags, directions, widths, previous;
} chunk;

static inline void unpack_portable(const chunk *from, uint32_t *out) {
    uint32_t place, bit = from->bit, node = from->previous, tags = from->tags, directions = from->directions;
    for (place = 0; place < from->count; place++, tags >>= 2, directions >>= 2) {
        uint32_t width = from->widths >> 8 * (tags & 3) & 31;
        node += (little_endian(from->words + bit / 8) >> bit % 8 & (((uint32_t)1 << width) - 1)) + 1;
        out[place] = node << 2 | (directions & 3);
        bit += width;
    }
}

#ifdef N2B_X86
AVX2 INLINE __m256i avx2_running_sums(__m256i values) {
    values = _mm256_add_epi32(values, _mm256_slli_si256(values, 4));
    values = _mm256_add_epi32(values, _mm256_slli_si256(values, 8));
    return _mm256_add_epi32(values, _mm256_shuffle_epi32(_mm256_permute2x128_si256(values, values, 0x08), 0xFF));
}

AVX2 static inline void unpack_avx2(const chunk *from, uint32_t *out) {
    const __m256i one = _mm256_set1_epi32(1), three = _mm256_set1_epi32(3), low_five = _mm256_set1_epi32(31);
    const __m256i pairs = _mm256_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14);
    __m256i previous = _mm256_set1_epi32((int)from->previous);
    uint32_t place, bit = from->bit;
    for (place = 0; place < from->count; place += 8) {
        __m256i tags =
            _mm256_and_si256(_mm256_srlv_epi32(_mm256_set1_epi32((int)(from->tags >> 2 * place)), pairs), three);
        __m256i directions = _mm256_srlv_epi32(_mm256_set1_epi32((int)(from->directions >> 2 * place)), pairs);
        __m256i widths = _mm256_and_si256(
            _mm256_srlv_epi32(_mm256_set1_epi32((int)from->widths), _mm256_slli_epi32(tags, 3)), low_five);
        __m256i ends = avx2_running_sums(widths);
        __m256i starts = _mm256_add_epi32(_mm256_sub_epi32(ends, widths), _mm256_set1_epi32((int)(bit % 32)));
        __m256i words = avx2_load(from->words + bit / 32 * 4), at = _mm256_srli_epi32(starts, 5);
        __m256i shifts = _mm256_and_si256(starts, low_five);
        __m256i low = _mm256_srlv_epi32(_mm256_permutevar8x32_epi32(words, at), shifts);
        __m256i high = _mm256_sllv_epi32(_mm256_permutevar8x32_epi32(words, _mm256_add_epi32(at, one)),
                                         _mm256_sub_epi32(_mm256_set1_epi32(32), shifts));
        __m256i gaps =
            _mm256_andnot_si256(_mm256_sllv_epi32(_mm256_set1_epi32(-1), widths), _mm256_or_si256(low, high));
        __m256i nodes = _mm256_add_epi32(previous, avx2_running_sums(_mm256_add_epi32(gaps, one)));
        _mm256_storeu_si256((__m256i *)(void *)(out + place),
                            _mm256_or_si256(_mm256_slli_epi32(nodes, 2), _mm256_and_si256(directions, three)));
        previous = _mm256_permutevar8x32_epi32(nodes, _mm256_set1_epi32(7));
        bit += (uint32_t)_mm256_extract_epi32(ends, 7);
    }
}

AVX512 INLINE __m512i avx512_running_sums(__m512i values) {
    const __m512i zero = _mm512_setzero_si512();
    values = _mm512_add_epi32(values, _mm512_maskz_alignr_epi32(0xFFFF, values, zero, 15));
    values = _mm512_add_epi32(values, _mm512_maskz_alignr_epi32(0xFFFF, values, zero, 14));
    values = _mm512_add_epi32(values, _mm512_maskz_alignr_epi32(0xFFFF, values, zero, 12));
    return _mm512_add_epi32(values, _mm512_maskz_alignr_epi32(0xFFFF, values, zero, 8));
}

AVX512_WARNINGS_OFF
AVX512 static inline void unpack_avx512(const chunk *from, uint32_t *out) {
    const __m512i one = _mm512_set1_epi32(1), three = _mm512_set1_epi32(3), low_five = _mm512_set1_epi32(31);
    const __m512i pairs = _mm512_set_epi32(30, 28, 26, 24, 22, 20, 18, 16, 14, 12, 10, 8, 6, 4, 2, 0);
    __m512i tags = _mm512_and_si512(_mm512_srlv_epi32(_mm512_set1_epi32((int)from->tags), pairs), three);
    __m512i directions = _mm512_and_si512(_mm512_srlv_epi32(_mm512_set1_epi32((int)from->directions), pairs), three);
    __m512i widths =
        _mm512_and_si512(_mm512_srlv_epi32(_mm512_set1_epi32((int)from->widths), _mm512_slli_epi32(tags, 3)), low_five);
    __m512i starts =
        _mm512_add_epi32(_mm512_sub_epi32(avx512_running_sums(widths), widths), _mm512_set1_epi32((int)from->bit));
    __m512i words = _mm512_loadu_si512(from->words), at = _mm512_srli_epi32(starts, 5);
    __m512i shifts = _mm512_and_si512(starts, low_five);
    __m512i low = _mm512_srlv_epi32(_mm512_permutexvar_epi32(at, words), shifts);
    __m512i high = _mm512_sllv_epi32(_mm512_permutexvar_epi32(_mm512_add_epi32(at, one), words),
                                     _mm512_sub_epi32(_mm512_set1_epi32(32), shifts));
    __m512i gaps = _mm512_andnot_si512(_mm512_sllv_epi32(_mm512_set1_epi32(-1), widths), _mm512_or_si512(low, high));
    __m512i nodes =
        _mm512_add_epi32(_mm512_set1_epi32((int)from->previous), avx512_running_sums(_mm512_add_epi32(gaps, one)));
    _mm512_storeu_si512(out, _mm512_or_si512(_mm512_slli_epi32(nodes, 2), directions));
}
AVX512_WARNINGS_ON
#endif

#if defined(N2B_NEON) && defined(__aarch64__)
INLINE uint32x4_t neon_running_sums(uint32x4_t values) {
    values = vaddq_u32(values, vextq_u32(vdupq_n_u32(0), values, 3));
    return vaddq_u32(values, vextq_u32(vdupq_n_u32(0), values, 2));
}

/* The 2-bit fields of a word's low byte. */
INLINE uint32x4_t neon_fields(uint32_t word) {
    static const int32_t shifts[4] = {0, -2, -4, -6};
    return vandq_u32(vshlq_u32(vdupq_n_u32(word), vld1q_s32(shifts)), vdupq_n_u32(3));
}

static inline void unpack_neon(const chunk *from, uint32_t *out) {
    const uint8x16_t choices = vreinterpretq_u8_u32(vsetq_lane_u32(from->widths, vdupq_n_u32(0), 0));
    uint32x4_t previous = vdupq_n_u32(from->previous);
    uint32_t place, bit = from->bit;
    for (place = 0; place < from->count; place += 4) {
        uint32x4_t picks = vorrq_u32(neon_fields(from->tags >> 2 * place), vdupq_n_u32(0xFFFFFF00u));
        uint32x4_t widths = vreinterpretq_u32_u8(vqtbl1q_u8(choices, vreinterpretq_u8_u32(picks)));
        uint32x4_t ends = neon_running_sums(widths), starts = vaddq_u32(vsubq_u32(ends, widths), vdupq_n_u32(bit % 8));
        uint32x4_t bytes = vmlaq_n_u32(vdupq_n_u32(0x03020100u), vshrq_n_u32(starts, 3), 0x01010101u);
        uint32x4_t gaps =
            vreinterpretq_u32_u8(vqtbl1q_u8(vld1q_u8(from->words + bit / 8), vreinterpretq_u8_u32(bytes)));
        gaps = vshlq_u32(gaps, vnegq_s32(vreinterpretq_s32_u32(vandq_u32(starts, vdupq_n_u32(7)))));
        gaps = vbicq_u32(gaps, vshlq_u32(vdupq_n_u32(0xFFFFFFFFu), vreinterpretq_s32_u32(widths)));
        previous = vaddq_u32(previous, neon_running_sums(vaddq_u32(gaps, vdupq_n_u32(1))));
        vst1q_u32(out + place, vsliq_n_u32(neon_fields(from->directions >> 2 * place), previous, 2));
        previous = vdupq_laneq_u32(previous, 3);
        bit += vgetq_lane_u32(ends, 3);
    }
}
#endif

#ifdef N2B_X86
INLINE uint32_t count_ones(uint32_t word) { return (uint32_t)__builtin_popcount(word); }
#else
INLINE uint32_t count_ones(uint32_t word) { return sum_nibbles(count_nibbles(word)); }
#endif

/* From the tags alone, so that the next chunk need not wait for this one's gaps. */
INLINE uint32_t gap_bits(const chunk *of) {
    uint32_t low = of->tags & 0x55555555u >> (32 - 2 * of->count),
             high = of->tags >> 1 & 0x55555555u >> (32 - 2 * of->count);
    uint32_t fourths = count_ones(low & high), seconds = count_ones(low) - fourths, thirds = count_ones(high) - fourths;
    return (of->count - seconds - thirds - fourths) * (of->widths & 31) + seconds * (of->widths >> 8 & 31) +
           thirds * (of->widths >> 16 & 31) + fourths * (of->widths >> 24);
}

INLINE uint32_t word_from(const uint8_t *words, uint32_t bit) {
    return (uint32_t)((aligned_word(words) | (uint64_t)aligned_word(words + 4) << 32) >> bit);
}

/* Passes stored links, from the current one, while they are below `limit` and `out` has room for a chunk. Returns how
 * many: 0 only if no kernel can read this list. */
INLINE uint32_t unpack_chunks(n2b_links *links, const n2b_model *model, uint32_t limit, uint32_t *out,
                              void (*unpack)(const chunk *, uint32_t *)) {
    const uint32_t end = model->in_place - 80, directed = is_directed(model);
    uint32_t current = 0, at = links->at, left = links->left; /* out[current] is the last link read */
    chunk next;
    next.bit = links->bit;
    next.tags = links->tags;
    next.directions = links->directions;
    next.widths = little_endian(links->widths);
    if ((next.widths + 0x06060606u) & 0x20202020u || at > end) return 0; /* a width is over 25 */
    *out = links->stored;
    do {
        uint32_t *unpacked = out + current + 1, bit, below = 0, place;
        next.words = model->bytes + at;
        next.count = chunk_links(left);
        next.previous = neighbour(out[current]);
        unpack(&next, unpacked);
        if (unpacked[next.count - 1] >= limit) { /* read up to the first that is not below */
            for (place = 0; place < CHUNK; place++) below += (place < next.count) & (unpacked[place] < limit);
            next.count = below + 1;
        }
        current += next.count;
        left -= next.count;
        bit = next.bit + gap_bits(&next);
        at += bit / 32 * 4;
        next.bit = bit % 32;
        if (left % CHUNK) {
            next.tags >>= 2 * next.count;
            next.directions >>= 2 * next.count;
            break;
        }
        next.tags = word_from(model->bytes + at, next.bit);
        next.directions = directed ? word_from(model->bytes + at + 4, next.bit) : 0xFFFFFFFFu;
        at += 4 + 4 * directed;
    } while (left && out[current] < limit && current + CHUNK < TAKEN && at <= end);
    links->stored = out[current];
    links->at = at;
    links->left = left;
    links->bit = (uint8_t)next.bit;
    links->tags = next.tags;
    links->directions = next.directions;
    if (neighbour(links->stored) >= model->stored_nodes) links->left = 0; /* damaged */
    else if (left || links->stored >= limit) return current;
    else current++;
    links->stored = NO_LINK;
    return current;
}

#ifdef N2B_X86
AVX2 static uint32_t chunks_avx2(n2b_links *links, const n2b_model *model, uint32_t limit, uint32_t *out) {
    return unpack_chunks(links, model, limit, out, unpack_avx2);
}

AVX512 static uint32_t chunks_avx512(n2b_links *links, const n2b_model *model, uint32_t limit, uint32_t *out) {
    return unpack_chunks(links, model, limit, out, unpack_avx512);
}
#endif

INLINE uint32_t take_chunks(n2b_links *links, const n2b_model *model, uint32_t limit, uint32_t *out) {
    enum { LEAST_LEFT = 3 }; /* fewer are quicker one by one */
    if (!model->in_place || links->left < LEAST_LEFT) return 0;
    limit = smaller(limit, model->stored_nodes << 2);
#if defined(N2B_X86)
    if (model->kernel == AVX512_KERNEL) return chunks_avx512(links, model, limit, out);
    if (model->kernel == AVX2_KERNEL) return chunks_avx2(links, model, limit, out);
#elif defined(N2B_NEON) && defined(__aarch64__)
    if (model->kernel == NEON_KERNEL) return unpack_chunks(links, model, limit, out, unpack_neon);
#endif
    return unpack_chunks(links, model, limit, out, unpack_portable);
}

#else
enum { TAKEN = 1 };
#define take_chunks(links, model, limit, out) 0u
#endif

/* Passes up to TAKEN links to neighbours below `end` and returns how many. They need not come in order. */
ALWAYS_INLINE uint32_t take_links(n2b_links *links, const n2b_model *model, uint32_t end, uint32_t *out) {
    uint32_t taken = 0, limit = end << 2;
    if (N2B_SMALL || links->overrides) {
        for (; links->link < limit && taken < TAKEN; links_next(links, model)) out[taken++] = links->link;
        return taken;
    }
    if (links->stored < limit && (taken = take_chunks(links, model, limit, out)) == 0)
        for (; links->stored < limit && taken < TAKEN; next_stored(links, model)) out[taken++] = links->stored;
    while (links->lesson && lesson_at(model, links->lesson)->link < limit && taken < TAKEN) {
        out[taken++] = lesson_at(model, links->lesson)->link;
        links->lesson = lesson_at(model, links->lesson)->next;
    }
    links->link = links->lesson ? smaller(links->stored, lesson_at(model, links->lesson)->link) : links->stored;
    return taken;
}
