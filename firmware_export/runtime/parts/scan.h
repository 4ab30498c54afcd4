/* ---- The exact best by the codes ----
 * Nodes are ranked by their key, the part of the codes' score that depends on the target.
 *
 * A block's stored code c and reach r satisfy r * REACH_WEIGHT >= weight * distance(c, x) + bias_weight * bias[x] for
 * each member x. By the triangle inequality no member's key exceeds r * REACH_WEIGHT - weight * distance(query, c).
 * That has the form of a key, so the kernel that scans nodes also finds the blocks worth scanning. */

enum { NEAR = 3 }; /* blocks, from the source's own */

INLINE int32_t bias_weight_of(const n2b_search *search) {
    return search->goal == ALIKE ? 0 : search->model->bias_weight;
}

INLINE int32_t key_of(const n2b_search *search, uint32_t node) {
    const n2b_model *model = search->model;
    uint32_t at = model->section[BIASES] + node;
    int32_t bias =
        LIKELY(node < model->stored_nodes) ? *view(model, BIAS_WINDOW, at, at + 1) : *learned_bias(model, node);
    return bias_weight_of(search) * bias -
           search->probe.weight * distance(model, search->probe.code, code_of(model, CODE_WINDOW, node));
}

/* A bit for each node of a block that the source's links rule out. Ascending blocks cost one pass over them in all. */
INLINE uint32_t linked_in_block(n2b_search *search, uint32_t block) {
    /* A link head takes nodes that link to the source from a list of their own. */
    const uint32_t directions = search->goal == BY_LINKS ? LINKS_BOTH : LINKS_OUT;
    n2b_links *links = &search->links;
    uint32_t mask = 0;
    if (search->goal == ALIKE || search->model->parts & N2B_IS_ONE_SIDE) return 0;
    if (block <= search->links_block) links_begin(links, search->model, search->source.node, NO_LINK);
    search->links_block = block;
    for (; neighbour(links->link) / BLOCK <= block; links_next(links, search->model))
        mask |= (uint32_t)(neighbour(links->link) / BLOCK == block && links->link & directions)
                << neighbour(links->link) % BLOCK;
    return mask;
}

/* As right_in_block, for the side that the search returns. */
INLINE uint32_t on_target_side(const n2b_search *search, uint32_t block, uint32_t *run_end) {
    uint32_t right = right_in_block(search->model, block, run_end);
    return search->target_side == N2B_RIGHT ? right : ~right;
}

/* Offers those of a block's stored nodes that `mask` selects and that qualify. */
NOINLINE void offer_block(n2b_search *search, uint32_t block, uint32_t mask) {
    const n2b_model *model = search->model;
    mask &= ~(linked_in_block(search, block) | removed_in_block(model, block));
    if (model->parts & N2B_IS_BIPARTITE) mask &= on_target_side(search, block, NULL);
    for (; mask; mask &= mask - 1) {
        uint32_t node = block * BLOCK + lowest_bit(mask);
        offer(search, key_of(search, node), node);
    }
}

NOINLINE void offer_node(n2b_search *search, uint32_t node) {
    const n2b_model *model = search->model;
    if (node < model->stored_nodes) offer_block(search, node / BLOCK, (uint32_t)1 << node % BLOCK);
    else if (!is_blank(model, node) && side_of(model, node) == search->target_side &&
             !(linked_in_block(search, node / BLOCK) >> node % BLOCK & 1))
        offer(search, key_of(search, node), node);
}

/* Runs the kernel over the CODES or the BLOCK_CODES of the `open` blocks, whose bit 0 stands for block `first`. Returns
 * the first mask with a hit, leaving its block as the lowest still open; otherwise 0, with none open. */
INLINE uint32_t next_hits(n2b_search *search, unsigned section, uint32_t first, uint32_t *open) {
    const n2b_model *model = search->model;
    search->probe.bias_weight = (uint8_t)(section == CODES ? bias_weight_of(search) : (int32_t)REACH_WEIGHT);
    /* A tie with the bar wins only from a lower index. */
    search->probe.floor = search->bar.score + (search->block * BLOCK > search->bar.node);
    while (*open) {
        uint32_t skipped = lowest_bit(*open), blocks = *open >> skipped, count = 0, mask;
        uint32_t node = (first + skipped) * BLOCK, at = model->section[section + 1] + node;
        const uint8_t *biases;
        if (model->reader) { /* one run, of what the buffer holds already or else has room for */
            const window *held = &model->reader->windows[BIAS_WINDOW];
            uint32_t room = at + BLOCK <= held->end && at >= held->start ? held->end - at : model->reader->nodes;
            for (; blocks & 1 && count < room; blocks >>= 1) count += BLOCK;
            blocks = low_bits(count / BLOCK);
        }
        *open ^= blocks << skipped;
        biases = view(model, BIAS_WINDOW, at, at + count);
        at = model->section[section] + node * code_size(model);
        mask =
            scan(model, &search->probe, view(model, CODE_WINDOW, at, at + count * code_size(model)), biases, &blocks);
        *open |= blocks << skipped;
        if (mask) return mask;
    }
    return 0;
}

/* Opens the blocks worth scanning among the next few, which it first moves the search to. Returns where they end. */
INLINE uint32_t open_blocks(n2b_search *search, uint32_t end, uint32_t *open) {
    uint32_t group = search->block / BLOCK, worthy = 0xFFFFFFFFu;
    if (search->phase != NEAR_BLOCKS && section_size(search->model, BLOCK_REACHES)) {
        *open = low_bits(smaller((end - 1) / BLOCK - group + 1, 32));
        worthy = next_hits(search, BLOCK_CODES, group, open);
        if (!worthy) return smaller(end, (group + 32) * BLOCK);
        group += lowest_bit(*open);
        search->block = larger(search->block, group * BLOCK);
    }
    *open = worthy >> search->block % BLOCK & low_bits(smaller(end - search->block, 32));
    return smaller(end, (group + 1) * BLOCK);
}

/* In a bipartite model: passes the blocks that lie wholly on the wrong side, and stops `end` before the next such. */
NOINLINE uint32_t skip_wrong_side(n2b_search *search, uint32_t end) {
    uint32_t run_end, wanted = on_target_side(search, search->block, &run_end);
    end = smaller(end, run_end);
    return wanted ? end : (search->block = end);
}

/* Takes the search through whole blocks up to `end`. */
INLINE void scan_blocks(n2b_search *search, uint32_t end) {
    while (search->block < end) {
        uint32_t open, next = open_blocks(search, end, &open), mask;
        for (; (mask = next_hits(search, CODES, search->block, &open)) != 0; open &= open - 1)
            offer_block(search, search->block + lowest_bit(open), mask);
        search->block = next;
    }
}

/* One block of a journal's nodes, which are counted from the first of them. */
NOINLINE void scan_learned_block(n2b_search *search) {
    const n2b_model *model = search->model;
    uint32_t first = model->stored_nodes + search->block++ * BLOCK, open = 1, mask;
    search->probe.bias_weight = (uint8_t)bias_weight_of(search);
    search->probe.floor = search->bar.score;
    mask = scan(model, &search->probe, learned_code(model, first), learned_bias(model, first), &open);
    for (mask &= low_bits(smaller(model->nodes - first, BLOCK)); mask; mask &= mask - 1)
        offer_node(search, first + lowest_bit(mask));
}

/* The source's block, or for a node without one its first neighbour's. */
static uint32_t home_block(const n2b_search *search) {
    const n2b_newcomer *newcomer = search->source.newcomer;
    uint32_t node = !newcomer ? search->source.node : newcomer->neighbour_count ? newcomer->neighbours[0] : 0;
    return smaller(node, search->model->stored_nodes) / BLOCK;
}

INLINE void enter_blocks(n2b_search *search, uint32_t phase, uint32_t block) {
    search->phase = (uint8_t)phase;
    search->block = block;
}

static void begin_scan(n2b_search *search) {
    search->links_block = N2B_NO_NODE;
    search->candidate = 0;
    enter_blocks(search, search->filter && search->filter->candidates ? CANDIDATES : NEAR_BLOCKS, home_block(search));
}

enum { SCAN_PAUSED, SCAN_DONE, SCAN_FAILED };

INLINE int scan_candidates(n2b_search *search, uint32_t *nodes) {
    for (; search->candidate < search->filter->candidate_count; search->candidate++, --*nodes) {
        uint32_t node = search->filter->candidates[search->candidate];
        if (!*nodes) return SCAN_PAUSED;
        if (node >= search->model->nodes) return SCAN_FAILED;
        offer_node(search, node);
    }
    return SCAN_DONE;
}

/* Goes on with the scan, and takes the nodes that it passes from `*nodes`, a multiple of 32. */
NOINLINE int continue_scan(n2b_search *search, uint32_t *nodes) {
    const n2b_model *model = search->model;
    const uint32_t whole = model->stored_nodes / BLOCK, home = home_block(search),
                   near_end = smaller(home + NEAR, whole);
    if (search->phase == CANDIDATES) return scan_candidates(search, nodes);
    for (;;) {
        uint32_t start = search->block, end = search->phase == NEAR_BLOCKS      ? near_end
                                              : search->phase == EARLIER_BLOCKS ? home
                                                                                : whole;
        if (search->phase == LAST_NODES) end = (model->stored_nodes + BLOCK - 1) / BLOCK;
        if (search->phase == LEARNED_NODES) end = (model->nodes - model->stored_nodes + BLOCK - 1) / BLOCK;
        if (start >= end) {
            if (search->phase == NEAR_BLOCKS) enter_blocks(search, EARLIER_BLOCKS, 0);
            else if (search->phase == EARLIER_BLOCKS) enter_blocks(search, LATER_BLOCKS, near_end);
            else if (search->phase == LATER_BLOCKS) enter_blocks(search, LAST_NODES, whole);
            else if (search->phase == LAST_NODES) enter_blocks(search, LEARNED_NODES, 0);
            else return SCAN_DONE;
            continue;
        }
        if (*nodes < BLOCK) return SCAN_PAUSED;
        if (search->phase == LEARNED_NODES) scan_learned_block(search);
        else if (search->phase == LAST_NODES)
            offer_block(search, search->block++, low_bits(model->stored_nodes % BLOCK));
        else {
            end = start + smaller(end - start, *nodes / BLOCK);
            if (model->parts & N2B_IS_BIPARTITE) end = skip_wrong_side(search, end);
            start = search->block;
            scan_blocks(search, end);
        }
        *nodes -= (search->block - start) * BLOCK;
    }
}
