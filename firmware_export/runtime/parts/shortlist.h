/* ---- The shortlist that a link head orders ----
 * It is filled from up to three lists, each the exact best by some key. A list that the memory cannot hold comes in
 * rounds, each the best below the last, and what is listed is ranked whenever room is needed. So the hits never depend
 * on the memory. */

enum { USUAL_K = 10 };           /* a model's lengths are for a top 10 */
enum { RETURNED = 64 };          /* nodes that link to the source; more find next to nothing */
enum { LEAST_CANDIDATES = 128 }; /* a filter's candidates are often few enough to rank them all */

static uint32_t list_length(const n2b_search *search) {
    const n2b_model *model = search->model;
    const uint32_t head = model->section[LINK_HEADS],
                   extra = smaller(larger(search->asked, USUAL_K), model->nodes + USUAL_K) - USUAL_K;
    uint32_t length;
    if (search->list == RETURN_LIST) return is_directed(model) && !search->source.newcomer ? RETURNED + extra : 0;
    if (search->list == TWO_STEP_LIST) {
        length = short_at(model, head + LINK_HEAD_NOMINEES);
        /* If the codes' list has taken every node, none is left to add. */
        return length && !(model->parts & N2B_IS_BIPARTITE) && search->shortlist.cutoff.node != N2B_NO_NODE
                   ? length + extra
                   : 0;
    }
    length = larger(short_at(model, head + LINK_HEAD_SHORTLIST), USUAL_K) + 2 * extra;
    return search->filter && search->filter->candidates ? larger(length, LEAST_CANDIDATES) : length;
}

/* Moves on to the first list, from this one, that has a length. */
static void begin_list(n2b_search *search, uint32_t list) {
    set_hit(&search->shortlist.ceiling, INT32_MAX, 0);
    for (search->list = (uint8_t)list; search->list != LISTS_DONE; search->list++)
        if ((search->shortlist.owed = list_length(search)) != 0) return;
}

/* Enters the phase that the state of the shortlist calls for. */
NOINLINE void plan_round(n2b_search *search) {
    const uint32_t room = pool_room(search);
    if (search->shortlist.listed && (search->list == LISTS_DONE || room < 2 * search->shortlist.owed))
        search->phase = RANKING;
    else if (search->list == LISTS_DONE) search->phase = FINISHED;
    else {
        search->shortlist.wanted = smaller(search->shortlist.owed, room - room / 4);
        search->shortlist.pooled = 0;
        set_hit(&search->bar, NO_KEY, N2B_NO_NODE);
        if (search->list == CODES_LIST) begin_scan(search);
        else search->phase = search->list == TWO_STEP_LIST ? TWO_STEPS : RETURNS;
    }
}

/* Moves the pool's best onto the shortlist. */
NOINLINE void end_round(n2b_search *search) {
    const int is_full = search->shortlist.pooled >= search->shortlist.wanted;
    const n2b_hit *pool = pool_of(search);
    uint32_t place;
    if (is_full) thin_pool(search);
    for (place = 0; place < search->shortlist.pooled; place++) {
        uint32_t node = pool[place].node;
        if (search->list == TWO_STEP_LIST && !is_worse(key_of(search, node), node, &search->shortlist.cutoff)) continue;
        shortlist_of(search)[search->shortlist.listed++] =
            node << 2 | (search->list == RETURN_LIST ? (uint32_t)LINKS_IN : 0);
    }
    copy_hit(&search->shortlist.ceiling, &search->bar);
    if (search->list == CODES_LIST) copy_hit(&search->shortlist.cutoff, &search->bar);
    search->shortlist.owed -= search->shortlist.wanted;
    if (!is_full || !search->shortlist.owed) begin_list(search, search->list + 1u);
    plan_round(search);
}

NOINLINE void offer_returns(n2b_search *search) {
    n2b_links *links = &search->links;
    for (links_begin(links, search->model, search->source.node, NO_LINK); links->link != NO_LINK;
         links_next(links, search->model))
        if ((links->link & LINKS_BOTH) == LINKS_IN)
            offer(search, key_of(search, neighbour(links->link)), neighbour(links->link));
}

INLINE void keep_ranked(n2b_search *search, int32_t score, uint32_t link) {
    if (is_better(score, neighbour(link), search->hits) && is_worse(score, neighbour(link), &search->after))
        keep_hit(search->hits, search->k, score, neighbour(link));
}

/* Scores the next of the shortlist, up to `most`, and returns how many. */
INLINE uint32_t rank_some(n2b_search *search, uint32_t most) {
    const n2b_model *model = search->model;
    const uint32_t *links = shortlist_of(search) + search->shortlist.ranked;
    uint32_t count = smaller(most, search->shortlist.listed - search->shortlist.ranked), place, degree;
    if (room_left(search) < LEAST_PATH_MEMORY) {
        keep_ranked(search, score_by_links(model, &search->source, *links), *links);
        return 1;
    }
    count = table_paths(model, &search->source, links, count, LINKS_OUT, pool_of(search), room_left(search));
    degree = degree_of(model, &search->source);
    for (place = 0; place < count; place++) {
        const far_end *far = (const far_end *)(const void *)pool_of(search) + place;
        keep_ranked(search, score_paths(model, &search->source, degree, links[place], &far->sums), links[place]);
    }
    return count;
}
