/* `n2b recommend` and `n2b similar`. SPDX-License-Identifier: MIT */
#include "cli.h"

static Model model;
static const Options *asked;
static n2b_filter filter;
static n2b_hit *hits;
static void *memory;
static uint32_t k;

typedef struct {
    uint32_t *nodes; /* distinct and ascending */
    uint32_t count, names, unknown;
    const char *last_unknown;
} NodeList;

static int ascending(const void *one, const void *other) {
    return (*(const uint32_t *)one > *(const uint32_t *)other) - (*(const uint32_t *)one < *(const uint32_t *)other);
}

/* The known nodes of a comma-separated list. Names are quoted as in CSV. */
static NodeList parse_nodes(const char *text, n2b_side side) {
    static Row row;
    if (!split_row(&row, text, ',')) fail("a quote is left open in '%s'", text);
    NodeList list = {.nodes = allocate(NULL, row.count, sizeof *list.nodes)};
    for (size_t i = 0; i < row.count; i++) {
        const char *name = name_in_field(&model, row.fields[i], side);
        if (!*name) continue;
        uint32_t node = list.nodes[list.names++] = look_up(&model, name, side);
        if (node == N2B_NO_NODE) list.unknown++, list.last_unknown = name;
    }
    qsort(list.nodes, list.names, sizeof *list.nodes, ascending);
    for (uint32_t i = 0; i < list.names - list.unknown; i++)
        if (!list.count || list.nodes[i] != list.nodes[list.count - 1]) list.nodes[list.count++] = list.nodes[i];
    return list;
}

static void prepare(const Options *options, int lists_own_side) {
    asked = options;
    open_model(&model, options);
    k = parse_k(options->k, 10, model.runtime.nodes);
    hits = allocate(NULL, k, sizeof *hits);
    memory = allocate(NULL, model.search_memory, 1);
    /* A name that the model does not know can be neither returned nor left out, so here it has no effect. */
    n2b_side side = lists_own_side ? model.side : other_side(model.side);
    if (options->exclude) {
        NodeList list = parse_nodes(options->exclude, side);
        filter.blocked = list.nodes;
        filter.blocked_count = list.count;
    }
    if (options->among) {
        NodeList list = parse_nodes(options->among, side);
        filter.candidates = list.nodes;
        filter.candidate_count = list.count;
    }
}

static void check_candidates(n2b_side found_on) {
    if (!asked->among || !(model.runtime.parts & N2B_IS_BIPARTITE)) return;
    for (uint32_t i = 0; i < filter.candidate_count; i++)
        if (side_of_node(&model, filter.candidates[i]) == found_on) return;
    NodeList across = parse_nodes(asked->among, other_side(found_on));
    free(across.nodes);
    if (across.count)
        fail("the nodes to choose among are all on the wrong side; name some of the %s",
             found_on == N2B_LEFT ? "left" : "right");
}

static void finish_search(n2b_search *search, n2b_side found_on) {
    check_candidates(found_on);
    if (filter.blocked || filter.candidates) search->filter = &filter;
    search->memory = memory;
    search->memory_size = (uint32_t)model.search_memory;
    require(n2b_search_step(search, UINT32_MAX));
}

static void print_hit(const char *source, uint32_t place) {
    char name[N2B_MAX_NAME + 1];
    print_name(source);
    print_number(place + 1);
    print_text(",");
    print_name(node_name(&model, hits[place].node, name));
}

/* For `newcomer`, or else for `node`. */
static void print_recommendations(const char *source, uint32_t node, const n2b_newcomer *newcomer, uint32_t found) {
    n2b_model with_links = model.runtime;
    with_links.codes_only = 0;
    for (uint32_t place = 0; place < found; place++) {
        n2b_reasons reasons;
        print_hit(source, place);
        print_score(&model, hits[place].score);
        if (asked->why) {
            require(newcomer ? n2b_explain_newcomer(&with_links, newcomer, hits[place].node, &reasons)
                             : n2b_explain(&with_links, node, hits[place].node, &reasons));
            print_reasons(&model, &reasons);
        }
        end_row();
    }
}

/* In a bipartite graph, the side across from the neighbours. */
static n2b_side newcomer_side(const NodeList *neighbours) {
    if (!(model.runtime.parts & N2B_IS_BIPARTITE) || !neighbours->count) return model.side;
    n2b_side first = side_of_node(&model, neighbours->nodes[0]);
    for (uint32_t i = 1; i < neighbours->count; i++)
        if (side_of_node(&model, neighbours->nodes[i]) != first)
            fail("a new node's neighbours must all lie on one side of a bipartite graph");
    return other_side(first);
}

static void recommend_for_newcomer(const char *text) {
    uint32_t code[N2B_MAX_BITS / 32];
    n2b_newcomer newcomer;
    n2b_search search;
    NodeList neighbours = parse_nodes(text, other_side(model.side));
    if (neighbours.unknown && !neighbours.count)
        find_node(&model, neighbours.last_unknown, other_side(model.side)); /* fails, with the reason */
    if (neighbours.unknown)
        fprintf(stderr, "skipped %lu unknown of %lu neighbours\n", (unsigned long)neighbours.unknown,
                (unsigned long)neighbours.names);
    n2b_side side = newcomer_side(&neighbours);
    require(n2b_derive(&model.runtime, neighbours.nodes, neighbours.count, side, code, &newcomer));
    require(n2b_search_begin_newcomer(&search, &model.runtime, &newcomer, hits, k));
    finish_search(&search, other_side(side));
    print_recommendations("(new)", N2B_NO_NODE, &newcomer, search.found);
    free(neighbours.nodes);
}

void recommend_command(const Options *options) {
    if (!options->argument_count == !options->neighbours) fail("give a node or, for a new node, --neighbours A,B,C");
    prepare(options, 0);
    if (options->why && !(model.runtime.parts & N2B_HAS_LINK_HEAD))
        fail("this model scores by its codes alone, so it has no paths to show; train it again, and keep its links");
    set_header(options->why ? "source,rank,target,logit,probability,shared,via"
                            : "source,rank,target,logit,probability");
    if (options->neighbours) recommend_for_newcomer(options->neighbours);
    for (int i = 0; i < options->argument_count; i++) {
        n2b_search search;
        uint32_t node = find_node(&model, options->arguments[i], model.side);
        require(n2b_search_begin(&search, &model.runtime, node, hits, k));
        finish_search(&search, other_side(side_of_node(&model, node)));
        print_recommendations(options->arguments[i], node, NULL, search.found);
    }
}

void similar_command(const Options *options) {
    if (!options->argument_count) fail("give a node");
    prepare(options, 1);
    set_header("source,rank,target,similarity");
    for (int i = 0; i < options->argument_count; i++) {
        n2b_search search;
        uint32_t node = find_node(&model, options->arguments[i], model.side);
        require(n2b_search_begin_similar(&search, &model.runtime, node, hits, k));
        finish_search(&search, side_of_node(&model, node));
        for (uint32_t place = 0; place < search.found; place++) {
            char similarity[16];
            print_hit(options->arguments[i], place);
            sprintf(similarity, ",%.6f", (double)hits[place].score / model.runtime.bits);
            print_text(similarity);
            end_row();
        }
    }
}
