/* ---- Reading a node's links in ascending order, with what a journal has taught ----
 * A link is its neighbour << 2, plus its directions. A stored list is in chunks: a 2-bit tag for each link, then each
 * link's directions if the model has them, then each gap in the width that its tag picks. The first chunk is the short
 * one. In an n2b_links, `link` is the current link; `stored` and `lesson` are the first of each kind not yet passed. */

#define NO_LINK 0xFFFFFFFFu
enum { LINKS_OUT = 1, LINKS_IN = 2, LINKS_BOTH = 3 };
enum { WIDTH_CLASSES = 16, FIRST_IS_RELATIVE = 128, INDEX_ENTRY = 4 + RECORD_GROUP };

INLINE uint32_t neighbour(uint32_t link) { return link >> 2; }

INLINE uint32_t chunk_links(uint32_t left) { return (left - 1) % CHUNK + 1; }

INLINE uint32_t width_class(uint32_t degree) { return smaller(highest_bit(degree | 1), WIDTH_CLASSES - 1); }

/* An entry of the index is an offset, the lengths of all but the last of its lists, and the log of the lengths' unit.
 */
INLINE uint32_t list_start(const n2b_model *model, uint32_t node) {
    uint32_t entry = model->section[LINK_INDEX] + node / RECORD_GROUP * INDEX_ENTRY, before = node % RECORD_GROUP;
    uint32_t word, lengths = 0, sums = 0;
    for (word = 0; word < 4; word++) { /* adds two lengths at a time, with no branch to mispredict */
        uint32_t counted = smaller(larger(before, 4 * word) - 4 * word, 4), kept;
        lengths = word_at(model, entry + 4 + 4 * word);
        kept = lengths & ~(0xFFFFFFFFu << 4 * counted << 4 * counted);
        sums += (kept & 0x00FF00FFu) + (kept >> 8 & 0x00FF00FFu);
    }
    return model->section[LINKS] + word_at(model, entry) + (((sums & 0xFFFF) + (sums >> 16)) << (lengths >> 24 & 31));
}

/* A large model is mostly out of the cache, so asking early lets many waits overlap: first the node, then its list. */
INLINE int is_worth_prefetching(const n2b_model *model, uint32_t node) {
    enum { CACHED_SIZE = 1 << 20 };
    return !N2B_SMALL && model->in_place > CACHED_SIZE && node < model->stored_nodes;
}

INLINE void prefetch_node(const n2b_model *model, uint32_t node) {
    if (!is_worth_prefetching(model, node)) return;
    PREFETCH(model->bytes + model->section[DEGREES] + node);
    PREFETCH(model->bytes + smaller(model->section[LINK_INDEX] + node / RECORD_GROUP * INDEX_ENTRY, model->size));
}

INLINE void prefetch_list(const n2b_model *model, uint32_t node) {
    if (is_worth_prefetching(model, node)) PREFETCH(model->bytes + smaller(list_start(model, node), model->size));
}

/* The next 32 bits, of which `count` are then passed. */
INLINE uint32_t pass_bits(n2b_links *links, const n2b_model *model, uint32_t count) {
    uint32_t bits = bits_at(model, links->at, links->bit), end = links->bit + count;
    links->at += end / 32 * 4;
    links->bit = (uint8_t)(end % 32);
    return bits;
}

INLINE void begin_chunk(n2b_links *links, const n2b_model *model) {
    uint32_t size = 2 * chunk_links(links->left);
    links->tags = pass_bits(links, model, size);
    links->directions = is_directed(model) ? pass_bits(links, model, size) : 0xFFFFFFFFu;
}

INLINE uint32_t read_gap(n2b_links *links, const n2b_model *model) {
    uint32_t width = links->widths[links->tags & 3];
    return pass_bits(links, model, width) & (((uint32_t)1 << width) - 1);
}

/* A damaged list ends where it leaves the model. */
INLINE void arrive_at(n2b_links *links, const n2b_model *model, uint32_t node) {
    links->stored = node << 2 | (links->directions & 3);
    links->tags >>= 2;
    links->directions >>= 2;
    links->left--;
    if (node >= model->stored_nodes) links->stored = NO_LINK, links->left = 0;
    if (links->left % CHUNK == 0 && links->left) begin_chunk(links, model);
}

INLINE void next_stored(n2b_links *links, const n2b_model *model) {
    if (links->left) arrive_at(links, model, neighbour(links->stored) + 1 + read_gap(links, model));
    else links->stored = NO_LINK;
}

/* Returns the stored degree. Whole chunks are left off the end until at most `most` links remain. */
INLINE uint32_t begin_stored(n2b_links *links, const n2b_model *model, uint32_t node, uint32_t most) {
    uint32_t level = node < model->stored_nodes && model->parts & N2B_HAS_LINKS ? level_of(model, node) : 0;
    uint32_t start, degree, widths, first;
    links->link = links->stored = NO_LINK;
    links->left = links->lesson = links->overrides = 0;
    if (!level) return 0;
    start = list_start(model, node);
    links->at = start / 4 * 4;
    links->bit = (uint8_t)(start % 4 * 8);
    degree = least_degree(level) + (pass_bits(links, model, dropped_bits(level)) & low_bits(dropped_bits(level)));
    links->left = degree > most ? most - CHUNK + chunk_links(degree) : degree;
    widths = word_at(model, model->section[LINK_WIDTHS] + 4 * width_class(degree));
    for (first = 0; first < 4; first++) links->widths[first] = (uint8_t)(widths >> 8 * first & 31);
    begin_chunk(links, model);
    first = read_gap(links, model);
    arrive_at(links, model, widths & FIRST_IS_RELATIVE ? node + (first >> 1 ^ (0u - (first & 1))) : first);
    links->link = links->stored;
    return degree;
}

/* Makes the lower of the stored link and the lesson current, passing links that a lesson removes. */
static void settle(n2b_links *links, const n2b_model *model) {
    while (links->lesson) {
        const lesson *taught = lesson_at(model, links->lesson);
        if (neighbour(taught->link) > neighbour(links->stored)) break;
        if (taught->link & LINKS_BOTH) {
            links->link = taught->link;
            return;
        }
        if (neighbour(taught->link) == neighbour(links->stored)) next_stored(links, model);
        links->lesson = taught->next;
    }
    links->link = links->stored;
}

/* Returns the degree. N2B_NO_NODE gives an empty list. */
static uint32_t links_begin(n2b_links *links, const n2b_model *model, uint32_t node, uint32_t most) {
    uint32_t degree = begin_stored(links, model, node, most);
    const topic *taught = node < model->nodes ? topic_of(model->journal, node) : NULL;
    if (!taught) return degree;
    links->lesson = taught->first;
    links->overrides = (uint8_t)taught->overrides;
    settle(links, model);
    return degree + (uint32_t)taught->gain;
}

INLINE void links_next(n2b_links *links, const n2b_model *model) {
    if (neighbour(links->stored) == neighbour(links->link)) next_stored(links, model);
    if (LIKELY(!links->lesson)) {
        links->link = links->stored;
        return;
    }
    if (lesson_at(model, links->lesson)->link == links->link) links->lesson = lesson_at(model, links->lesson)->next;
    settle(links, model);
}

INLINE uint32_t reversed(uint32_t directions) { return directions >> 1 | (directions & 1) << 1; }

/* The directions in which `source` is linked to `target`, from the shorter of their lists. */
NOINLINE uint32_t directions_between(const n2b_model *model, uint32_t source, uint32_t target) {
    int turned = level_of(model, target) < level_of(model, source);
    uint32_t sought = turned ? source : target;
    n2b_links links;
    links_begin(&links, model, turned ? target : source, NO_LINK);
    while (neighbour(links.link) < sought) links_next(&links, model);
    if (neighbour(links.link) != sought) return 0;
    return turned ? reversed(links.link & LINKS_BOTH) : links.link & LINKS_BOTH;
}

/* ---- A source's own links, as far as paths may use them. A newcomer's come in any order. ---- */

INLINE uint32_t own_begin(n2b_links *links, const n2b_model *model, const n2b_source *source) {
    uint32_t degree = links_begin(links, model, source->node, model->most_links);
    return source->newcomer ? source->newcomer->neighbour_count : degree;
}

/* Takes the link at `place`, which counts up from 0. NO_LINK after the last. */
static uint32_t own_next(n2b_links *links, const n2b_model *model, const n2b_source *source, uint32_t place) {
    const n2b_newcomer *newcomer = source->newcomer;
    uint32_t link = links->link;
    if (newcomer && place < smaller(newcomer->neighbour_count, model->most_links))
        return newcomer->neighbours[place] << 2 | (is_directed(model) ? LINKS_OUT : LINKS_BOTH);
    if (link != NO_LINK) links_next(links, model);
    return link;
}
