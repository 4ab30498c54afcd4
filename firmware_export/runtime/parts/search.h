/* ---- Searches: beginning them, and taking them through their phases ---- */

static n2b_status begin(n2b_search *search, const n2b_model *model, uint32_t goal, n2b_hit *hits, uint32_t k) {
    const n2b_source *source = &search->source;
    n2b_status status = source->newcomer ? (model->nodes ? N2B_OK : N2B_BAD_ARGUMENT) : check_node(model, source->node);
    search->filter = NULL;
    search->memory = NULL;
    search->memory_size = search->found = 0;
    search->phase = FAILED;
    if (status != N2B_OK) return outcome(model, status);
    search->model = model;
    search->hits = hits;
    search->k = search->asked = k;
    set_hit(&search->after, INT32_MAX, 0);
    search->goal =
        (uint8_t)(goal == BY_LINKS && (!reads_links(model, source->newcomer) || source_is_blank(model, source))
                      ? (uint32_t)BY_CODES
                      : goal);
    search->target_side = (uint8_t)(model->parts & N2B_IS_BIPARTITE ? source_side(model, source) : (uint32_t)N2B_LEFT);
    if (model->parts & N2B_IS_BIPARTITE && goal != ALIKE) search->target_side = !search->target_side;
    search->probe.words = (uint16_t)(model->bits / 32);
    search->probe.weight = (uint8_t)(source_is_blank(model, source) ? 0 : model->weight); /* 0 ranks by popularity */
    if (outcome(model, N2B_OK) != N2B_OK) return N2B_IO_FAILED;
    /* Nothing is like a node of which nothing is known. */
    search->phase = k && !(goal == ALIKE && source_is_blank(model, source)) ? STARTING : FINISHED;
    while (k--) set_hit(hits++, NO_KEY, N2B_NO_NODE);
    return N2B_OK;
}

PUBLIC n2b_status n2b_search_begin(n2b_search *search, const n2b_model *model, uint32_t node, n2b_hit *hits,
                                   uint32_t k) {
    search->source.node = node;
    search->source.newcomer = NULL;
    return begin(search, model, BY_LINKS, hits, k);
}

PUBLIC n2b_status n2b_search_begin_newcomer(n2b_search *search, const n2b_model *model, const n2b_newcomer *newcomer,
                                            n2b_hit *hits, uint32_t k) {
    search->source.node = N2B_NO_NODE;
    search->source.newcomer = newcomer;
    return begin(search, model, BY_LINKS, hits, k);
}

PUBLIC n2b_status n2b_search_begin_similar(n2b_search *search, const n2b_model *model, uint32_t node, n2b_hit *hits,
                                           uint32_t k) {
    search->source.node = node;
    search->source.newcomer = NULL;
    return begin(search, model, ALIKE, hits, k);
}

/* The first step, by when the caller has set the filter and the memory. */
NOINLINE void start(n2b_search *search) {
    const n2b_filter *filter = search->filter;
    search->blocked_ascend = filter && ascends(filter->blocked, filter->blocked_count);
    search->candidates_ascend = filter && filter->candidates && ascends(filter->candidates, filter->candidate_count);
    if (search->goal == BY_LINKS) {
        search->shortlist.listed = search->shortlist.ranked = 0;
        begin_list(search, CODES_LIST);
        plan_round(search);
    } else {
        copy_hit(&search->bar, search->hits);
        begin_scan(search);
    }
}

/* What a score has beyond the key that it is ranked by. */
INLINE int32_t key_offset(const n2b_search *search) {
    const n2b_model *model = search->model;
    int32_t differing = source_is_blank(model, &search->source) ? (int32_t)model->bits / 2 : 0;
    if (search->goal != BY_CODES) return 0;
    return code_score(model, differing, (int32_t)source_byte(model, &search->source, SOURCE_BIAS_BYTE));
}

NOINLINE void finish(n2b_search *search) {
    const n2b_model *model = search->model;
    uint32_t rank;
    search->found = sort_hits(search->hits, search->k, key_offset(search));
    for (rank = 0; search->goal == ALIKE && rank < search->found; rank++)
        search->hits[rank].score =
            (int32_t)model->bits - differing_bits(model, &search->source, search->hits[rank].node);
}

enum { SLOW_PAIR = 4096 }; /* the nodes that a pair goes for when it is counted without memory */

/* Goes on until the search ends, reaches the phase `until`, or has spent `nodes`. */
INLINE void advance(n2b_search *search, uint32_t nodes, uint32_t until) {
    while (search->phase != FINISHED && search->phase != FAILED && search->phase != until) {
        /* Fetched anew, since other calls may have used a reader's buffer. */
        search->probe.code = source_code(search->model, &search->source);
        if (search->phase == STARTING) start(search);
        else if (search->phase == RANKING || search->phase == TWO_STEPS || search->phase == RETURNS) {
            uint32_t ranked = 1;
            if (nodes < BLOCK) return;
            if (search->phase == RANKING) search->shortlist.ranked += ranked = rank_some(search, nodes / BLOCK);
            else if (search->phase == TWO_STEPS) offer_two_steps(search);
            else offer_returns(search);
            nodes -= smaller(nodes, room_left(search) < LEAST_PATH_MEMORY ? (uint32_t)SLOW_PAIR : ranked * BLOCK);
            if (search->phase != RANKING) end_round(search);
            else if (search->shortlist.ranked == search->shortlist.listed) {
                search->shortlist.listed = search->shortlist.ranked = 0;
                plan_round(search);
            }
        } else {
            int scan_state = continue_scan(search, &nodes);
            if (scan_state == SCAN_PAUSED) return;
            if (scan_state == SCAN_FAILED) search->phase = FAILED;
            else if (search->goal == BY_LINKS) end_round(search);
            else search->phase = FINISHED;
        }
    }
}

PUBLIC n2b_status n2b_search_step(n2b_search *search, uint32_t nodes) {
    n2b_status status = N2B_MISALIGNED;
    if (search->phase == FINISHED) return N2B_OK;
    if (search->phase == FAILED) return N2B_BAD_ARGUMENT;
    if ((uintptr_t)search->memory % 4 == 0) {
        advance(search, (smaller(larger(nodes, 1), 0u - BLOCK) + BLOCK - 1) / BLOCK * BLOCK, FINISHED);
        if (search->phase == FINISHED) finish(search);
        status = outcome(search->model, search->phase == FAILED     ? N2B_BAD_INDEX
                                        : search->phase == FINISHED ? N2B_OK
                                                                    : N2B_MORE);
    }
    if (status > N2B_MORE) search->phase = FAILED, search->found = 0;
    return status;
}

INLINE n2b_status run_to_end(n2b_search *search, n2b_status status, uint32_t *found) {
    if (status == N2B_OK) do
            status = n2b_search_step(search, 0xFFFFFFFFu);
        while (status == N2B_MORE);
    *found = search->found;
    return status;
}

PUBLIC n2b_status n2b_top_k(const n2b_model *model, uint32_t node, n2b_hit *hits, uint32_t k, uint32_t *found) {
    n2b_search search;
    n2b_status status = n2b_search_begin(&search, model, node, hits, k);
#if !N2B_SMALL
    uint32_t memory[STACK_MEMORY / 4];
    search.memory = memory;
    search.memory_size = sizeof memory;
#endif
    return run_to_end(&search, status, found);
}

PUBLIC n2b_status n2b_similar(const n2b_model *model, uint32_t node, n2b_hit *hits, uint32_t k, uint32_t *found) {
    n2b_search search;
    return run_to_end(&search, n2b_search_begin_similar(&search, model, node, hits, k), found);
}
