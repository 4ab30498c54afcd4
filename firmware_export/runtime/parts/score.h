/* ---- Scoring pairs ---- */

HOT int32_t link_score(const n2b_model *model, int32_t differing_bits, int32_t biases) {
    return model->weight * ((int32_t)model->bits - differing_bits) + model->bias_weight * biases + model->intercept;
}

HOT int32_t pair_score(const n2b_model *model, uint32_t source, uint32_t target) {
    int32_t differing = distance(model, code_of(model, QUERY_WINDOW, source), code_of(model, CODE_WINDOW, target));
    int32_t bias = bias_of(model, source);
    return link_score(model, differing, bias + bias_of(model, target));
}

PUBLIC n2b_status n2b_score_pairs(const n2b_model *model, const uint32_t *sources, const uint32_t *targets, size_t count,
                                  int32_t *scores) {
    size_t pair;
    for (pair = 0; pair < count; pair++) {
#if !N2B_SMALL
        size_t ahead = pair + 16; /* far enough to hide a cache miss */
        if (ahead < count && !model->reader && sources[ahead] < model->nodes && targets[ahead] < model->nodes) {
            PREFETCH(code_of(model, QUERY_WINDOW, sources[ahead]));
            PREFETCH(code_of(model, CODE_WINDOW, targets[ahead]));
            PREFETCH(model->bytes + model->section[BIASES] + sources[ahead]);
            PREFETCH(model->bytes + model->section[BIASES] + targets[ahead]);
        }
#endif
        if (sources[pair] >= model->nodes || targets[pair] >= model->nodes) return outcome(model, N2B_BAD_INDEX);
        scores[pair] = pair_score(model, sources[pair], targets[pair]);
    }
    return outcome(model, N2B_OK);
}

PUBLIC n2b_status n2b_score(const n2b_model *model, uint32_t source, uint32_t target, int32_t *score) {
    return n2b_score_pairs(model, &source, &target, 1, score);
}

/* 65536 / (1 + e^x), rounded, for x from 0 to 11 in quarters. */
static const uint16_t logistic_tail[45] = {
    32768, 28693, 24743, 21025, 17625, 14595, 11955, 9702, 7812, 6249, 4971, 3938, 3108, 2446, 1921, 1506, 1179,
    922, 720, 562, 439, 342, 267, 208, 162, 126, 98, 77, 60, 47, 36, 28, 22, 17, 13, 10, 8, 6, 5, 4, 3, 2, 2, 1, 1};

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
    if (links_in_block(&links, model, source, target / BLOCK) >> target % BLOCK & 1)
        *verdict = N2B_LINK_KNOWN;
    else if (model->parts & N2B_IS_BIPARTITE && side_of(model, source) == side_of(model, target))
        *verdict = N2B_LINK_UNUSUAL; /* however alike two users are, no such link has ever existed */
    else
        *verdict = pair_score(model, source, target) < threshold ? N2B_LINK_UNUSUAL : N2B_LINK_PLAUSIBLE;
    return outcome(model, N2B_OK);
}
