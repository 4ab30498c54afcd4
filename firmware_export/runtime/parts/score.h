/* ---- Scoring pairs ---- */

HOT int32_t link_score(const n2b_model *model, int32_t differing_bits, int32_t biases) {
    return model->weight * ((int32_t)model->bits - differing_bits) + model->bias_weight * biases + model->intercept;
}

HOT int32_t pair_score(const n2b_model *model, uint32_t source, uint32_t target) {
    int32_t differing = distance(model, code_of(model, QUERY_WINDOW, source), code_of(model, CODE_WINDOW, target));
    int32_t bias = bias_of(model, source);
    return link_score(model, differing, bias + bias_of(model, target));
}

#ifdef distance_vector
/* For a model in memory. Returns how many pairs it scored: all, or those before a bad index. */
VECTOR INLINE size_t score_in_place(const n2b_model *shared, const uint32_t *sources, const uint32_t *targets,
                                    size_t count, int32_t *scores, uint32_t words) {
    enum { AHEAD = 24, CACHED_BYTES = 1 << 21 };
    const n2b_model model = *shared; /* a copy, which stores to `scores` cannot alias */
    const uint8_t *codes = model.bytes + model.section[CODES], *biases = model.bytes + model.section[BIASES];
    const size_t size = 4 * words, prefetched = count > AHEAD && model.nodes * size > CACHED_BYTES ? count - AHEAD : 0;
    size_t pair;
    for (pair = 0; pair < count; pair++) {
        uint32_t u = sources[pair], v = targets[pair];
        if (u >= model.nodes || v >= model.nodes) break;
        if (pair < prefetched && sources[pair + AHEAD] < model.nodes && targets[pair + AHEAD] < model.nodes) {
            PREFETCH(codes + sources[pair + AHEAD] * size);
            PREFETCH(codes + targets[pair + AHEAD] * size);
            PREFETCH(biases + sources[pair + AHEAD]);
            PREFETCH(biases + targets[pair + AHEAD]);
        }
        scores[pair] = link_score(&model, (int32_t)distance_vector(codes + u * size, codes + v * size, words),
                                  biases[u] + biases[v]);
    }
    return pair;
}

VECTOR static size_t score_on_vector_path(const n2b_model *model, const uint32_t *sources, const uint32_t *targets,
                                          size_t count, int32_t *scores) {
    if (model->bits == 128) return score_in_place(model, sources, targets, count, scores, 4);
    return score_in_place(model, sources, targets, count, scores, model->bits / 32);
}
#endif

PUBLIC n2b_status n2b_score_pairs(const n2b_model *model, const uint32_t *sources, const uint32_t *targets,
                                  size_t count, int32_t *scores) {
    size_t pair = 0;
#ifdef distance_vector
    if (model->kernel != PORTABLE_KERNEL && !model->reader)
        pair = score_on_vector_path(model, sources, targets, count, scores);
#endif
    for (; pair < count; pair++) {
        if (sources[pair] >= model->nodes || targets[pair] >= model->nodes) return outcome(model, N2B_BAD_INDEX);
        scores[pair] = pair_score(model, sources[pair], targets[pair]);
    }
    return outcome(model, N2B_OK);
}

PUBLIC n2b_status n2b_score(const n2b_model *model, uint32_t source, uint32_t target, int32_t *score) {
    return n2b_score_pairs(model, &source, &target, 1, score);
}

/* 65536 / (1 + e^x) for x from 0 to 11 in quarters. All but the first are lowered by half the error of the rounding
 * and interpolation below, which then stays under 0.001. */
static const uint16_t logistic_tail[45] = {
    32768, 28654, 24698, 20977, 17577, 14548, 11912, 9664, 7778, 6220, 4947, 3918, 3092, 2433, 1911,
    1497,  1172,  916,   716,   559,   436,   340,   265,  207,  161,  126,  98,   76,   59,   46,
    36,    28,    22,    17,    13,    10,    8,     6,    5,    4,    3,    2,    2,    1,    1};

PUBLIC uint32_t n2b_probability(const n2b_model *model, int32_t score) {
    uint32_t size = score < 0 ? 0u - (uint32_t)score : (uint32_t)score;
    uint32_t x = smaller(size >> (model->shift - 8), 11 * 256 - 1); /* |logit| in 256ths */
    uint32_t tail = logistic_tail[x / 64];
    tail -= (tail - logistic_tail[x / 64 + 1]) * (x % 64) / 64;
    return score < 0 ? tail : N2B_PROBABILITY_ONE - tail;
}

PUBLIC n2b_status n2b_check_link(const n2b_model *model, uint32_t source, uint32_t target, n2b_alarm_rate rate,
                                 n2b_verdict *verdict) {
    n2b_links links;
    int32_t threshold;
    if (source >= model->nodes || target >= model->nodes) return N2B_BAD_INDEX;
    if ((uint32_t)rate > N2B_ALARM_10_PERCENT) return N2B_BAD_ARGUMENT;
    threshold = (int32_t)word_at(model, model->section[HEADS] + HEAD_THRESHOLDS + 4 * (uint32_t)rate);
    if (threshold == INT32_MIN) return outcome(model, N2B_ABSENT);
    links_begin(&links, model, source);
    if (links_in_block(&links, model, source, target / BLOCK) >> target % BLOCK & 1) *verdict = N2B_LINK_KNOWN;
    else if (model->parts & N2B_IS_BIPARTITE && side_of(model, source) == side_of(model, target))
        *verdict = N2B_LINK_UNUSUAL; /* however alike two users are, no such link has ever existed */
    else *verdict = pair_score(model, source, target) < threshold ? N2B_LINK_UNUSUAL : N2B_LINK_PLAUSIBLE;
    return outcome(model, N2B_OK);
}
