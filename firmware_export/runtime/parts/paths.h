/* ---- Counting the paths between two nodes ----
 * A path counts for less the more links its inner nodes have. Sums are in integers that wrap, so their order never
 * matters: this file's way, which needs no memory, and path_table.h's give the same. Two rules bound the work. An end
 * uses at most model->most_links of its stored links, and a node with that many weighs nothing inside a path. */

typedef struct {
    uint16_t root, inverse; /* 512 / sqrt(degree) and 4096 / degree */
} path_weight;

/* By level, for the middle of the degrees that share it. The last is for hubs. */
static const path_weight path_weights[] = {
    {512, 4096}, {512, 4096}, {362, 2048}, {296, 1365}, {256, 1024}, {229, 819}, {209, 683}, {194, 585}, {181, 512},
    {171, 455},  {162, 410},  {154, 372},  {148, 341},  {142, 315},  {137, 293}, {132, 273}, {126, 248}, {119, 221},
    {113, 200},  {108, 182},  {103, 167},  {99, 155},   {96, 144},   {93, 134},  {88, 122},  {84, 109},  {79, 99},
    {76, 90},    {73, 83},    {70, 77},    {68, 71},    {65, 67},    {62, 61},   {59, 54},   {56, 49},   {54, 45},
    {51, 41},    {49, 38},    {48, 35},    {46, 33},    {44, 30},    {42, 27},   {40, 24},   {38, 22},   {36, 21},
    {35, 19},    {34, 18},    {33, 17},    {31, 15},    {29, 13},    {28, 12},   {27, 11},   {26, 10},   {25, 9},
    {24, 9},     {23, 8},     {22, 8},     {21, 7},     {20, 6},     {19, 6},    {18, 5},    {17, 5},    {17, 4},
    {16, 4},     {16, 4},     {15, 3},     {14, 3},     {13, 3},     {13, 3},    {12, 2},    {12, 2},    {11, 2},
    {11, 2},     {10, 2},     {10, 2},     {9, 1},      {9, 1},      {9, 1},     {8, 1},     {8, 1},     {0, 0}};
enum { WEIGHED_LEVELS = sizeof path_weights / sizeof *path_weights - 1 };

typedef struct {
    uint32_t shared;         /* neighbours of both ends */
    uint32_t two;            /* the sum of their inverse weights */
    uint32_t root, inverse;  /* over paths u - w - x - v, the products of each weight of w and x */
    uint32_t forward, along; /* `two` over u -> w -> v alone, and `root` over u -> w <- x -> v alone */
    uint32_t degree;         /* of the far end */
} paths;

INLINE const path_weight *weight_at(uint32_t level, uint32_t hub_level) {
    return &path_weights[level < hub_level ? level : (uint32_t)WEIGHED_LEVELS];
}

INLINE const path_weight *weight_of(const n2b_model *model, uint32_t node) {
    return weight_at(level_of(model, node), model->hub_level);
}

INLINE void clear_paths(paths *sums) {
    sums->shared = sums->two = sums->root = sums->inverse = sums->forward = sums->along = 0;
}

/* A neighbour that the near end reaches by `own` and the far end by `last`. `out` is LINKS_OUT if the near end is the
 * source of the pair, and LINKS_IN if it is the target. */
INLINE void add_shared(paths *sums, const path_weight *weight, uint32_t own, uint32_t last, uint32_t out) {
    sums->shared++;
    sums->two += weight->inverse;
    sums->forward += own & out && last & reversed(out) ? weight->inverse : 0u;
}

/* Adds the paths that start with the link `own` and end at `far`, by merging two lists. */
NOINLINE void merge_paths(const n2b_model *model, uint32_t own, uint32_t far, uint32_t out, paths *sums) {
    const path_weight *first = weight_of(model, neighbour(own));
    n2b_links middle, last;
    links_begin(&middle, model, first->root ? neighbour(own) : N2B_NO_NODE, NO_LINK);
    sums->degree = links_begin(&last, model, far, model->most_links);
    for (; last.link != NO_LINK; links_next(&last, model)) {
        if (neighbour(last.link) == neighbour(own)) add_shared(sums, first, own, last.link, out);
        while (neighbour(middle.link) < neighbour(last.link)) links_next(&middle, model);
        if (neighbour(middle.link) == neighbour(last.link)) {
            const path_weight *second = weight_of(model, neighbour(last.link));
            sums->root += (uint32_t)first->root * second->root;
            sums->inverse += (uint32_t)first->inverse * second->inverse;
            if (own & out && middle.link & last.link & reversed(out))
                sums->along += (uint32_t)first->root * second->root;
        } else if (middle.link == NO_LINK && neighbour(last.link) >= neighbour(own)) break;
    }
}

NOINLINE uint32_t degree_of(const n2b_model *model, const n2b_source *source) {
    n2b_links links;
    return own_begin(&links, model, source);
}

#if N2B_SMALL
/* All the paths between two nodes, with no memory. */
INLINE void walk_paths(const n2b_model *model, const n2b_source *near, uint32_t far, uint32_t out, paths *sums) {
    n2b_links links;
    uint32_t place, own;
    clear_paths(sums);
    sums->degree = links_begin(&links, model, far, CHUNK);
    own_begin(&links, model, near);
    for (place = 0; (own = own_next(&links, model, near, place)) != NO_LINK; place++)
        merge_paths(model, own, far, out, sums);
}
#endif
