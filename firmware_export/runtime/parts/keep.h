/* ---- Which nodes a search keeps, and where ----
 * By the codes alone, the best go straight into the caller's hits. For a link head they go into a pool in the search's
 * memory, which is laid out as: the shortlist so far (as links), the pool, and room to work in. */

enum { BY_CODES, BY_LINKS, ALIKE };                          /* goals */
enum { CODES_LIST, TWO_STEP_LIST, RETURN_LIST, LISTS_DONE }; /* what the shortlist is being filled from */
enum {                                                       /* phases */
       STARTING,
       NEAR_BLOCKS, /* the source's own block and the next, whose likely targets raise the bar early */
       EARLIER_BLOCKS,
       LATER_BLOCKS,
       LAST_NODES, /* too few for a kernel */
       LEARNED_NODES,
       CANDIDATES, /* the filter's, in place of all the above */
       TWO_STEPS,
       RETURNS,
       RANKING,
       FINISHED,
       FAILED
};

INLINE int has_memory(const n2b_search *search) { return search->memory && search->memory_size > sizeof search->spare; }

INLINE uint32_t *shortlist_of(n2b_search *search) {
    return has_memory(search) ? (uint32_t *)search->memory : search->spare;
}

INLINE n2b_hit *pool_of(n2b_search *search) {
    return (n2b_hit *)(void *)(shortlist_of(search) + search->shortlist.listed);
}

/* The bytes after the shortlist. */
INLINE uint32_t room_left(const n2b_search *search) {
    return (has_memory(search) ? search->memory_size : (uint32_t)sizeof search->spare) - 4 * search->shortlist.listed;
}

INLINE uint32_t pool_room(const n2b_search *search) { return room_left(search) / sizeof(n2b_hit); }

/* The pool is thinned to the `wanted` best when it holds this many. Later would leave the bar low for longer. */
INLINE uint32_t pool_size(const n2b_search *search) {
    return smaller(pool_room(search), search->shortlist.wanted * 3 / 2 + 1);
}

NOINLINE void thin_pool(n2b_search *search) {
    n2b_hit *pool = pool_of(search);
    select_best(pool, search->shortlist.pooled, search->shortlist.wanted);
    search->shortlist.pooled = search->shortlist.wanted;
    copy_hit(&search->bar, &pool[search->shortlist.wanted - 1]);
}

NOINLINE int is_filtered(const n2b_search *search, uint32_t node) {
    const n2b_newcomer *newcomer = search->source.newcomer;
    const n2b_filter *filter = search->filter;
    if (newcomer && contains(newcomer->neighbours, newcomer->neighbour_count, node, 0)) return 1;
    if (!filter) return 0;
    if (search->phase == CANDIDATES) {
        if (!search->candidates_ascend && contains(filter->candidates, search->candidate, node, 0))
            return 1; /* a repeat */
    } else if (filter->candidates &&
               !contains(filter->candidates, filter->candidate_count, node, search->candidates_ascend))
        return 1;
    return contains(filter->blocked, filter->blocked_count, node, search->blocked_ascend);
}

/* For a node that is on the right side and no known link. */
INLINE void offer(n2b_search *search, int32_t key, uint32_t node) {
    if (!is_better(key, node, &search->bar) || node == search->source.node) return;
    if ((search->filter || search->source.newcomer) && is_filtered(search, node)) return;
    if (search->goal != BY_LINKS) {
        if (!is_worse(key, node, &search->after)) return;
        keep_hit(search->hits, search->k, key, node);
        copy_hit(&search->bar, search->hits);
    } else if (is_worse(key, node, &search->shortlist.ceiling)) {
        set_hit(&pool_of(search)[search->shortlist.pooled++], key, node);
        if (search->shortlist.pooled == pool_size(search)) thin_pool(search);
    }
}
