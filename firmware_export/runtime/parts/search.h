/* ---- The exact top k ----
 * Nodes are ranked by their key, the part of the score that depends on the target. The blocks around the query hold
 * its likeliest targets, so they go first and raise the floor that all the others must reach.
 *
 * A block's stored code c and reach r satisfy r * REACH_WEIGHT >= weight * distance(c, x) + bias_weight * bias[x] for
 * each member x. By the triangle inequality no member's key exceeds r * REACH_WEIGHT - weight * distance(query, c).
 * That has the form of a key, so the kernel that scans nodes also finds the blocks worth scanning. */

enum { STARTING, NEAR_BLOCKS, EARLIER_BLOCKS, LATER_BLOCKS, CANDIDATES, FINISHED, FAILED };
enum { BLOCKED_ASCEND = 1, CANDIDATES_ASCEND = 2 }; /* bits of n2b_search.ascending */
enum { NEAR = 2 }; /* blocks to each side */
#define NO_FLOOR (-0x1000000L)

static n2b_status begin(n2b_search *search, const n2b_model *model, n2b_hit *hits, uint32_t k) {
    search->filter = NULL;
    search->found = 0;
    search->model = model;
    search->hits = hits;
    search->k = k;
    search->probe.words = (uint16_t)(model->bits / 32);
    search->probe.weight = (uint8_t)(search->newcomer && !search->newcomer->neighbour_count ? 0 : model->weight);
    links_begin(&search->links, model, search->node);
    if (outcome(model, N2B_OK) != N2B_OK) return N2B_IO_FAILED;
    search->phase = k ? STARTING : FINISHED;
    return N2B_OK;
}

PUBLIC n2b_status n2b_search_begin(n2b_search *search, const n2b_model *model, uint32_t node, n2b_hit *hits,
                                   uint32_t k) {
    search->phase = FAILED;
    if (node >= model->nodes) return N2B_BAD_INDEX;
    search->newcomer = NULL;
    search->node = node;
    search->bias = (uint8_t)bias_of(model, node);
    search->side = (uint8_t)side_of(model, node);
    return begin(search, model, hits, k);
}

PUBLIC n2b_status n2b_search_begin_newcomer(n2b_search *search, const n2b_model *model, const n2b_newcomer *newcomer,
                                            n2b_hit *hits, uint32_t k) {
    search->phase = FAILED;
    if (!model->nodes) return N2B_BAD_ARGUMENT;
    search->newcomer = newcomer;
    search->node = N2B_NO_NODE;
    search->bias = newcomer->bias;
    search->side = newcomer->side;
    return begin(search, model, hits, k);
}

static int contains(const uint32_t *nodes, uint32_t count, uint32_t node, int ascending) {
    while (ascending && count > 1) {
        if (nodes[count / 2] <= node) nodes += count / 2, count -= count / 2;
        else count /= 2;
    }
    while (count--)
        if (nodes[count] == node) return 1;
    return 0;
}

INLINE int is_filtered(const n2b_search *search, uint32_t node) {
    const n2b_filter *filter = search->filter;
    uint32_t hit;
    if (search->model->parts & N2B_IS_BIPARTITE && side_of(search->model, node) == search->side) return 1;
    if (search->newcomer && contains(search->newcomer->neighbours, search->newcomer->neighbour_count, node, 0)) return 1;
    if (!filter) return 0;
    if (filter->candidates && !(search->ascending & CANDIDATES_ASCEND)) /* then one may be listed twice */
        for (hit = 0; hit < search->found; hit++)
            if (search->hits[hit].node == node) return 1;
    return contains(filter->blocked, filter->blocked_count, node, search->ascending & BLOCKED_ASCEND);
}

/* Scores the nodes of a block that `mask` selects, and keeps those that qualify. */
NOINLINE void offer(n2b_search *search, uint32_t block, uint32_t mask) {
    const n2b_model *model = search->model;
    if (block == search->node / BLOCK) mask &= ~((uint32_t)1 << search->node % BLOCK);
    mask &= ~links_in_block(&search->links, model, search->node, block);
    for (; mask; mask &= mask - 1) {
        uint32_t node = block * BLOCK + lowest_bit(mask);
        int32_t key = -search->probe.weight * distance(model, search->probe.code, code_of(model, CODE_WINDOW, node));
        key += model->bias_weight * bias_of(model, node);
        if (search->found == search->k && key < search->hits->score) continue;
        if (!is_filtered(search, node)) keep_hit(search, key, node);
    }
}

/* Runs the kernel over the CODES or the BLOCK_CODES from `*block` until before `end`, or less if the buffer is short.
 * Returns the first mask with a hit, leaving `*block` at its block; otherwise 0, with `*block` past those scanned. */
HOT uint32_t next_hits(n2b_search *search, unsigned section, uint32_t *block, uint32_t end) {
    const n2b_model *model = search->model;
    uint32_t biases = model->section[section + 1] + *block * BLOCK, count = (end - *block) * BLOCK;
    uint32_t codes = model->section[section] + *block * BLOCK * code_size(model), mask;
    if (model->reader) { /* finish what the buffer holds before reading on */
        const window *held = &model->reader->windows[BIAS_WINDOW];
        int is_held = biases >= held->start && biases + BLOCK <= held->end;
        count = smaller(count, is_held ? held->end - biases : held->capacity);
    }
    search->probe.bias_weight = (uint8_t)(section == CODES ? model->bias_weight : REACH_WEIGHT);
    /* A tie with the worst hit wins only from a lower index. */
    search->probe.floor =
        search->found < search->k ? NO_FLOOR : search->hits->score + (search->position * BLOCK > search->hits->node);
    *block += scan(model, &search->probe, view(model, CODE_WINDOW, codes, codes + count * code_size(model)),
                   view(model, BIAS_WINDOW, biases, biases + count), count / BLOCK, &mask);
    return mask;
}

/* Moves the position towards `end`, past blocks that cannot hold a hit. Returns the end of the run worth scanning. */
INLINE uint32_t skip_blocks(n2b_search *search, uint32_t end) {
    uint32_t group = search->position / BLOCK, run;
    if (!search->open_blocks) {
        search->open_blocks = next_hits(search, BLOCK_CODES, &group, (end + BLOCK - 1) / BLOCK);
        if (group * BLOCK > search->position) search->position = smaller(group * BLOCK, end);
        if (!search->open_blocks || search->position == end) return search->position;
    }
    run = search->open_blocks >> search->position % BLOCK;
    if (run) {
        search->position += lowest_bit(run);
        run = ~(run >> lowest_bit(run));
        run = run ? lowest_bit(run) : BLOCK;
    } else
        search->position = (group + 1) * BLOCK;
    if (search->position + run == (group + 1) * BLOCK) search->open_blocks = 0;
    search->position = smaller(search->position, end);
    return smaller(search->position + run, end);
}

/* Goes through the whole blocks from the position until before `end`. */
INLINE void sweep(n2b_search *search, uint32_t end) {
    int can_skip = section_size(search->model, BLOCK_REACHES) && search->phase != NEAR_BLOCKS;
    search->open_blocks = 0;
    while (search->position < end) {
        uint32_t run_end = can_skip ? skip_blocks(search, end) : end;
        while (search->position < run_end) {
            uint32_t mask = next_hits(search, CODES, &search->position, run_end);
            if (mask) offer(search, search->position++, mask);
        }
    }
}

/* In a bipartite model: passes the blocks that lie wholly on the query's side, and stops `end` before the next such. */
NOINLINE uint32_t skip_own_side(n2b_search *search, uint32_t end) {
    uint32_t run_end, side = side_run(search->model, search->position * BLOCK, &run_end);
    if (side != search->side || run_end / BLOCK == search->position) return smaller(end, (run_end + BLOCK - 1) / BLOCK);
    return search->position = smaller(end, run_end / BLOCK);
}

/* The first of the blocks near the query, or the one after the last. */
NOINLINE uint32_t near_bound(const n2b_search *search, int after) {
    uint32_t block = search->node / BLOCK;
    if (search->newcomer) block = search->newcomer->neighbour_count ? search->newcomer->neighbours[0] / BLOCK : 0;
    return after ? smaller(block + NEAR + 1, search->model->nodes / BLOCK) : block - smaller(block, NEAR);
}

NOINLINE uint32_t ascend(const uint32_t *nodes, uint32_t count) {
    for (; count > 1; count--)
        if (nodes[count - 2] >= nodes[count - 1]) return 0;
    return 1;
}

NOINLINE void start(n2b_search *search) {
    const n2b_filter *filter = search->filter;
    search->phase = NEAR_BLOCKS;
    search->position = near_bound(search, 0);
    if (!filter) return;
    search->ascending = ascend(filter->blocked, filter->blocked_count) ? BLOCKED_ASCEND : 0;
    if (!filter->candidates) return;
    if (ascend(filter->candidates, filter->candidate_count)) search->ascending |= CANDIDATES_ASCEND;
    search->phase = CANDIDATES;
    search->position = 0;
}

/* Both of these spend up to `budget` blocks' worth of nodes, and say whether the search is complete. */
INLINE int search_blocks(n2b_search *search, uint32_t budget) {
    const uint32_t blocks = search->model->nodes / BLOCK;
    for (;;) {
        uint32_t end = search->phase == LATER_BLOCKS ? blocks : near_bound(search, search->phase == NEAR_BLOCKS);
        if (search->position < end) {
            if (!budget) return 0;
            end = search->position + smaller(end - search->position, budget);
            if (search->model->parts & N2B_IS_BIPARTITE) end = skip_own_side(search, end);
            budget -= end - search->position;
            sweep(search, end);
        } else if (search->phase != LATER_BLOCKS)
            search->position = ++search->phase == EARLIER_BLOCKS ? 0 : near_bound(search, 1);
        else if (search->model->nodes % BLOCK && !budget)
            return 0;
        else {
            offer(search, blocks, ((uint32_t)1 << search->model->nodes % BLOCK) - 1);
            return 1;
        }
    }
}

INLINE int search_candidates(n2b_search *search, uint32_t budget) {
    for (budget *= BLOCK; search->position < search->filter->candidate_count; search->position++) {
        uint32_t node = search->filter->candidates[search->position];
        if (!budget--) return 0;
        if (node >= search->model->nodes) {
            search->phase = FAILED;
            return 0;
        }
        offer(search, node / BLOCK, (uint32_t)1 << node % BLOCK);
    }
    return 1;
}

PUBLIC n2b_status n2b_search_step(n2b_search *search, uint32_t nodes) {
    int complete;
    n2b_status status;
    if (search->phase >= FINISHED) return search->phase == FINISHED ? N2B_OK : N2B_BAD_ARGUMENT;
    if (search->phase == STARTING) start(search);
    /* Fetched anew, since other calls may have used the buffer between steps. */
    search->probe.code =
        search->newcomer ? (const uint8_t *)search->newcomer->code : code_of(search->model, QUERY_WINDOW, search->node);
    nodes = nodes ? (smaller(nodes, 2 * MAX_NODES) - 1) / BLOCK + 1 : 1;
    complete = search->phase == CANDIDATES ? search_candidates(search, nodes) : search_blocks(search, nodes);
    status = outcome(search->model, search->phase == FAILED ? N2B_BAD_INDEX : complete ? N2B_OK : N2B_MORE);
    if (status == N2B_OK) {
        int32_t differing = search->probe.weight ? 0 : (int32_t)search->model->bits / 2;
        sort_hits(search->hits, search->found, link_score(search->model, differing, search->bias));
        search->phase = FINISHED;
    } else if (status != N2B_MORE) {
        search->found = 0;
        search->phase = FAILED;
    }
    return status;
}

PUBLIC n2b_status n2b_top_k(const n2b_model *model, uint32_t node, n2b_hit *hits, uint32_t k, uint32_t *found) {
    n2b_search search;
    n2b_status status = n2b_search_begin(&search, model, node, hits, k);
    if (status == N2B_OK) status = n2b_search_step(&search, 0xFFFFFFFFu);
    *found = status == N2B_OK ? search.found : 0;
    return status;
}
