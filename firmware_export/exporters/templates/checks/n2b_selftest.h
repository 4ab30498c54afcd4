/* Asks a model the questions in an export's golden vectors, and compares its answers with the host's, bit for bit.
 * SPDX-License-Identifier: MIT
 *
 * Include it in one file and call n2b_selftest. It uses static buffers and no library.
 *
 * Golden vectors are 32-bit words: a magic number, the model's size and checksum, then records. Each starts with its
 * kind, 1 if it goes by the codes alone, and its length; n2b_questions.h has the rest.
 */
#ifndef N2B_SELFTEST_H
#define N2B_SELFTEST_H

#include "n2b_questions.h"

#define N2B_GOLDEN_MAGIC 0x3247324Eu

typedef void (*n2b_print_fn)(const char *text);

static inline int n2b_selftest_fail(n2b_print_fn print, const char *cause, const char *detail) {
    print("FAILED: ");
    print(cause);
    print(detail);
    print("\n");
    return 0;
}

/* Runs every record on every kernel that this CPU has, and prints a line for each kernel. Returns 1 if all agree. */
static inline int n2b_selftest_model(n2b_model *model, const char *access, const uint32_t *words, size_t count,
                                     n2b_print_fn print) {
    static const char *const kernels[] = {"avx512", "avx2", "neon", "portable"};
    static const struct {
        const char *name;
        int (*agrees)(const n2b_model *, n2b_golden);
    } kinds[] = {
        /* in the order of golden.py's Kind */
        {"pair scores", n2b_test_pairs},
        {"searches", n2b_test_search},
        {"searches with no memory", n2b_test_top_k},
        {"similar nodes", n2b_test_similar},
        {"filtered searches", n2b_test_filter},
        {"new nodes", n2b_test_newcomer},
        {"reasons", n2b_test_reasons},
        {"removed nodes", n2b_test_removed},
        {"learned links", n2b_test_journal},
        {"names", n2b_test_name},
        {"classes", n2b_test_classes},
        {"alarms", n2b_test_alarms},
    };
    uint32_t sum = 0;
    size_t kernel, at;
    /* The last word is a hash of the rest, so the records can be trusted below. */
    for (at = 0; at < count; at++) sum = at + 1 < count ? sum * 31u + words[at] : sum ^ words[at];
    if (count < 5 || sum || words[0] != N2B_GOLDEN_MAGIC)
        return n2b_selftest_fail(print, "the golden vectors are damaged, or of another version", "");
    if (words[1] != model->size || words[2] != model->checksum)
        return n2b_selftest_fail(print, "the golden vectors were made for another model; after an update, export again", "");
    if (model->bits > N2B_SELFTEST_BITS || model->classes > N2B_SELFTEST_CLASSES)
        return n2b_selftest_fail(print, "N2B_SELFTEST_BITS or N2B_SELFTEST_CLASSES is too small", "");
    for (kernel = 0; kernel < sizeof kernels / sizeof *kernels; kernel++) {
        if (n2b_use_kernel(model, kernels[kernel]) != N2B_OK) continue;
        print(kernels[kernel]);
        print(" kernel, ");
        print(access);
        print(": ");
        for (at = 3; at + 1 < count; at += 3 + words[at + 2]) {
            n2b_golden golden;
            int agrees;
            golden.at = words + at + 3;
            if (words[at] >= sizeof kinds / sizeof *kinds)
                return n2b_selftest_fail(print, "the golden vectors are of a newer version", "");
            model->codes_only = words[at + 1];
            agrees = kinds[words[at]].agrees(model, golden);
            model->codes_only = 0;
            if (!agrees) return n2b_selftest_fail(print, "the host has other answers for ", kinds[words[at]].name);
        }
        print("ok\n");
    }
    return 1;
}

typedef struct {
    const uint8_t *bytes;
    size_t size;
} n2b_selftest_storage;

static inline int n2b_selftest_read(void *context, uint32_t offset, void *out, uint32_t size) {
    const n2b_selftest_storage *storage = (const n2b_selftest_storage *)context;
    const uint8_t *from;
    uint8_t *to = (uint8_t *)out;
    if (offset > storage->size || size > storage->size - offset) return 1;
    for (from = storage->bytes + offset; size; size--) *to++ = *from++;
    return 0;
}

/* Tests the model in place, then through a read callback with the least buffer. Returns 1 if all agrees. */
static inline int n2b_selftest(const void *bytes, size_t size, const uint32_t *words, size_t count,
                               n2b_print_fn print) {
    static uint32_t buffer[N2B_MIN_BUFFER(N2B_SELFTEST_BITS) / 4 + 1];
    n2b_selftest_storage storage;
    n2b_model model;
    n2b_status status = n2b_open(&model, bytes, size);
    if (status != N2B_OK) return n2b_selftest_fail(print, "the model does not open: ", n2b_status_text(status));
    if (!n2b_selftest_model(&model, "in place", words, count, print)) return 0;
    storage.bytes = (const uint8_t *)bytes;
    storage.size = size;
    status = n2b_open_reader(&model, n2b_selftest_read, &storage, buffer, n2b_min_buffer(model.bits));
    if (status != N2B_OK) return n2b_selftest_fail(print, "the model does not open: ", n2b_status_text(status));
    if (!n2b_selftest_model(&model, "through a reader", words, count, print)) return 0;
    print("selftest passed\n");
    return 1;
}

#endif
