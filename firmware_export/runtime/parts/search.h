/* ---- The exact top k ----
 * Nodes are ranked by their key, the part of the score that depends on the target. The query's own block and the next
 * hold its likeliest targets, so they go first and raise the floor that all the others must reach.
 *
 * A block's stored code c and reach r satisfy r * REACH_WEIGHT >= weight * distance(c, x) + bias_weight * bias[x] for
 * each member x. By the triangle inequality no member's key exceeds r * REACH_WEIGHT - weight * distance(query, c).
 * That has the form of a key, so the kernel that scans nodes also finds the blocks worth scanning. */

enum { STARTING, NEAR_BLOCKS, EARLIER_BLOCKS, LATER_BLOCKS, LAST_NODES, CANDIDATES, FINISHED, FAILED }; /* phases */
enum { BLOCKED_ASCEND = 1, CANDIDATES_ASCEND = 2 }; /* bits of n2b_search.ascending */
enum { NEAR = 3 };                                  /* blocks, from the query's own */

/* The rest of either way to begin, once the node, its bias and its side are set. */
static n2b_status begin(n2b_search *search, n2b_hit *hits, uint32_t k) {
    search->filter = NULL;
    search->found = search->open = 0;
    search->hits = hits;
    search->k = k;
    search->probe.words = (uint16_t)(search->model->bits / 32);
    if (outcome(search->model, N2B_OK) != N2B_OK) return N2B_IO_FAILED;
    search->phase = k ? STARTING : FINISHED;
    for (; k; k--, hits++) {
        hits->node = N2B_NO_NODE;
        hits->score = NO_KEY;
    }
    return N2B_OK;
}

PUBLIC n2b_status n2b_search_begin(n2b_search *search, const n2b_model *model, uint32_t node, n2b_hit *hits,
                                   uint32_t k) {
    search->phase = FAILED;
    if (node >= model->nodes) return N2B_BAD_INDEX;
    search->model = model;
    search->newcomer = NULL;
    search->node = node;
    search->bias = (uint8_t)bias_of(model, node);
    search->side = (uint8_t)side_of(model, node);
    search->probe.weight = (uint8_t)model->weight;
    links_begin(&search->links, model, node);
    return begin(search, hits, k);
}

PUBLIC n2b_status n2b_search_begin_newcomer(n2b_search *search, const n2b_model *model, const n2b_newcomer *newcomer,
                                            n2b_hit *hits, uint32_t k) {
    search->phase = FAILED;
    if (!model->nodes) return N2B_BAD_ARGUMENT;
    search->model = model;
    search->newcomer = newcomer;
    search->node = N2B_NO_NODE;
    search->probe.weight = (uint8_t)(newcomer->neighbour_count ? model->weight : 0); /* 0 ranks by popularity */
    search->bias = newcomer->bias;
    search->side = newcomer->side;
    links_begin(&search->links, model, N2B_NO_NODE);
    return begin(search, hits, k);
}

INLINE int ascends(const uint32_t *nodes, uint32_t count) {
    while (count > 1 && nodes[count - 2] < nodes[count - 1]) count--;
    return count <= 1;
}

/* A microcontroller's lists are short, so it spares the code that long ones gain from. */
INLINE int is_known_to_ascend(const n2b_search *search, unsigned list) {
    return !N2B_SMALL && search->ascending & list;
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
    if (search->newcomer && contains(search->newcomer->neighbours, search->newcomer->neighbour_count, node, 0))
        return 1;
    if (!filter) return 0;
    if (filter->candidates && !is_known_to_ascend(search, CANDIDATES_ASCEND) &&
        contains(filter->candidates, search->position, node, 0)) /* listed before */
        return 1;
    return contains(filter->blocked, filter->blocked_count, node, is_known_to_ascend(search, BLOCKED_ASCEND));
}

/* Scores the nodes of a block that `mask` selects, and keeps those that qualify. */
NOINLINE void score_nodes(n2b_search *search, uint32_t first, uint32_t mask) {
    const n2b_model *model = search->model;
    for (; mask; mask &= mask - 1) {
        uint32_t node = first + lowest_bit(mask);
        int32_t key = -search->probe.weight * distance(model, search->probe.code, code_of(model, CODE_WINDOW, node));
        key += model->bias_weight * bias_of(model, node);
        if (!is_worse(key, node, search->hits) && node != search->node && !is_filtered(search, node))
            sink(search->hits, search->k, key, node);
    }
}

/* Without the query's own side and its known links. */
INLINE uint32_t eligible(n2b_search *search, uint32_t block) {
    uint32_t mask = ~links_in_block(&search->links, search->model, search->node, block);
    if (search->model->parts & N2B_IS_BIPARTITE)
        mask &= right_in_block(search->model, block, NULL) ^ (0u - search->side);
    return mask;
}

/* The lowest `count` bits, of which there is at least one. */
HOT uint32_t low_bits(uint32_t count) { return 0xFFFFFFFFu >> (32 - smaller(count, 32)); }

/* Runs the kernel over the CODES or the BLOCK_CODES of the open blocks, whose bit 0 stands for block `first`. Returns
 * the first mask with a hit, leaving its block as the lowest still open; otherwise 0, with none open. */
HOT uint32_t next_hits(n2b_search *search, unsigned section, uint32_t first) {
    const n2b_model *model = search->model;
    search->probe.bias_weight = (uint8_t)(section == CODES ? model->bias_weight : (int32_t)REACH_WEIGHT);
    /* A tie with the worst hit wins only from a lower index. */
    search->probe.floor = search->hits->score + (!N2B_SMALL && search->position * BLOCK > search->hits->node);
    while (search->open) {
        uint32_t skipped = lowest_bit(search->open), blocks = search->open >> skipped, count = 0, mask;
        uint32_t node = (first + skipped) * BLOCK, at = model->section[section + 1] + node;
        const uint8_t *biases;
        if (model->reader) { /* one run, of what the buffer holds already or else has room for */
            const window *held = &model->reader->windows[BIAS_WINDOW];
            uint32_t room = at + BLOCK <= held->end && at >= held->start ? held->end - at : model->reader->nodes;
            for (; blocks & 1 && count < room; blocks >>= 1) count += BLOCK;
            blocks = low_bits(count / BLOCK);
        }
        search->open ^= blocks << skipped;
        biases = view(model, BIAS_WINDOW, at, at + count);
        at = model->section[section] + node * code_size(model);
        mask =
            scan(model, &search->probe, view(model, CODE_WINDOW, at, at + count * code_size(model)), biases, &blocks);
        search->open |= blocks << skipped;
        if (mask) return mask;
    }
    return 0;
}

/* Opens the blocks worth scanning among the next few, which it first moves the position to. Returns where they end. */
INLINE uint32_t open_blocks(n2b_search *search, uint32_t end) {
    uint32_t group = search->position / BLOCK, worthy = 0xFFFFFFFFu;
    if (search->phase != NEAR_BLOCKS && section_size(search->model, BLOCK_REACHES)) {
        search->open = low_bits((end - 1) / BLOCK - group + 1);
        worthy = next_hits(search, BLOCK_CODES, group);
        if (!worthy) return smaller(end, (group + 32) * BLOCK);
        group += lowest_bit(search->open);
        if (search->position < group * BLOCK) search->position = group * BLOCK;
    }
    search->open = worthy >> search->position % BLOCK & low_bits(end - search->position);
    return smaller(end, (group + 1) * BLOCK);
}

/* In a bipartite model: passes the blocks that lie wholly on the query's side, and stops `end` before the next such. */
NOINLINE uint32_t skip_own_side(n2b_search *search, uint32_t end) {
    uint32_t run_end, own = right_in_block(search->model, search->position, &run_end) ^ (search->side - 1u);
    end = smaller(end, run_end);
    return ~own ? end : (search->position = end);
}

/* Where a phase ends: at a block, or for CANDIDATES at a place in their list. */
NOINLINE uint32_t phase_end(const n2b_search *search, uint32_t phase) {
    uint32_t home = search->node / BLOCK, nodes = search->model->nodes;
    if (search->newcomer) home = search->newcomer->neighbour_count ? search->newcomer->neighbours[0] / BLOCK : 0;
    if (phase == NEAR_BLOCKS) return smaller(home + NEAR, nodes / BLOCK);
    if (phase == EARLIER_BLOCKS) return home;
    if (phase == CANDIDATES) return search->filter->candidate_count;
    return (phase == LAST_NODES ? nodes + BLOCK - 1 : nodes) / BLOCK;
}

NOINLINE void next_phase(n2b_search *search) {
    const n2b_filter *filter = search->filter;
    uint32_t phase = search->phase + 1u;
    if (phase == NEAR_BLOCKS && filter) {
        if (!N2B_SMALL)
            search->ascending = (uint8_t)(BLOCKED_ASCEND * ascends(filter->blocked, filter->blocked_count) +
                                          CANDIDATES_ASCEND * (filter->candidates &&
                                                               ascends(filter->candidates, filter->candidate_count)));
        if (filter->candidates) phase = CANDIDATES;
    } else if (phase > LAST_NODES) phase = FINISHED;
    search->phase = (uint8_t)phase;
    if (phase == NEAR_BLOCKS) search->position = phase_end(search, EARLIER_BLOCKS);
    else if (phase == LATER_BLOCKS) search->position = phase_end(search, NEAR_BLOCKS);
    else if (phase != LAST_NODES) search->position = 0;
}

/* Takes the position to `end`, within one phase. */
INLINE void sweep(n2b_search *search, uint32_t end) {
    while (search->position < end) {
        uint32_t next = search->position + 1, block = search->position, mask = 0;
        if (search->phase == CANDIDATES) {
            uint32_t node = search->filter->candidates[search->position];
            if (node >= search->model->nodes) {
                search->phase = FAILED;
                return;
            }
            block = node / BLOCK;
            mask = (uint32_t)1 << node % BLOCK;
        } else if (search->phase == LAST_NODES) /* too few for a kernel */
            mask = low_bits(search->model->nodes % BLOCK);
        else next = open_blocks(search, end);
        for (;;) {
            if (mask) score_nodes(search, block * BLOCK, mask & eligible(search, block));
            mask = next_hits(search, CODES, search->position);
            if (!mask) break;
            block = search->position + lowest_bit(search->open);
            search->open &= search->open - 1;
        }
        search->position = next;
    }
}

PUBLIC n2b_status n2b_search_step(n2b_search *search, uint32_t nodes) {
    uint32_t budget = nodes + !nodes;
    n2b_status status;
    if (search->phase >= FINISHED) return search->phase == FINISHED ? N2B_OK : N2B_BAD_ARGUMENT;
    if (search->phase == STARTING) next_phase(search);
    if (search->phase != CANDIDATES) budget = (budget - 1) / BLOCK + 1;
    /* Fetched anew, since other calls may have used the buffer between steps. */
    search->probe.code =
        search->newcomer ? (const uint8_t *)search->newcomer->code : code_of(search->model, QUERY_WINDOW, search->node);
    while (search->phase < FINISHED) {
        uint32_t end = phase_end(search, search->phase);
        if (search->position >= end) {
            next_phase(search);
            continue;
        }
        if (!budget) break;
        end = search->position + smaller(end - search->position, budget);
        if (search->model->parts & N2B_IS_BIPARTITE && search->phase != CANDIDATES) end = skip_own_side(search, end);
        budget -= end - search->position;
        sweep(search, end);
    }
    status = search->phase == FAILED ? N2B_BAD_INDEX : search->phase == FINISHED ? N2B_OK : N2B_MORE;
    status = outcome(search->model, status);
    if (status > N2B_MORE) search->phase = FAILED;
    if (status == N2B_OK) {
        int32_t differing = search->probe.weight ? 0 : (int32_t)search->model->bits / 2;
        search->found = sort_hits(search->hits, search->k, link_score(search->model, differing, search->bias));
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
