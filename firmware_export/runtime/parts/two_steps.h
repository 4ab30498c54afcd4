/* ---- The best by two steps: nodes that share neighbours with the source, whatever their codes say ----
 * A node's key is the sum of the shared neighbours' inverse weights. Sums are kept in a hash table. If it is too small
 * for them all, each pass over the lists takes the nodes of one range of hashes. */

#define OWN_LINK_KEY INT32_MIN /* what a sum starts from for a node that the source is linked to already */

enum { FEW_SLOTS = 16 }; /* on the stack, for a search with little memory */

typedef struct {
    n2b_hit *slots;
    uint32_t mask, count;
    uint32_t first, last; /* the hashes of this pass */
} sum_table;

/* Returns 0 if the table is too full. */
INLINE int add_to_sum(sum_table *table, uint32_t node, int32_t amount) {
    uint32_t hash = node * PRIME_1, slot = hash >> 10;
    if (hash < table->first || hash > table->last) return 1;
    for (;; slot++) {
        n2b_hit *sum = &table->slots[slot & table->mask];
        if (sum->node == N2B_NO_NODE) {
            if (table->count++ >= table->mask - table->mask / 4) return 0;
            sum->node = node;
        }
        if (sum->node != node) continue;
        sum->score = amount == OWN_LINK_KEY ? amount : (int32_t)((uint32_t)sum->score + (uint32_t)amount);
        return 1;
    }
}

NOINLINE int add_neighbours(const n2b_model *model, sum_table *table, uint32_t middle) {
    const int32_t weight = weight_of(model, middle)->inverse;
    uint32_t taken[TAKEN], count;
    n2b_links links;
    for (links_begin(&links, model, middle, NO_LINK); links.link != NO_LINK;)
        for (count = take_links(&links, model, neighbour(NO_LINK), taken); count--;)
            if (!add_to_sum(table, neighbour(taken[count]), weight)) return 0;
    return 1;
}

/* One pass, through the source's neighbours below `level`. Returns 0 if the table was too small. */
INLINE int fill_sums(n2b_search *search, sum_table *table, uint32_t level) {
    const n2b_model *model = search->model;
    uint32_t place, own;
    for (place = 0; place <= table->mask; place++) set_hit(&table->slots[place], 0, N2B_NO_NODE);
    table->count = 0;
    own_begin(&search->links, model, &search->source);
    for (place = 0; (own = own_next(&search->links, model, &search->source, place)) != NO_LINK; place++) {
        if (!add_to_sum(table, neighbour(own), OWN_LINK_KEY)) return 0;
        if (level_of(model, neighbour(own)) < level && !add_neighbours(model, table, neighbour(own))) return 0;
    }
    return 1;
}

/* About the links that a pass reads: the source's own, and those of its neighbours below `level`. */
NOINLINE uint32_t links_below(n2b_search *search, uint32_t level) {
    uint32_t place, own, links = own_begin(&search->links, search->model, &search->source);
    for (place = 0; (own = own_next(&search->links, search->model, &search->source, place)) != NO_LINK; place++) {
        const uint32_t its_level = level_of(search->model, neighbour(own));
        const topic *taught =
            neighbour(own) < search->model->stored_nodes ? topic_of(search->model->journal, neighbour(own)) : NULL;
        if (its_level < level)
            links += least_degree(its_level) + (taught && taught->gain > 0 ? (uint32_t)taught->gain : 0);
    }
    return links;
}

/* By what is stored or by what a journal has made of it. */
INLINE int is_hub(const n2b_model *model, const n2b_source *source) {
    return degree_of(model, source) >= model->most_links ||
           (!source->newcomer && level_of(model, source->node) >= model->hub_level);
}

/* Neighbours with many links count for little, so they are left out, an octave at a time, until the links fit. */
NOINLINE void offer_two_steps(n2b_search *search) {
    const n2b_model *model = search->model;
    const uint32_t most = short_at(model, model->section[LINK_HEADS] + LINK_HEAD_NOMINEE_LINKS);
    uint32_t level = model->hub_level, links, span = 0xFFFFFFFFu, place;
    uint32_t slots = pool_room(search) - pool_size(search);
    n2b_hit few[FEW_SLOTS];
    sum_table table;
    if (is_hub(model, &search->source)) return; /* not all of its own links would be seen */
    while ((links = links_below(search, level)) > most) {
        if (level <= 8) return;
        level -= 8;
    }
    set_hit(&search->bar, 0, 0); /* above every empty slot and own link */
    table.slots = slots > FEW_SLOTS ? pool_of(search) + pool_size(search) : few;
    table.mask = low_bits(smaller(highest_bit(larger(slots, FEW_SLOTS)), highest_bit(links | 1) + 2));
    for (; links > table.mask; links /= 2) span /= 2;
    for (table.first = 0;;) {
        table.last = table.first + smaller(span, ~table.first);
        if (!fill_sums(search, &table, level)) {
            span /= 2;
            continue;
        }
        for (place = 0; place <= table.mask; place++)
            if (is_better(table.slots[place].score, table.slots[place].node, &search->bar))
                offer(search, table.slots[place].score, table.slots[place].node);
        if (table.last == 0xFFFFFFFFu) return;
        table.first = table.last + 1;
        if (table.count < table.mask / 4) span = 2 * span + 1;
    }
}
