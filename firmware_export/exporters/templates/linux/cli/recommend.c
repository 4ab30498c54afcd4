/* `n2b recommend`. SPDX-License-Identifier: MIT */
#include "cli.h"

typedef uint32_t (*Lookup)(const Model *model, const char *name, n2b_side side);

static Model model;
static n2b_filter filter;
static n2b_hit *hits;
static uint32_t k;
static const char *among;

static int ascending(const void *one, const void *other) {
    return (*(const uint32_t *)one > *(const uint32_t *)other) - (*(const uint32_t *)one < *(const uint32_t *)other);
}

/* The distinct nodes of a comma-separated list, ascending. Names are quoted as in CSV. */
static uint32_t *parse_nodes(const char *list, Lookup lookup, n2b_side side, uint32_t *count) {
    static Row row;
    uint32_t found = 0;
    if (!split_row(&row, list, ',')) fail("a quote is left open in '%s'", list);
    uint32_t *nodes = allocate(NULL, row.count, sizeof *nodes);
    for (size_t i = 0; i < row.count; i++)
        if (*row.fields[i]) nodes[found++] = lookup(&model, name_in_field(&model, row.fields[i], side), side);
    qsort(nodes, found, sizeof *nodes, ascending);
    *count = 0;
    for (uint32_t i = 0; i < found && nodes[i] != N2B_NO_NODE; i++)
        if (!*count || nodes[i] != nodes[*count - 1]) nodes[(*count)++] = nodes[i];
    return nodes;
}

static void check_candidates(n2b_side own_side) {
    uint32_t known;
    if (!among || !(model.runtime.parts & N2B_IS_BIPARTITE)) return;
    for (uint32_t i = 0; i < filter.candidate_count; i++)
        if (side_of_node(&model, filter.candidates[i]) != own_side) return;
    free(parse_nodes(among, look_up, own_side, &known));
    if (known)
        fail("the nodes to choose among are all on the asking node's own side (%s); name some of the other",
             own_side == N2B_LEFT ? "left" : "right");
}

static void finish_search(n2b_search *search, const char *source, n2b_side side) {
    char name[N2B_MAX_NAME + 1];
    check_candidates(side);
    if (filter.blocked || filter.candidates) search->filter = &filter;
    require(n2b_search_step(search, UINT32_MAX));
    for (uint32_t rank = 1; rank <= search->found; rank++) {
        print_name(source);
        print_number(rank);
        print_text(",");
        print_name(node_name(&model, hits[rank - 1].node, name));
        print_score(&model, hits[rank - 1].score);
        end_row();
    }
}

/* In a bipartite graph, the side across from the neighbours. */
static n2b_side newcomer_side(const uint32_t *neighbours, uint32_t count) {
    if (!(model.runtime.parts & N2B_IS_BIPARTITE) || !count) return model.side;
    n2b_side first = side_of_node(&model, neighbours[0]);
    for (uint32_t i = 1; i < count; i++)
        if (side_of_node(&model, neighbours[i]) != first)
            fail("a new node's neighbours must all lie on one side of a bipartite graph");
    return other_side(first);
}

static void recommend_for_newcomer(const char *list) {
    uint32_t code[N2B_MAX_BITS / 32], count, *neighbours = parse_nodes(list, find_node, other_side(model.side), &count);
    n2b_newcomer newcomer;
    n2b_search search;
    require(n2b_derive(&model.runtime, neighbours, count, newcomer_side(neighbours, count), code, &newcomer));
    require(n2b_search_begin_newcomer(&search, &model.runtime, &newcomer, hits, k));
    finish_search(&search, "(new)", newcomer_side(neighbours, count));
    free(neighbours);
}

void recommend_command(const Options *options) {
    if (!options->argument_count == !options->neighbours) fail("give a node or, for a new node, --neighbours A,B,C");
    open_model(&model, options);
    k = parse_k(options->k, 10, model.runtime.nodes);
    hits = allocate(NULL, k, sizeof *hits);
    /* A name that the model does not know can be neither returned nor left out, so here it has no effect. */
    if (options->exclude)
        filter.blocked = parse_nodes(options->exclude, look_up, other_side(model.side), &filter.blocked_count);
    among = options->among;
    if (among) filter.candidates = parse_nodes(among, look_up, other_side(model.side), &filter.candidate_count);
    set_header("source,rank,target,logit,probability");
    if (options->neighbours) recommend_for_newcomer(options->neighbours);
    for (int i = 0; i < options->argument_count; i++) {
        n2b_search search;
        const char *name = options->arguments[i];
        uint32_t node = find_node(&model, name, model.side);
        require(n2b_search_begin(&search, &model.runtime, node, hits, k));
        finish_search(&search, name, side_of_node(&model, node));
    }
}
