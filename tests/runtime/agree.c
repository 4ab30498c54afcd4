/* Teaches a model at random, asks it random questions in every way that n2b.h offers, and fails where two ways differ.
 * Prints a digest of the answers, for comparing builds. Usage: agree MODEL LESSONS QUESTIONS */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "n2b.h"

#define MUST(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

enum { MOST_HITS = 400, MOST_LISTED = 200, NEW_NODES = 70, WAYS = 3 };

typedef struct {
    uint32_t node, k, neighbours[MOST_LISTED], blocked[MOST_LISTED], candidates[MOST_LISTED], code[N2B_MAX_BITS / 32];
    int is_new, is_similar;
    n2b_newcomer newcomer;
    n2b_filter filter;
} question;

static uint32_t file[1 << 18], file_size, seed = 1, digest;
static n2b_model models[WAYS]; /* in place; in place with the portable kernel; through the least buffer */
static n2b_journal journals[WAYS];

static uint32_t below(uint32_t end) { return ((seed = seed * 1664525u + 1013904223u) >> 8) % end; }

static int read_file(void *context, uint32_t offset, void *out, uint32_t size) {
    MUST(offset + size <= file_size);
    memcpy(out, (const char *)context + offset, size);
    return 0;
}

/* Hubs and new nodes come up often. */
static uint32_t some_node(n2b_side *side) {
    for (;;) {
        uint32_t nodes = models->nodes, kind = below(4);
        uint32_t node = kind == 0 ? below(4) : kind == 1 ? nodes - 1 - below(20) : below(nodes);
        if (n2b_side_of(models, node, side) == N2B_OK) return node;
    }
}

static int is_known(uint32_t source, uint32_t target) {
    n2b_verdict verdict;
    MUST(n2b_check_link(models, source, target, N2B_ALARM_5_PERCENT, &verdict) == N2B_OK);
    return verdict == N2B_LINK_KNOWN;
}

static void teach(uint32_t lesson) {
    n2b_side side, other;
    uint32_t source = some_node(&side), target = some_node(&other), node, way, tries, removing = below(2);
    char name[16];
    for (tries = 0; removing && tries < 30 && !is_known(source, target); tries++) target = some_node(&other);
    sprintf(name, "new %u", (unsigned)below(NEW_NODES));
    for (way = 0; way < WAYS; way++) {
        if (lesson % 8 == 0) n2b_add_node(&journals[way], name, strlen(name), side, &node);
        else if (source != target && (side != other || !(models->parts & N2B_IS_BIPARTITE)))
            MUST((removing ? n2b_remove_link : n2b_add_link)(&journals[way], source, target) == N2B_OK);
    }
}

static int holds(const uint32_t *nodes, uint32_t count, uint32_t node) {
    while (count && nodes[count - 1] != node) count--;
    return count != 0;
}

static void invent(question *asked) {
    n2b_side side, other;
    uint32_t place, count = 0;
    asked->node = some_node(&side);
    asked->k = below(8) ? below(20) : below(MOST_HITS);
    asked->is_new = !below(4);
    asked->is_similar = !asked->is_new && !below(6);
    for (place = below(4) ? below(6) : below(MOST_LISTED); place--;) {
        uint32_t node = some_node(&other);
        if (holds(asked->neighbours, count, node) || (models->parts & N2B_IS_BIPARTITE && other == side)) continue;
        asked->neighbours[count++] = node;
    }
    MUST(n2b_derive(models, asked->neighbours, count, side, asked->code, &asked->newcomer) == N2B_OK);
    for (place = 0; place < MOST_LISTED; place++)
        asked->blocked[place] = below(models->nodes), asked->candidates[place] = below(models->nodes);
    asked->filter.blocked = asked->blocked;
    asked->filter.blocked_count = below(3) ? 0 : below(MOST_LISTED);
    asked->filter.candidates = below(4) ? NULL : asked->candidates;
    asked->filter.candidate_count = below(MOST_LISTED);
}

static uint32_t ask(const n2b_model *model, const question *asked, uint32_t size, uint32_t slice, n2b_hit *hits) {
    n2b_search search;
    n2b_status status = asked->is_new       ? n2b_search_begin_newcomer(&search, model, &asked->newcomer, hits, asked->k)
                        : asked->is_similar ? n2b_search_begin_similar(&search, model, asked->node, hits, asked->k)
                                            : n2b_search_begin(&search, model, asked->node, hits, asked->k);
    n2b_side side;
    int32_t score;
    MUST(status == N2B_OK);
    search.filter = &asked->filter;
    search.memory = malloc(search.memory_size = size);
    while ((status = n2b_search_step(&search, slice)) == N2B_MORE) /* another call disturbs a reader's buffer */
        n2b_score_codes(model, some_node(&side), asked->node, &score);
    MUST(status == N2B_OK);
    free(search.memory);
    return search.found;
}

static void check_hit(const n2b_model *model, const question *asked, const n2b_hit *hit) {
    const n2b_filter *filter = &asked->filter;
    int32_t score;
    digest = (digest * 31 + hit->node) * 31 + (uint32_t)hit->score;
    MUST(!holds(filter->blocked, filter->blocked_count, hit->node));
    MUST(!filter->candidates || holds(filter->candidates, filter->candidate_count, hit->node));
    if (asked->is_similar) return;
    if (asked->is_new) {
        MUST(!holds(asked->neighbours, asked->newcomer.neighbour_count, hit->node));
        MUST(n2b_score_newcomer(model, &asked->newcomer, hit->node, &score) == N2B_OK && score == hit->score);
        return;
    }
    MUST(hit->node != asked->node && !is_known(asked->node, hit->node));
    MUST(n2b_score(model, asked->node, hit->node, &score) == N2B_OK && score == hit->score);
    if (!(model->parts & N2B_IS_DIRECTED))
        MUST(n2b_score(model, hit->node, asked->node, &score) == N2B_OK && score == hit->score);
}

static void compare(void) {
    static n2b_hit wanted[MOST_HITS], hits[MOST_HITS];
    static question asked;
    uint32_t way, found, rank, codes_only = !below(4);
    for (way = 0; way < WAYS; way++) models[way].codes_only = codes_only;
    invent(&asked);
    found = ask(models, &asked, N2B_HOST_SEARCH_MEMORY, N2B_NO_NODE, wanted);
    for (rank = 0; rank < found; rank++) {
        check_hit(&models[rank % WAYS], &asked, &wanted[rank]);
        MUST(!rank || wanted[rank - 1].score > wanted[rank].score ||
             (wanted[rank - 1].score == wanted[rank].score && wanted[rank - 1].node < wanted[rank].node));
    }
    for (way = 0; way < WAYS; way++) {
        uint32_t size = below(64u << below(8)), slice = below(32u << below(8));
        MUST(ask(&models[way], &asked, size, slice, hits) == found && !memcmp(hits, wanted, found * sizeof *hits));
    }
}

int main(int count, char **words) {
    static uint32_t buffer[N2B_MIN_BUFFER(N2B_MAX_BITS) / 4], lessons[WAYS][1 << 17];
    FILE *source = count == 4 ? fopen(words[1], "rb") : NULL;
    uint32_t place;
    MUST(source);
    file_size = (uint32_t)fread(file, 1, sizeof file, source);
    fclose(source);
    MUST(n2b_open(&models[0], file, file_size) == N2B_OK && n2b_open(&models[1], file, file_size) == N2B_OK);
    MUST(n2b_use_kernel(&models[1], "portable") == N2B_OK);
    MUST(n2b_open_reader(&models[2], read_file, file, buffer, N2B_MIN_BUFFER(models->bits)) == N2B_OK);
    for (place = 0; place < WAYS; place++) {
        journals[place].memory = lessons[place];
        journals[place].memory_size = sizeof *lessons;
        journals[place].most_nodes = NEW_NODES;
        MUST(n2b_journal_open(&journals[place], &models[place]) == N2B_OK);
    }
    for (place = (uint32_t)atoi(words[2]); place--;) teach(place);
    for (place = (uint32_t)atoi(words[3]); place--;) compare();
    printf("%08lx\n", (unsigned long)digest);
    return 0;
}
