/* ---- Counting the paths from one node to many, in the caller's memory ----
 * A table holds, for each node x, the weight of the two-step paths from the near end to x. A far end's three-step paths
 * are then the sum of the table over its own links. The table covers a window of indices, which slides up while every
 * list keeps its place. Less memory makes the window narrower and takes the lists a few at a time. */

typedef struct {
    n2b_links links;
    paths sums;
} far_end;

typedef struct {
    n2b_links links;
    uint32_t own; /* the near end's link to this node */
} middle_node;

/* The words of a table entry. ROOT is shifted up by 2, over the directions of the near end's own link to the node. */
enum { ROOT_WORD, INVERSE_WORD, ALONG_WORD };
enum { LEAST_PATH_MEMORY = 512 };

typedef struct {
    const n2b_model *model;
    uint32_t *table;
    uint32_t start, end; /* the window */
    uint32_t out;        /* as for add_shared */
} path_table;

INLINE void skip_to_window(const path_table *window, n2b_links *links, uint32_t *taken) {
    while (neighbour(links->link) < window->start) take_links(links, window->model, window->start, taken);
}

/* Adds the paths through one middle node to the table. */
INLINE void spread(const path_table *window, middle_node *middle, uint32_t directed) {
    const n2b_model *model = window->model;
    const uint8_t *levels = model->in_place ? model->bytes + model->section[DEGREES] : NULL;
    const uint32_t start = window->start, in_place = levels ? model->stored_nodes : 0, hub_level = model->hub_level;
    const uint32_t words = 2 + directed, inward = middle->own & window->out ? reversed(window->out) : 0;
    const uint32_t root = weight_of(model, neighbour(middle->own))->root,
                   inverse = weight_of(model, neighbour(middle->own))->inverse;
    uint32_t taken[TAKEN], *RESTRICT table = window->table, count, place;
    skip_to_window(window, &middle->links, taken);
    while (neighbour(middle->links.link) < window->end)
        for (count = take_links(&middle->links, model, window->end, taken), place = 0; place < count; place++) {
            uint32_t node = neighbour(taken[place]), *entry = table + (size_t)(node - start) * words;
            const path_weight *second =
                weight_at(LIKELY(node < in_place) ? levels[node] : level_of(model, node), hub_level);
            uint32_t product = 4 * root * second->root;
            KEEP_IN_REGISTER(product); /* or the two sums are made in a vector, which is slower */
            entry[ROOT_WORD] += product;
            entry[INVERSE_WORD] += inverse * second->inverse;
            if (directed) entry[ALONG_WORD] += taken[place] & inward ? root * second->root : 0;
        }
}

/* Adds the table's entries over one far end's links to its sums. */
INLINE void gather(const path_table *window, far_end *far, uint32_t directed) {
    const uint32_t start = window->start, words = 2 + directed, inward = reversed(window->out), *table = window->table;
    uint32_t taken[TAKEN], root = 0, inverse = 0, along = 0, count, place;
    skip_to_window(window, &far->links, taken);
    while (neighbour(far->links.link) < window->end)
        for (count = take_links(&far->links, window->model, window->end, taken), place = 0; place < count; place++) {
            const uint32_t link = taken[place], *entry = table + (size_t)(neighbour(link) - start) * words;
            root += entry[ROOT_WORD] >> 2;
            inverse += entry[INVERSE_WORD];
            if (directed) along += entry[ALONG_WORD] & (0u - ((link & inward) != 0));
            if (LIKELY(!(entry[ROOT_WORD] & LINKS_BOTH))) continue;
            add_shared(&far->sums, weight_of(window->model, neighbour(link)), entry[ROOT_WORD], link, window->out);
        }
    far->sums.root += root;
    far->sums.inverse += inverse;
    far->sums.along += along;
}

/* The lowest index, from the window's end on, at which the middle nodes and the far ends may meet. */
INLINE uint32_t next_meeting(const path_table *window, const middle_node *middles, uint32_t middle_count,
                             const far_end *fars, uint32_t far_count) {
    uint32_t near = NO_LINK, far = NO_LINK;
    for (; middle_count--; middles++)
        near = smaller(smaller(near, middles->links.link),
                       neighbour(middles->own) >= window->end ? middles->own : NO_LINK);
    for (; far_count--; fars++) far = smaller(far, fars->links.link);
    return neighbour(larger(near, far));
}

NOINLINE void slide_table(path_table *window, uint32_t size, middle_node *middles, uint32_t middle_count, far_end *fars,
                          uint32_t far_count) {
    const uint32_t directed = is_directed(window->model), nodes = window->model->nodes;
    uint32_t place;
    for (window->end = 0; (window->start = next_meeting(window, middles, middle_count, fars, far_count)) < nodes;) {
        uint32_t *word = window->table, *past;
        window->end = smaller(window->start + size, nodes);
        for (past = word + (window->end - window->start) * (2 + directed); word != past; word++) *word = 0;
        for (place = 0; place < middle_count; place++) {
            uint32_t node = neighbour(middles[place].own);
            if (node >= window->start && node < window->end)
                window->table[(node - window->start) * (2 + directed) + ROOT_WORD] |= middles[place].own & LINKS_BOTH;
            if (neighbour(middles[place].links.link) >= window->end) continue;
            if (N2B_SMALL || directed) spread(window, &middles[place], directed);
            else spread(window, &middles[place], 0); /* where there is room, a constant gets a loop of its own */
        }
        for (place = 0; place < far_count; place++) {
            if (neighbour(fars[place].links.link) >= window->end) continue;
            if (N2B_SMALL || directed) gather(window, &fars[place], directed);
            else gather(window, &fars[place], 0);
        }
    }
}

/* Counts the paths from `near` to the first of `count` far ends, given as links: as many as suit the memory, which has
 * at least LEAST_PATH_MEMORY bytes. Returns how many, and leaves a far_end for each at the start of the memory. */
NOINLINE uint32_t table_paths(const n2b_model *model, const n2b_source *near, const uint32_t *ends, uint32_t count,
                              uint32_t out, void *memory, uint32_t size) {
    enum { WINDOW_PER_LINK = 4, LEAST_WINDOW = 32 }; /* a wider window costs more to clear than its few links save */
    far_end *fars = (far_end *)memory;
    middle_node *middles;
    path_table window;
    n2b_links links;
    uint32_t place, owned = 0, most_middles = own_begin(&links, model, near), middle_count, entries;
    count = smaller(count, size / 2 / sizeof *fars);
    size -= count * (uint32_t)sizeof *fars;
    most_middles =
        larger(smaller(most_middles, size / 2 / 64), 1); /* 64 for sizeof *middles: a shift, not a division */
    middles = (middle_node *)(void *)(fars + count);
    size -= most_middles * (uint32_t)sizeof *middles;
    entries = is_directed(model) ? size / 16 + size / 64 : size / 8; /* just under size / 12, with no division */
    window.model = model;
    window.table = (uint32_t *)(void *)(middles + most_middles);
    window.out = out;
    for (place = 0; place < count; place++) {
        clear_paths(&fars[place].sums);
        prefetch_node(model, neighbour(ends[place]));
    }
    do {
        uint32_t work = 0, own;
        for (middle_count = 0; middle_count < most_middles; middle_count++, owned++) {
            if ((own = middles[middle_count].own = own_next(&links, model, near, owned)) == NO_LINK) break;
            prefetch_node(model, neighbour(own));
        }
        if (!middle_count && owned) break;
        for (place = 0; place < count; place++) prefetch_list(model, neighbour(ends[place]));
        for (place = 0; place < middle_count; place++) prefetch_list(model, neighbour(middles[place].own));
        for (place = 0; place < middle_count; place++) {
            own = neighbour(middles[place].own);
            work += links_begin(&middles[place].links, model, weight_of(model, own)->root ? own : N2B_NO_NODE, NO_LINK);
        }
        for (place = 0; place < count; place++)
            work += fars[place].sums.degree =
                links_begin(&fars[place].links, model, neighbour(ends[place]), model->most_links);
        slide_table(&window, smaller(entries, LEAST_WINDOW + WINDOW_PER_LINK * smaller(work, entries)), middles,
                    middle_count, fars, count);
    } while (middle_count == most_middles);
    return count;
}

/* Memory that calls without any of the caller's take from the stack. */
enum { STACK_MEMORY = N2B_SMALL ? 0 : 32768 };

/* The paths of one pair, counted from the end with fewer links. Sets `degree` to the target's. */
INLINE void paths_between(const n2b_model *model, const n2b_source *source, uint32_t target, paths *sums) {
    const int turned = !source->newcomer && level_of(model, target) < level_of(model, source->node);
    const n2b_source other = source_of(target, NULL), *near = turned ? &other : source;
    const uint32_t far = turned ? source->node : target, out = turned ? LINKS_IN : LINKS_OUT;
#if N2B_SMALL
    walk_paths(model, near, far, out, sums);
#else
    far_end memory[STACK_MEMORY / sizeof(far_end)];
    uint32_t end = far << 2;
    table_paths(model, near, &end, 1, out, memory, sizeof memory);
    *sums = memory->sums;
#endif
    if (turned) sums->degree = degree_of(model, &other);
}
