/* n2b: link scoring on packed binary node codes. C99; no heap, floating point, libc or global state.
 * SPDX-License-Identifier: MIT
 *
 *     n2b_model model;
 *     n2b_hit hits[10];
 *     uint32_t ann, found;
 *     if (n2b_open(&model, bytes, size) == N2B_OK && n2b_find(&model, "ann", 3, N2B_LEFT, &ann) == N2B_OK)
 *         n2b_top_k(&model, ann, hits, 10, &found);
 *
 * A score is an integer, the same on every CPU and in every export:
 *     weight * popcount(XNOR(code[u], code[v])) + bias_weight * (bias[u] + bias[v]) + intercept
 * and score / 2^shift is its logit. The caller owns all memory. Any number of threads may share a model from
 * n2b_open; one from n2b_open_reader serves one thread at a time, since calls share its buffer.
 *
 * Define N2B_PORTABLE when compiling n2b.c to leave the vector kernels out.
 */
#ifndef N2B_H
#define N2B_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define N2B_FORMAT_VERSION 1
#define N2B_MAX_BITS 8192
#define N2B_MAX_NAME 1024         /* bytes of UTF-8, without the NUL */
#define N2B_PROBABILITY_ONE 65536 /* what n2b_probability would return for certainty */
#define N2B_NO_NODE 0xFFFFFFFFu

typedef enum {
    N2B_OK = 0,
    N2B_MORE,         /* not an error: the search or patch is not finished */
    N2B_NOT_A_MODEL,  /* these bytes are not a model (or not a patch) */
    N2B_NEWER_FORMAT, /* upgrade the runtime */
    N2B_DAMAGED,      /* cut short, or the checksum or the structure is wrong */
    N2B_MISALIGNED,   /* models and buffers start at a multiple of 4 */
    N2B_SMALL_BUFFER,
    N2B_IO_FAILED, /* a read or write callback reported failure */
    N2B_UNKNOWN_NAME,
    N2B_BAD_INDEX,
    N2B_ABSENT,     /* the model lacks the part needed: names, links, classes or that threshold */
    N2B_WRONG_BASE, /* the patch was made for another model */
    N2B_BAD_ARGUMENT
} n2b_status;

/* A few words on a status, for logs. */
const char *n2b_status_text(n2b_status status);

/* ---- Opening a model ---- */

/* Copies `size` bytes from `offset` in the model file to `out`. Returns 0 on success. */
typedef int (*n2b_read_fn)(void *context, uint32_t offset, void *out, uint32_t size);

enum {                            /* bits of n2b_model.parts */
       N2B_HAS_NAMES = 1,         /* n2b_find and n2b_name work */
       N2B_HAS_NAME_HASHES = 2,   /* only n2b_find works */
       N2B_HAS_LINKS = 4,         /* searches leave out known links */
       N2B_IS_BIPARTITE = 8,      /* searches return the other side only */
       N2B_SIDES_SHARE_NAMES = 16 /* a name needs its side: user 7 is not item 7 */
};

typedef struct {
    /* For callers to read. */
    uint32_t nodes;    /* indices run from 0 to nodes - 1 */
    uint32_t bits;     /* per code: a multiple of 32 */
    uint32_t classes;  /* 0 unless trained with labels */
    uint32_t shift;    /* logit = score / 2^shift */
    uint32_t size;     /* of the model, in bytes */
    uint32_t checksum; /* with size, the model's identity */
    uint32_t parts;
    /* Private. */
    int32_t weight, bias_weight, intercept;
    uint32_t kernel;
    uint32_t section[14]; /* each section's offset, then the end of the last */
    const uint8_t *bytes;
    struct n2b_reader *reader;
} n2b_model;

/* Validates a model that lies in flash, RAM or an mmap and uses it in place. `size` may exceed the model's own,
 * as a flash slot's does. Reads every byte once, for the checksum. After a failure the model has no nodes. */
n2b_status n2b_open(n2b_model *model, const void *bytes, size_t size);

/* The same for a model behind a read callback (SD card, SPI flash, a file), with the same answers. `buffer` is all
 * the RAM used, and must outlive the model. The least size works; a larger one makes fewer, longer reads. */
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
n2b_status n2b_side_of(const n2b_model *model, uint32_t node, n2b_side *side);

/* ---- Scoring ---- */

n2b_status n2b_score(const n2b_model *model, uint32_t source, uint32_t target, int32_t *score);
n2b_status n2b_score_pairs(const n2b_model *model, const uint32_t *sources, const uint32_t *targets, size_t count,
                           int32_t *scores);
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

/* Derives a code (into `code`: bits / 32 words) and a bias from known neighbours. Both arrays must outlive the
 * newcomer. With no neighbours it is scored by popularity alone. In a bipartite model it belongs to `side`, and
 * its neighbours to the other. */
n2b_status n2b_derive(const n2b_model *model, const uint32_t *neighbours, uint32_t count, n2b_side side, uint32_t *code,
                      n2b_newcomer *newcomer);
n2b_status n2b_score_newcomer(const n2b_model *model, const n2b_newcomer *newcomer, uint32_t target, int32_t *score);

/* ---- Searching ---- */

typedef struct {
    uint32_t node;
    int32_t score;
} n2b_hit;

/* The exact k best targets, best first and equal scores by lower index, without the node itself and its known
 * links. `*found` is below k when fewer nodes qualify. */
n2b_status n2b_top_k(const n2b_model *model, uint32_t node, n2b_hit *hits, uint32_t k, uint32_t *found);

/* The same search with filters, for a newcomer, or in slices:
 *
 *     n2b_search_begin(&search, &model, node, hits, 10);
 *     search.filter = &filter;
 *     while ((status = n2b_search_step(&search, 4096)) == N2B_MORE) feed_watchdog();
 */
typedef struct {
    const uint32_t *blocked;    /* never returned, such as links made since export; faster when ascending */
    const uint32_t *candidates; /* unless NULL, the only nodes looked at, such as the peers in radio range */
    uint32_t blocked_count, candidate_count;
} n2b_filter;

typedef struct { /* private */
    const uint8_t *code;
    int32_t floor;
    uint16_t words;
    uint8_t weight, bias_weight;
} n2b_probe;

typedef struct { /* private */
    uint32_t start, end, at, next, block;
} n2b_links;

typedef struct {
    const n2b_filter *filter; /* NULL after begin; set it before the first step */
    uint32_t found;           /* hits written, once a step has returned N2B_OK */
    /* Private. */
    uint8_t bias, side, phase, ascending;
    n2b_probe probe;
    n2b_links links;
    const n2b_model *model;
    const n2b_newcomer *newcomer;
    n2b_hit *hits;
    uint32_t k, node, position, open;
} n2b_search;

n2b_status n2b_search_begin(n2b_search *search, const n2b_model *model, uint32_t node, n2b_hit *hits, uint32_t k);
/* Leaves out the newcomer's neighbours. */
n2b_status n2b_search_begin_newcomer(n2b_search *search, const n2b_model *model, const n2b_newcomer *newcomer,
                                     n2b_hit *hits, uint32_t k);
/* Goes through at most `nodes` more nodes, rounded up to a multiple of 32. N2B_MORE until the hits are final. */
n2b_status n2b_search_step(n2b_search *search, uint32_t nodes);

/* ---- Updating ---- */

/* Stores `size` bytes at `offset` in the second slot. Returns 0 on success. */
typedef int (*n2b_write_fn)(void *context, uint32_t offset, const void *bytes, uint32_t size);

typedef struct { /* private */
    uint8_t value_bits, state, status;
    const n2b_model *base;
    n2b_write_fn write;
    void *context;
    uint8_t *page;
    uint32_t page_size, capacity, filled, written, base_at, size, checksum, lanes[4], value, literals;
} n2b_patch;

/* Builds a new model from `base` and a patch from `n2b-edge diff`, which may arrive in pieces of any size. Writes
 * ascend in whole pages (a multiple of 16 bytes, from 32; the last may be short) and stay within `capacity`. The base
 * is only read, so it survives a cut at any point. */
n2b_status n2b_patch_begin(n2b_patch *patch, const n2b_model *base, n2b_write_fn write, void *context,
                           uint32_t capacity, void *page, uint32_t page_size);
/* N2B_MORE until the last byte; then N2B_OK once all is written and the checksum holds. Errors are final. */
n2b_status n2b_patch_feed(n2b_patch *patch, const void *bytes, size_t size);

/* ---- In bulk: not compiled for microcontrollers (Cortex-M) ---- */

/* n2b_top_k for many sources, which share each pass over the codes. Fills two count x k arrays in the types that
 * array libraries use; `logits` gets the bit patterns of IEEE float32, made without floating point. A row with fewer
 * than k hits ends in -1 and minus infinity. */
n2b_status n2b_top_k_many(const n2b_model *model, const uint32_t *sources, size_t count, uint32_t k, int64_t *nodes,
                          uint32_t *logits);
/* n2b_check_link for many pairs, with an n2b_verdict in each byte of `verdicts`. */
n2b_status n2b_check_many(const n2b_model *model, const uint32_t *sources, const uint32_t *targets, size_t count,
                          n2b_alarm_rate rate, uint8_t *verdicts);
/* Name i is text[offsets[i]] up to text[offsets[i + 1]]. An unknown one gives N2B_NO_NODE. */
n2b_status n2b_find_many(const n2b_model *model, const char *text, const uint32_t *offsets, size_t count, n2b_side side,
                         uint32_t *nodes);
/* For programs that write models: the format's name hash, and its checksum of a whole file. */
void n2b_hash_names(const char *text, const uint32_t *offsets, size_t count, uint32_t seed, uint32_t *hashes);
uint32_t n2b_checksum(const void *bytes, uint32_t size);

#ifdef __cplusplus
}
#endif
#endif
