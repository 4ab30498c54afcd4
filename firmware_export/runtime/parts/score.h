/* ---- Scoring pairs ---- */

INLINE int32_t code_score(const n2b_model *model, int32_t differing, int32_t biases) {
    return model->weight * ((int32_t)model->bits - differing) + model->bias_weight * biases + model->intercept;
}

INLINE int32_t score_by_codes(const n2b_model *model, const n2b_source *source, uint32_t target) {
    uint32_t biases = source_byte(model, source, SOURCE_BIAS_BYTE) + node_byte(model, target, BIAS_BYTE);
    return code_score(model, differing_bits(model, source, target), (int32_t)biases);
}

INLINE int are_on_one_side(const n2b_model *model, const n2b_source *source, uint32_t target) {
    return model->parts & N2B_IS_BIPARTITE && source_side(model, source) == side_of(model, target);
}

NOINLINE int32_t score_by_links(const n2b_model *model, const n2b_source *source, uint32_t link) {
    paths sums;
    paths_between(model, source, neighbour(link), &sums);
    return score_paths(model, source, degree_of(model, source), link, &sums);
}

/* Whether a pair's paths mean something to the link head. */
INLINE int has_paths(const n2b_model *model, const n2b_source *source, uint32_t target) {
    return !source_is_blank(model, source) && !is_blank(model, target) && !are_on_one_side(model, source, target);
}

INLINE int32_t pair_score(const n2b_model *model, const n2b_source *source, uint32_t target) {
    if (!reads_links(model, source->newcomer)) return score_by_codes(model, source, target);
    if (has_paths(model, source, target)) return score_by_links(model, source, link_to(model, source, target));
    if (are_on_one_side(model, source, target)) return -((int32_t)MAX_LOGITS << model->shift);
    return score_by_codes(model, source, target);
}

ALWAYS_INLINE n2b_status score_checked(const n2b_model *model, uint32_t source, uint32_t target, int32_t *score) {
    const n2b_source from = source_of(source, NULL);
    n2b_status status = check_pair(model, source, target);
    if (status == N2B_OK) *score = pair_score(model, &from, target);
    return status;
}

PUBLIC n2b_status n2b_score(const n2b_model *model, uint32_t source, uint32_t target, int32_t *score) {
    return outcome(model, score_checked(model, source, target, score));
}

PUBLIC n2b_status n2b_score_codes(const n2b_model *model, uint32_t source, uint32_t target, int32_t *score) {
    const n2b_source from = source_of(source, NULL);
    n2b_status status = check_pair(model, source, target);
    if (status == N2B_OK) *score = score_by_codes(model, &from, target);
    return outcome(model, status);
}

#ifdef distance_vector
/* By the codes, for a model in memory with no node removed. Returns how many pairs it scored: all, or those before
 * one that is not of two stored nodes. */
VECTOR INLINE size_t score_in_place(const n2b_model *shared, const uint32_t *sources, const uint32_t *targets,
                                    size_t count, int32_t *scores, uint32_t words) {
    enum { AHEAD = 24, CACHED_BYTES = 1 << 21 };
    const n2b_model model = *shared; /* a copy, which stores to `scores` cannot alias */
    const uint8_t *codes = model.bytes + model.section[CODES], *biases = model.bytes + model.section[BIASES];
    const uint8_t *source_biases = is_directed(&model) ? model.bytes + model.section[SOURCE_BIASES] : biases;
    const size_t size = 4 * words,
                 prefetched = count > AHEAD && model.stored_nodes * size > CACHED_BYTES ? count - AHEAD : 0;
    size_t pair;
    for (pair = 0; pair < count; pair++) {
        uint32_t u = sources[pair], v = targets[pair];
        if (u >= model.stored_nodes || v >= model.stored_nodes) break;
        if (pair < prefetched && sources[pair + AHEAD] < model.stored_nodes &&
            targets[pair + AHEAD] < model.stored_nodes) {
            PREFETCH(codes + sources[pair + AHEAD] * size);
            PREFETCH(codes + targets[pair + AHEAD] * size);
            PREFETCH(source_biases + sources[pair + AHEAD]);
            PREFETCH(biases + targets[pair + AHEAD]);
        }
        scores[pair] = code_score(&model, (int32_t)distance_vector(codes + u * size, codes + v * size, words),
                                  source_biases[u] + biases[v]);
    }
    return pair;
}

VECTOR static size_t score_on_vector_path(const n2b_model *model, const uint32_t *sources, const uint32_t *targets,
                                          size_t count, int32_t *scores) {
    if (model->bits == 128) return score_in_place(model, sources, targets, count, scores, 4);
    return score_in_place(model, sources, targets, count, scores, model->bits / 32);
}
#endif

#if !N2B_SMALL
typedef struct { /* the paths from one source to several targets */
    uint32_t degree, links[STACK_MEMORY / 2 / sizeof(far_end)];
    far_end fars[STACK_MEMORY / sizeof(far_end)];
} path_run;

/* Counts the paths to the first targets, while `sources` is NULL or repeats its first, and while they have paths to
 * count. Returns how many: 0 rather than 1, since a lone pair is better counted from its lesser end. */
static uint32_t count_run(const n2b_model *model, const n2b_source *source, const uint32_t *sources,
                          const uint32_t *targets, size_t most, path_run *run) {
    uint32_t count = 0;
    if (most < 2 || (sources && sources[1] != *sources)) return 0;
    for (; count < most && count < sizeof run->links / sizeof *run->links; count++) {
        if ((sources && sources[count] != *sources) || check_node(model, targets[count]) != N2B_OK) break;
        if (!has_paths(model, source, targets[count])) break;
        run->links[count] = link_to(model, source, targets[count]);
    }
    run->degree = degree_of(model, source);
    return count < 2 ? 0 : table_paths(model, source, run->links, count, LINKS_OUT, run->fars, sizeof run->fars);
}

NOINLINE size_t score_run(const n2b_model *model, const uint32_t *sources, const uint32_t *targets, size_t most,
                          int32_t *scores) {
    const n2b_source source = source_of(*sources, NULL);
    path_run run;
    uint32_t count =
                 check_node(model, *sources) == N2B_OK ? count_run(model, &source, sources, targets, most, &run) : 0,
             place;
    for (place = 0; place < count; place++)
        scores[place] = score_paths(model, &source, run.degree, run.links[place], &run.fars[place].sums);
    return count;
}
#endif

/* Scores as many of the first pairs as a faster way than one at a time allows, and returns how many. */
INLINE size_t score_together(const n2b_model *model, const uint32_t *sources, const uint32_t *targets, size_t count,
                             int32_t *scores) {
    (void)model, (void)sources, (void)targets, (void)count, (void)scores;
#if !N2B_SMALL
    if (reads_links(model, NULL)) return score_run(model, sources, targets, count, scores);
#endif
#ifdef distance_vector
    if (!reads_links(model, NULL) && model->kernel != PORTABLE_KERNEL && model->in_place &&
        !(model->parts & N2B_HAS_REMOVED))
        return score_on_vector_path(model, sources, targets, count, scores);
#endif
    return 0;
}

/* While one pair is scored by its paths, what the next two need is fetched. */
INLINE void prefetch_pairs(const n2b_model *model, const uint32_t *ends, size_t count) {
    if (count < 3 || !is_worth_prefetching(model, ends[2])) return;
    prefetch_list(model, ends[1]);
    prefetch_node(model, ends[2]);
    PREFETCH(code_of(model, CODE_WINDOW, ends[2]));
    PREFETCH(model->bytes + model->section[BIASES] + ends[2]);
}

PUBLIC n2b_status n2b_score_pairs(const n2b_model *model, const uint32_t *sources, const uint32_t *targets,
                                  size_t count, int32_t *scores) {
    n2b_status status = N2B_OK;
    size_t pair, done;
    for (pair = 0; pair < count && status == N2B_OK; pair += done ? done : 1) {
        done = score_together(model, sources + pair, targets + pair, count - pair, scores + pair);
        if (done) continue;
        prefetch_pairs(model, sources + pair, count - pair);
        prefetch_pairs(model, targets + pair, count - pair);
        status = score_checked(model, sources[pair], targets[pair], scores + pair);
    }
    return outcome(model, status);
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
    const n2b_source from = source_of(source, NULL);
    n2b_status status = check_pair(model, source, target);
    uint32_t thresholds = model->section[HEADS] + HEAD_THRESHOLDS;
    int32_t threshold;
    if (status != N2B_OK) return outcome(model, status);
    if ((uint32_t)rate > N2B_ALARM_10_PERCENT) return outcome(model, N2B_BAD_ARGUMENT);
    if (reads_links(model, NULL) && !is_blank(model, source) && !is_blank(model, target))
        thresholds = model->section[LINK_HEADS] + LINK_HEAD_THRESHOLDS;
    threshold = (int32_t)word_at(model, thresholds + 4 * (uint32_t)rate);
    if (threshold == INT32_MIN) return outcome(model, N2B_ABSENT);
    if (directions_between(model, source, target) & LINKS_OUT) *verdict = N2B_LINK_KNOWN;
    else if (are_on_one_side(model, &from, target)) *verdict = N2B_LINK_UNUSUAL; /* no such link has ever existed */
    else *verdict = pair_score(model, &from, target) < threshold ? N2B_LINK_UNUSUAL : N2B_LINK_PLAUSIBLE;
    return outcome(model, N2B_OK);
}
