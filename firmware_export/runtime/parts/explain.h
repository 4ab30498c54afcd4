/* ---- Why: which of the source's own links lead to the target ---- */

enum { MOST_REASONS = 3 };

/* A shared neighbour counts for more than any other, and the fewer links it has the more; then three-step paths. */
INLINE uint32_t worth_of(const paths *sums) {
    enum { THREE_STEP_BITS = 16 };
    return (sums->shared + sums->two) << THREE_STEP_BITS | (uint32_t)log_input(sums->root, 0);
}

NOINLINE n2b_status explain(const n2b_model *model, const n2b_source *source, uint32_t target, n2b_reasons *reasons) {
    uint32_t worths[MOST_REASONS], place, own, way_back = 0;
    n2b_links links;
    reasons->shared = reasons->count = 0;
    for (place = 0; place < MOST_REASONS; place++) reasons->via[place] = N2B_NO_NODE, worths[place] = 0;
    if (!(model->parts & N2B_HAS_LINK_HEAD)) return outcome(model, N2B_ABSENT);
    /* A known link is no reason for itself: every walk out and back to the source would reach the target by it. */
    if (!source->newcomer && directions_between(model, source->node, target))
        way_back = weight_of(model, source->node)->root;
    own_begin(&links, model, source);
    for (place = 0; (own = own_next(&links, model, source, place)) != NO_LINK; place++) {
        uint32_t rank = MOST_REASONS - 1, worth;
        paths sums;
        clear_paths(&sums);
        merge_paths(model, own, target, LINKS_OUT, &sums);
        reasons->shared += sums.shared;
        sums.root -= smaller(sums.root, way_back * weight_of(model, neighbour(own))->root);
        worth = worth_of(&sums);
        if (worth <= worths[rank] || neighbour(own) == target) continue;
        for (; rank && worth > worths[rank - 1]; rank--)
            worths[rank] = worths[rank - 1], reasons->via[rank] = reasons->via[rank - 1];
        worths[rank] = worth;
        reasons->via[rank] = neighbour(own);
        reasons->count += reasons->count < MOST_REASONS;
    }
    return outcome(model, N2B_OK);
}

PUBLIC n2b_status n2b_explain(const n2b_model *model, uint32_t source, uint32_t target, n2b_reasons *reasons) {
    const n2b_source from = source_of(source, NULL);
    n2b_status status = check_pair(model, source, target);
    return status == N2B_OK ? explain(model, &from, target, reasons) : outcome(model, status);
}

PUBLIC n2b_status n2b_explain_newcomer(const n2b_model *model, const n2b_newcomer *newcomer, uint32_t target,
                                       n2b_reasons *reasons) {
    const n2b_source from = source_of(N2B_NO_NODE, newcomer);
    n2b_status status = check_node(model, target);
    return status == N2B_OK ? explain(model, &from, target, reasons) : outcome(model, status);
}
