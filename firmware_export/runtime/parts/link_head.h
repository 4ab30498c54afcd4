/* ---- The link head: a small integer network over a pair's codes, paths and ends ---- */

enum { PATH_INPUTS = 5, DIRECTED_INPUTS = 3, MAX_END_INPUTS = 1 + FIRST_TRAIT_BYTE + MAX_TRAITS };
enum { MAX_INPUTS = PATH_INPUTS + DIRECTED_INPUTS + 2 * MAX_END_INPUTS };
enum { LOG_UNIT = 64, HEAD_FRACTION = 16 }; /* an input's steps to a doubling; a row's bits below a logit */
#define MAX_LOGITS 64                       /* a link head's score is clipped to this many, either way */

/* Whether the link head scores for a stored source, or for a newcomer. A model of one side has fitted it for visitors
 * alone, and its codes for a visitor who picked one item. */
INLINE int reads_links(const n2b_model *model, const n2b_newcomer *newcomer) {
    return model->parts & N2B_HAS_LINK_HEAD && !model->codes_only && (newcomer || !(model->parts & N2B_IS_ONE_SIDE));
}

INLINE uint32_t end_inputs(const n2b_model *model) { return 2 + is_directed(model) + model->traits; }

INLINE uint32_t input_count(const n2b_model *model) {
    return PATH_INPUTS + DIRECTED_INPUTS * is_directed(model) + 2 * end_inputs(model);
}

/* log2(1 + sum / 2^floor_bits), exact at powers of two and linear between them. */
INLINE int16_t log_input(uint32_t sum, uint32_t floor_bits) {
    uint32_t value = larger(sum + ((uint32_t)1 << floor_bits), sum), whole = highest_bit(value);
    return (int16_t)(LOG_UNIT * (whole - floor_bits) + (value << (31 - whole) >> 25) - LOG_UNIT);
}

INLINE void describe_end(const n2b_model *model, const n2b_source *end, uint32_t degree, int16_t *inputs) {
    uint32_t trait;
    *inputs++ = log_input(degree, 0);
    *inputs++ = (int16_t)source_byte(model, end, BIAS_BYTE);
    if (is_directed(model)) *inputs++ = (int16_t)source_byte(model, end, SOURCE_BIAS_BYTE);
    for (trait = 0; trait < model->traits; trait++)
        *inputs++ = (int16_t)source_byte(model, end, FIRST_TRAIT_BYTE + trait);
}

/* So that an undirected pair scores the same from either end, the left side or else the lesser end goes first. */
INLINE void order_ends(const n2b_model *model, const n2b_source *source, int16_t *first) {
    uint32_t count = end_inputs(model), place = 0;
    int16_t *second = first + count;
    while (place + 1 < count && first[place] == second[place]) place++;
    if (model->parts & N2B_IS_BIPARTITE ? source_side(model, source) == N2B_LEFT : first[place] <= second[place])
        return;
    for (place = 0; place < count; place++) {
        int16_t held = first[place];
        first[place] = second[place];
        second[place] = held;
    }
}

/* `link` leads from the source to the target, with the directions in which they are linked already. */
INLINE void describe_pair(const n2b_model *model, const n2b_source *source, uint32_t degree, uint32_t link,
                          const paths *sums, int16_t *inputs) {
    enum { TWO_FLOOR = 4, ROOT_FLOOR = 11, INVERSE_FLOOR = 8 }; /* sums well below these tell nothing */
    const n2b_source target = source_of(neighbour(link), NULL);
    *inputs++ = (int16_t)((model->bits - (uint32_t)differing_bits(model, source, target.node)) * 512 >>
                          highest_bit(model->bits));
    *inputs++ = log_input(sums->shared, 0);
    *inputs++ = log_input(sums->two, TWO_FLOOR);
    *inputs++ = log_input(sums->root, ROOT_FLOOR);
    *inputs++ = log_input(sums->inverse, INVERSE_FLOOR);
    if (is_directed(model)) {
        *inputs++ = link & LINKS_IN ? 256 : 0;
        *inputs++ = log_input(sums->forward, TWO_FLOOR);
        *inputs++ = log_input(sums->along, ROOT_FLOOR);
    }
    describe_end(model, source, degree, inputs);
    describe_end(model, &target, sums->degree, inputs + end_inputs(model));
    if (!is_directed(model)) order_ends(model, source, inputs);
}

/* The rows are stored as columns of one word a row: first the intercepts, then the weights of each two inputs. */
INLINE uint32_t row_sum(const n2b_model *model, uint32_t at, uint32_t stride, const int16_t *inputs, uint32_t count) {
    uint32_t sum = word_at(model, at), place; /* unsigned: no file can make it overflow */
    for (place = 0; place < count; place += 2) {
        uint32_t weights = word_at(model, at += stride);
        sum += (uint32_t)((int32_t)(int16_t)weights * inputs[place]) +
               (uint32_t)((int32_t)(int16_t)(weights >> 16) * inputs[place + 1]);
    }
    return sum;
}

#if defined(N2B_X86) && !N2B_SMALL
/* The units' part of the total, eight rows at a time. `columns` starts at the first unit's intercept. */
AVX2 static uint32_t units_avx2(const uint8_t *columns, uint32_t adding, uint32_t units, const int16_t *inputs,
                                uint32_t count) {
    __m256i total = _mm256_setzero_si256(), numbers = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    __m128i half;
    uint32_t unit, place;
    for (unit = 0; unit < units; unit += 8, numbers = _mm256_add_epi32(numbers, _mm256_set1_epi32(8))) {
        const uint8_t *column = columns + 4 * unit;
        __m256i sums = avx2_load(column), signs = _mm256_cmpgt_epi32(_mm256_set1_epi32((int)adding), numbers);
        for (place = 0; place < count; place += 2) {
            __m256i pair =
                _mm256_set1_epi32((int)((uint16_t)inputs[place] | (uint32_t)(uint16_t)inputs[place + 1] << 16));
            sums = _mm256_add_epi32(sums, _mm256_madd_epi16(avx2_load(column += 4 * (units + 1)), pair));
        }
        /* 1 for a unit that adds, -1 for one that subtracts, and 0 past the last. */
        signs = _mm256_sub_epi32(_mm256_cmpgt_epi32(_mm256_set1_epi32((int)units), numbers),
                                 _mm256_add_epi32(signs, signs));
        total = _mm256_add_epi32(total, _mm256_sign_epi32(_mm256_max_epi32(sums, _mm256_setzero_si256()), signs));
    }
    half = _mm_add_epi32(_mm256_castsi256_si128(total), _mm256_extracti128_si256(total, 1));
    half = _mm_hadd_epi32(half, half);
    return (uint32_t)_mm_cvtsi128_si32(_mm_hadd_epi32(half, half));
}
#endif

/* `inputs` has a zero after its last. */
INLINE int32_t head_score(const n2b_model *model, const int16_t *inputs) {
    const uint32_t head = model->section[LINK_HEADS], count = input_count(model),
                   limit = (uint32_t)MAX_LOGITS << HEAD_FRACTION;
    const uint32_t adding = smaller(byte_at(model, head + LINK_HEAD_ADDING), MAX_UNITS);
    const uint32_t units = smaller(adding + byte_at(model, head + LINK_HEAD_SUBTRACTING), MAX_UNITS);
    const uint32_t rows = head + LINK_HEAD_ROWS, stride = 4 * (units + 1);
    uint32_t total = row_sum(model, rows, stride, inputs, count), unit = 0;
#if defined(N2B_X86) && !N2B_SMALL
    if (model->kernel != PORTABLE_KERNEL && (uint64_t)rows + stride * (count / 2 + 2) + 32 <= model->in_place)
        total += units_avx2(model->bytes + rows + 4, adding, unit = units, inputs, count);
#endif
    for (; unit < units; unit++) {
        uint32_t sum = row_sum(model, rows + 4 + 4 * unit, stride, inputs, count);
        sum = (int32_t)sum < 0 ? 0 : sum;
        total += unit < adding ? sum : 0u - sum;
    }
    total = (int32_t)total < -(int32_t)limit ? 0 : smaller(total + limit, 2 * limit);
    return (int32_t)(total >> (HEAD_FRACTION - model->shift)) - ((int32_t)MAX_LOGITS << model->shift);
}

NOINLINE int32_t score_paths(const n2b_model *model, const n2b_source *source, uint32_t degree, uint32_t link,
                             const paths *sums) {
    int16_t inputs[MAX_INPUTS + 1];
    inputs[input_count(model)] = 0;
    describe_pair(model, source, degree, link, sums, inputs);
    return head_score(model, inputs);
}

/* The link from a source to a target, with the one direction that the head is told of. */
INLINE uint32_t link_to(const n2b_model *model, const n2b_source *source, uint32_t target) {
    return target << 2 |
           (is_directed(model) && !source->newcomer ? directions_between(model, source->node, target) & LINKS_IN : 0);
}
