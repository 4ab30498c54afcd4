/* n2b: link scoring on packed binary node codes. C99; no heap, floating point, libc or global state.
 * SPDX-License-Identifier: MIT
 *
 *     n2b_model model;
 *     n2b_hit hits[10];
 *     uint32_t ann, found;
 *     if (n2b_open(&model, bytes, size) == N2B_OK && n2b_find(&model, "ann", 3, N2B_LEFT, &ann) == N2B_OK)
 *         n2b_top_k(&model, ann, hits, 10, &found);
 *
 * A score is an integer, the same on every CPU, and score / 2^shift is its logit. By the codes alone it is
 *     weight * popcount(XNOR(code[u], code[v])) + bias_weight * (bias[u] + bias[v]) + intercept
 * A model with a link head also counts the paths of two and three steps from u to v through its known links.
 *
 * The caller owns all memory. Any number of threads may share a model from n2b_open while nothing is being learned;
 * one from n2b_open_reader serves one thread at a time, since calls share its buffer.
 *
 * When compiling n2b.c, define N2B_PORTABLE to leave the vector kernels out. N2B_SMALL=1 favours flash and stack over
 * speed and leaves out the bulk calls; it is the default except on Linux, other Unixes, macOS and Windows.
 */
#ifndef N2B_H
#define N2B_H

#include <stddef.h>
#include <stdint.h>

/* An export gives each function a name of its version here, so that two versions never mix in one program. */

#ifdef __cplusplus
extern "C" {
#endif

#define N2B_FORMAT_VERSION 2
#define N2B_MAX_BITS 8192
#define N2B_MAX_NAME 1024         /* bytes of UTF-8, without the NUL */
#define N2B_PROBABILITY_ONE 65536 /* what n2b_probability would return for certainty */
#define N2B_NO_NODE 0xFFFFFFFFu

typedef enum {
    N2B_OK = 0,
    N2B_MORE,         /* not an error: the search or patch is not finished */
    N2B_NOT_A_MODEL,  /* these bytes are not a model (or not a patch, or not a journal) */
    N2B_NEWER_FORMAT, /* upgrade the runtime */
    N2B_DAMAGED,      /* cut short, or the checksum or the structure is wrong */
    N2B_MISALIGNED,   /* models and buffers start at a multiple of 4 */
    N2B_SMALL_BUFFER,
    N2B_IO_FAILED, /* a read or write callback reported failure */
    N2B_UNKNOWN_NAME,
    N2B_BAD_INDEX,
    N2B_ABSENT,     /* the model lacks the part needed: names, links, classes or that threshold */
    N2B_WRONG_BASE, /* the patch or journal was made for another model */
    N2B_BAD_ARGUMENT,
    N2B_OLDER_FORMAT, /* export the model again with this version of n2b-edge */
    N2B_REMOVED,      /* an update removed the node of this index */
    N2B_FULL          /* the journal has no room for this entry, and has lost nothing */
} n2b_status;

/* A few words on a status, for logs. */
const char *n2b_status_text(n2b_status status);

/* ---- Opening a model ---- */

/* Copies `size` bytes from `offset` in the model file to `out`. Returns 0 on success. */
typedef int (*n2b_read_fn)(void *context, uint32_t offset, void *out, uint32_t size);

enum {                             /* bits of n2b_model.parts */
       N2B_HAS_NAMES = 1,          /* n2b_find and n2b_name work */
       N2B_HAS_NAME_HASHES = 2,    /* only n2b_find works */
       N2B_HAS_LINKS = 4,          /* searches leave out known links */
       N2B_IS_BIPARTITE = 8,       /* searches return the other side only */
       N2B_SIDES_SHARE_NAMES = 16, /* a name needs its side: user 7 is not item 7 */
       N2B_HAS_LINK_HEAD = 32,     /* scores count paths through the known links */
       N2B_IS_DIRECTED = 64,       /* a to b is not b to a */
       N2B_HAS_REMOVED = 128,      /* some indices give N2B_REMOVED */
       N2B_HAS_NUMBER_NAMES = 256, /* the names are all whole numbers, and stored as such */
       N2B_IS_ONE_SIDE = 512 /* from export --side: a stored source goes by the codes, and its links are offered */
};

typedef struct {
    /* For callers to read. */
    uint32_t nodes;    /* indices run from 0 to nodes - 1; a journal's new nodes come last */
    uint32_t bits;     /* per code: a multiple of 32 */
    uint32_t classes;  /* 0 unless trained with labels */
    uint32_t shift;    /* logit = score / 2^shift */
    uint32_t size;     /* of the model, in bytes */
    uint32_t checksum; /* with size, the model's identity */
    uint32_t parts;
    /* For callers to set, 0 after opening: if 1, every call goes by the codes alone, which is faster and finds fewer
     * links. A copy of the struct is the same model, so one copy can do each; copy it again after n2b_journal_open or
     * n2b_add_node. */
    uint32_t codes_only;
    /* Private. */
    const uint8_t *bytes;
    n2b_read_fn read;
    void *context;
    struct n2b_reader *reader;
    struct n2b_journal *journal;
    uint32_t in_place;     /* how many bytes can be read at `bytes`: all, or none */
    uint32_t stored_nodes; /* without a journal's */
    int32_t weight, bias_weight, intercept;
    uint16_t most_links;
    uint8_t kernel, traits, slot_bits, number_bits, hub_level;
    uint32_t section[22]; /* each section's offset, then the end of the last */
} n2b_model;

/* Validates a model that lies in flash, RAM or an mmap and uses it in place. `size` may exceed the model's own,
 * as a flash slot's does. Reads every byte once, for the checksum. After a failure the model has no nodes. */
n2b_status n2b_open(n2b_model *model, const void *bytes, size_t size);

/* The same for a model behind a read callback (SD card, SPI flash, a file), with the same answers. `buffer` is all
 * the RAM used, and must outlive the model. The least size works; a larger one makes fewer reads. */
n2b_status n2b_open_reader(n2b_model *model, n2b_read_fn read, void *context, void *buffer, size_t buffer_size);

/* The least buffer for codes of this width. After N2B_SMALL_BUFFER from a buffer of at least N2B_MIN_BUFFER(0),
 * model->bits holds the width. */
#define N2B_MIN_BUFFER(bits) (192u + 33u * ((bits) / 8u))
size_t n2b_min_buffer(uint32_t bits);

/* "avx512", "avx2", "neon" or "portable". Opening picks the fastest that this CPU runs. */
const char *n2b_kernel_name(const n2b_model *model);
/* N2B_ABSENT if this build or CPU has no such kernel. */
n2b_status n2b_use_kernel(n2b_model *model, const char *name);

/* ---- Names ---- */

/* A bipartite graph's first and second column. Every node of any other graph is N2B_LEFT. */
typedef enum { N2B_LEFT = 0, N2B_RIGHT = 1 } n2b_side;

/* The index of a name. `side` counts only in a model with N2B_SIDES_SHARE_NAMES. */
n2b_status n2b_find(const n2b_model *model, const char *name, size_t length, n2b_side side, uint32_t *node);
/* Writes the name and a NUL; N2B_MAX_NAME + 1 bytes always suffice. */
n2b_status n2b_name(const n2b_model *model, uint32_t node, char *out, size_t capacity);
/* Also tells whether an index is in use: if not, N2B_BAD_INDEX or N2B_REMOVED. */
n2b_status n2b_side_of(const n2b_model *model, uint32_t node, n2b_side *side);

/* ---- Scoring ---- */

n2b_status n2b_score(const n2b_model *model, uint32_t source, uint32_t target, int32_t *score);
n2b_status n2b_score_pairs(const n2b_model *model, const uint32_t *sources, const uint32_t *targets, size_t count,
                           int32_t *scores);
/* n2b_score by the codes alone. A program that calls only this links none of the code that reads links. */
n2b_status n2b_score_codes(const n2b_model *model, uint32_t source, uint32_t target, int32_t *score);
/* For a link or class score: 1 to 65535, in units of 1 / N2B_PROBABILITY_ONE. */
uint32_t n2b_probability(const n2b_model *model, int32_t score);

/* The share of genuine new links that may be flagged. */
typedef enum {
    N2B_ALARM_0_1_PERCENT = 0,
    N2B_ALARM_0_5_PERCENT,
    N2B_ALARM_1_PERCENT,
    N2B_ALARM_2_PERCENT,
    N2B_ALARM_5_PERCENT,
    N2B_ALARM_10_PERCENT
} n2b_alarm_rate;
typedef enum { N2B_LINK_KNOWN = 0, N2B_LINK_PLAUSIBLE, N2B_LINK_UNUSUAL } n2b_verdict;

/* Should this link be there? A node that the model does not know is an error (here or from n2b_find), never a
 * verdict. N2B_ABSENT: training had too few held-out edges to set a threshold for this rate. */
n2b_status n2b_check_link(const n2b_model *model, uint32_t source, uint32_t target, n2b_alarm_rate rate,
                          n2b_verdict *verdict);

/* Writes model->classes scores. */
n2b_status n2b_classify(const n2b_model *model, uint32_t node, int32_t *scores);
n2b_status n2b_class_name(const n2b_model *model, uint32_t index, char *out, size_t capacity);

/* ---- Nodes that training never saw ---- */

typedef struct {
    const uint32_t *code, *neighbours;
    uint32_t neighbour_count;
    uint8_t bias, side;
} n2b_newcomer;

/* Derives a code (into `code`: bits / 32 words) and a bias from the known nodes that a new one links to, each listed
 * once. Both arrays must outlive the newcomer. With no neighbours it is scored by popularity alone. In a bipartite
 * model it belongs to `side`, and its neighbours to the other. To keep the node, see n2b_add_node. */
n2b_status n2b_derive(const n2b_model *model, const uint32_t *neighbours, uint32_t count, n2b_side side, uint32_t *code,
                      n2b_newcomer *newcomer);
n2b_status n2b_score_newcomer(const n2b_model *model, const n2b_newcomer *newcomer, uint32_t target, int32_t *score);

/* ---- Why ---- */

typedef struct {
    uint32_t shared; /* neighbours of both nodes */
    uint32_t count;  /* of `via`; 0 if no path of two or three steps joins the nodes */
    uint32_t via[3]; /* the source's own links that count most, best first; shared neighbours come before others */
} n2b_reasons;

/* N2B_ABSENT unless the model has a link head. */
n2b_status n2b_explain(const n2b_model *model, uint32_t source, uint32_t target, n2b_reasons *reasons);
n2b_status n2b_explain_newcomer(const n2b_model *model, const n2b_newcomer *newcomer, uint32_t target,
                                n2b_reasons *reasons);

/* ---- Searching ---- */

typedef struct {
    uint32_t node;
    int32_t score;
} n2b_hit;

/* The k best targets, best first and equal scores by lower index, without the node itself and its known links.
 * `*found` is below k when fewer nodes qualify. By the codes alone they are exactly the best of all. A link head orders
 * a shortlist: the best by the codes, the best by shared neighbours and, in a directed model, nodes that link to this
 * one. On a microcontroller, the search below with memory gives the same hits much faster. */
n2b_status n2b_top_k(const n2b_model *model, uint32_t node, n2b_hit *hits, uint32_t k, uint32_t *found);

/* The k nodes of the same side whose codes are most like this one's, linked to it or not. A hit's score is the number
 * of equal bits, out of model->bits. */
n2b_status n2b_similar(const n2b_model *model, uint32_t node, n2b_hit *hits, uint32_t k, uint32_t *found);

/* The same searches with memory, with filters, for a newcomer, or in slices:
 *
 *     static uint32_t memory[N2B_SEARCH_MEMORY / 4];
 *     n2b_search_begin(&search, &model, node, hits, 10);
 *     search.memory = memory;
 *     search.memory_size = sizeof memory;
 *     search.filter = &filter;
 *     while ((status = n2b_search_step(&search, 4096)) == N2B_MORE) feed_watchdog();
 *
 * Memory changes only the speed, and only of a link head. It must stay untouched until the last step. */
#define N2B_SEARCH_MEMORY 4096u        /* makes a top 10 fast */
#define N2B_HOST_SEARCH_MEMORY 524288u /* more than this gains nothing */

typedef struct {
    const uint32_t *blocked;    /* never returned; faster when ascending */
    const uint32_t *candidates; /* unless NULL, the only nodes looked at, such as the peers in radio range */
    uint32_t blocked_count, candidate_count;
} n2b_filter;

typedef struct { /* private: what a kernel compares codes with */
    const uint8_t *code;
    int32_t floor;
    uint16_t words;
    uint8_t weight, bias_weight;
} n2b_probe;

typedef struct { /* private: a place in one node's list of links */
    uint32_t link, stored, lesson, at, left, tags, directions;
    uint8_t widths[4], bit, overrides;
} n2b_links;

typedef struct { /* private: a stored node, or else a newcomer */
    const n2b_newcomer *newcomer;
    uint32_t node;
} n2b_source;

typedef struct {
    /* NULL or 0 after begin; set them before the first step. */
    const n2b_filter *filter;
    void *memory; /* at a multiple of 4 */
    uint32_t memory_size;
    uint32_t found; /* hits written, once a step has returned N2B_OK */
    /* Private. */
    uint8_t goal, list, phase, target_side, blocked_ascend, candidates_ascend;
    const n2b_model *model;
    n2b_source source;
    n2b_hit *hits;
    uint32_t k,
        asked; /* the hits that there is room for, and that lists are sized for: more if a row comes in pieces */
    n2b_probe probe;
    n2b_hit after;                          /* the last hit of the piece before */
    n2b_hit bar;                            /* what a node must beat to be kept */
    n2b_links links;                        /* of the source, read as far as... */
    uint32_t links_block, block, candidate; /* ...this block; the next block; the next of the filter's candidates */
    struct {
        uint32_t listed, ranked;       /* nodes on the shortlist, and how many of them have their score */
        uint32_t owed, wanted, pooled; /* nodes that this list has yet to give, that this round will, and has seen */
        n2b_hit ceiling, cutoff;       /* the last node of the round before, and of the list by the codes */
    } shortlist;
    uint32_t spare[20]; /* serves when no memory is given */
} n2b_search;

n2b_status n2b_search_begin(n2b_search *search, const n2b_model *model, uint32_t node, n2b_hit *hits, uint32_t k);
/* Leaves out the newcomer's neighbours. */
n2b_status n2b_search_begin_newcomer(n2b_search *search, const n2b_model *model, const n2b_newcomer *newcomer,
                                     n2b_hit *hits, uint32_t k);
n2b_status n2b_search_begin_similar(n2b_search *search, const n2b_model *model, uint32_t node, n2b_hit *hits,
                                    uint32_t k);
/* Goes through at most `nodes` more nodes, rounded up to a multiple of 32. Counting the paths to one node of a
 * shortlist goes for 32 (4096 without memory), and can take as long as the worst pair that `n2b-edge report` shows.
 * N2B_MORE until the hits are final. */
n2b_status n2b_search_step(n2b_search *search, uint32_t nodes);

/* ---- Learning on the device ---- */

/* Stores `size` bytes at `offset` in a journal's log or a patch's second slot. Returns 0 on success. */
typedef int (*n2b_write_fn)(void *context, uint32_t offset, const void *bytes, uint32_t size);

/* Memory that is sure to hold this many links, and this many new nodes with names of `name_size` bytes on average. */
#define N2B_JOURNAL_MEMORY(links, nodes, name_size, bits)                                                              \
    ((56u * (links) + ((nodes) + 31u) / 32u * 32u * ((bits) / 8u + 13u) + (nodes) * (23u + (name_size))) / 15u * 16u + \
     64u)

/* Links and nodes learned beside a read-only model. Each is appended to a log before it counts. No byte of the log is
 * written twice, and a power cut at any byte loses at most the entry that was being written. */
typedef struct n2b_journal {
    /* For callers to set before n2b_journal_open. */
    const void *log;    /* what the log holds now; read only while opening. Erased flash (FF or 00) may follow it */
    uint32_t log_size;  /* 0 for a new log */
    uint32_t capacity;  /* the log never grows past this many bytes */
    n2b_write_fn write; /* NULL keeps no log, so that what is learned lasts until the power goes */
    void *context;      /* for `write` */
    void *memory;       /* at a multiple of 4; it and the journal must outlive the model */
    uint32_t memory_size;
    uint32_t most_nodes; /* how many new nodes to make room for */
    /* For callers to read. */
    uint32_t used;    /* bytes of the log */
    uint32_t entries; /* that count */
    uint32_t skipped; /* entries that a power cut or damage has spoiled */
    /* Private. */
    n2b_model *model;
    uint32_t written, bucket_mask, codes, biases, records, unused, failed;
} n2b_journal;

/* Replays the log, and from then on every call on `model` takes the journal in. After a failure the model is as it was
 * without one. N2B_WRONG_BASE: the log is another model's. N2B_FULL: it needs more memory or `most_nodes`. */
n2b_status n2b_journal_open(n2b_journal *journal, n2b_model *model);
/* What is so already takes no room. In a bipartite model the nodes must be of different sides. After N2B_IO_FAILED,
 * open the journal again to learn more. */
n2b_status n2b_add_link(n2b_journal *journal, uint32_t source, uint32_t target);
n2b_status n2b_remove_link(n2b_journal *journal, uint32_t source, uint32_t target);
/* Gives the name's index, adding a node if it is new. Its code follows its links; it is offered once it has one.
 * N2B_BAD_ARGUMENT if the name is on the other side of a model whose sides share none. */
n2b_status n2b_add_node(n2b_journal *journal, const char *name, size_t length, n2b_side side, uint32_t *node);
/* Learns all that another log for the same model holds, such as one sent by `n2b-edge learn`. A log that is damaged,
 * ends within an entry, or has a name on the other side is refused whole. After N2B_FULL the entries that fitted stay,
 * and merging again does no harm. */
n2b_status n2b_journal_merge(n2b_journal *journal, const void *log, size_t size);

/* ---- Updating ---- */

typedef struct { /* private: packs one node's list of links */
    uint32_t gaps[16], widths, owner, previous, left, held, tags, directions, bits, bit_count, is_directed;
    void (*emit)(void *context, uint32_t byte);
    void *context;
} n2b_packer;

typedef struct { /* private */
    uint8_t status, expected, number_bits;
    const n2b_model *base;
    n2b_write_fn write;
    void *context;
    uint8_t *page;
    uint32_t page_size, capacity, filled, written, base_at, size, checksum, lanes[4];
    uint32_t header_at, number, literals, node, additions, edits, widths[16];
    n2b_links links;
    n2b_packer packer;
} n2b_patch;

/* Builds a new model from `base` and a patch from `n2b-edge diff`, which may arrive in pieces of any size. Writes
 * ascend in whole pages (a multiple of 16 bytes, from 32; the last may be short) and stay within `capacity`. The base
 * is only read, so it survives a cut at any point. */
n2b_status n2b_patch_begin(n2b_patch *patch, const n2b_model *base, n2b_write_fn write, void *context,
                           uint32_t capacity, void *page, uint32_t page_size);
/* N2B_MORE until the last byte; then N2B_OK once all is written and the checksum holds. Errors are final. */
n2b_status n2b_patch_feed(n2b_patch *patch, const void *bytes, size_t size);

/* ---- In bulk: not compiled with N2B_SMALL ---- */

/* n2b_top_k for many sources. Fills two count x k arrays in the types that array libraries use; `logits` gets the bit
 * patterns of IEEE float32, made without floating point. A row with fewer than k hits ends in -1 and minus infinity. */
n2b_status n2b_top_k_many(const n2b_model *model, const uint32_t *sources, size_t count, uint32_t k, int64_t *nodes,
                          uint32_t *logits);
/* The same with N2B_HOST_SEARCH_MEMORY bytes of `memory`, which is faster on large graphs than the stack's 32 KiB. */
n2b_status n2b_top_k_many_in(const n2b_model *model, const uint32_t *sources, size_t count, uint32_t k, int64_t *nodes,
                             uint32_t *logits, void *memory);
/* n2b_score_pairs in those types. */
n2b_status n2b_logits(const n2b_model *model, const int64_t *sources, const int64_t *targets, size_t count,
                      uint32_t *logits);
/* n2b_check_link for many pairs, with an n2b_verdict in each byte of `verdicts`. */
n2b_status n2b_check_many(const n2b_model *model, const uint32_t *sources, const uint32_t *targets, size_t count,
                          n2b_alarm_rate rate, uint8_t *verdicts);
n2b_status n2b_explain_many(const n2b_model *model, const uint32_t *sources, const uint32_t *targets, size_t count,
                            n2b_reasons *reasons);
/* Writes count x model->classes scores. */
n2b_status n2b_classify_many(const n2b_model *model, const uint32_t *nodes, size_t count, int32_t *scores);
/* Name i is text[offsets[i]] up to text[offsets[i + 1]]. An unknown one gives N2B_NO_NODE. */
n2b_status n2b_find_many(const n2b_model *model, const char *text, const uint32_t *offsets, size_t count, n2b_side side,
                         uint32_t *nodes);

/* ---- For programs that train and write models: not compiled with N2B_SMALL ---- */

/* What a link head is given for each pair: rows of n2b_input_count numbers, as docs/format.md lists them. Pairs that
 * follow one another with the same source are much faster. */
uint32_t n2b_input_count(const n2b_model *model);
n2b_status n2b_inputs(const n2b_model *model, const uint32_t *sources, const uint32_t *targets, size_t count,
                      int16_t *inputs);
n2b_status n2b_newcomer_inputs(const n2b_model *model, const n2b_newcomer *newcomer, const uint32_t *targets,
                               size_t count, int16_t *inputs);
/* The nodes that a top 10 gives to the link head, in no order, as rows of `width` that end in N2B_NO_NODE. `memory` has
 * N2B_HOST_SEARCH_MEMORY bytes. */
n2b_status n2b_shortlists(const n2b_model *model, const uint32_t *sources, size_t count, uint32_t width,
                          uint32_t *nodes, void *memory);
/* Every node's links, a journal's included, each as `neighbour << 2`, plus 1 if the node links to the neighbour, plus 2
 * if the neighbour links to the node. Sets the model->nodes + 1 `starts`, and fills `links` unless it is NULL. */
n2b_status n2b_unpack_links(const n2b_model *model, uint64_t *starts, uint32_t *links);
/* The reverse, with 16 `widths`. If `out` is NULL, sets each list's size in `places`; else writes each list there. */
void n2b_pack_links(const uint64_t *starts, const uint32_t *links, uint32_t nodes, const uint32_t *widths,
                    int is_directed, uint64_t *places, uint8_t *out);
/* The format's name hash, and its checksum of a whole file. */
void n2b_hash_names(const char *text, const uint32_t *offsets, size_t count, uint32_t seed, uint32_t *hashes);
uint32_t n2b_checksum(const void *bytes, uint32_t size);

#ifdef __cplusplus
}
#endif
#endif
