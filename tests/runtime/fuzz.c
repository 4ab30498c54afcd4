/* libFuzzer target: any bytes with a valid checksum may be refused, but never crash, hang or yield a made-up node. */
#include <stdlib.h>
#include <string.h>

#include "n2b.h"

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

typedef struct {
    const uint8_t *bytes;
    size_t size;
} file;

static int read_file(void *context, uint32_t offset, void *out, uint32_t size) {
    const file *from = context;
    if (offset > from->size || size > from->size - offset) return 1;
    memcpy(out, from->bytes + offset, size);
    return 0;
}

static int write_slot(void *context, uint32_t offset, const void *bytes, uint32_t size) {
    memcpy((uint8_t *)context + offset, bytes, size);
    return 0;
}

static void finish(n2b_search *search, const n2b_model *model, const n2b_hit *hits, uint32_t slice) {
    uint32_t hit;
    while (n2b_search_step(search, slice) == N2B_MORE) continue;
    REQUIRE(search->found <= 5);
    for (hit = 0; hit < search->found; hit++) REQUIRE(hits[hit].node < model->nodes);
}

static void query(const n2b_model *model, uint32_t node) {
    uint32_t others[3] = {model->nodes - 1, 0, model->nodes / 2}, found, *code = malloc(model->bits / 8);
    int32_t score, *classes = malloc(4 * model->classes);
    n2b_filter filter = {others, node & 1 ? others : NULL, 1, 3};
    char name[N2B_MAX_NAME + 1];
    n2b_hit hits[5];
    int64_t rows[15];
    uint32_t logits[15];
    n2b_newcomer newcomer;
    n2b_verdict verdict;
    n2b_search search;
    n2b_side side;

    if (n2b_name(model, node, name, sizeof name) != N2B_OK) strcpy(name, "n1");
    if (n2b_find(model, name, strlen(name), N2B_RIGHT, &found) == N2B_OK) REQUIRE(found < model->nodes);
    if (n2b_score(model, node, 0, &score) == N2B_OK) REQUIRE(n2b_probability(model, score) - 1 < 65535);
    n2b_check_many(model, others, others + 1, 2, N2B_ALARM_10_PERCENT, (uint8_t *)name);
    n2b_side_of(model, node, &side);
    n2b_check_link(model, node, others[0], N2B_ALARM_5_PERCENT, &verdict);
    if (n2b_classify(model, node, classes) == N2B_OK) n2b_probability(model, classes[0]);
    n2b_class_name(model, node % 4, name, 8);
    n2b_top_k_many(model, others, 3, 5, rows, logits);
    if (n2b_search_begin(&search, model, node, hits, 5) == N2B_OK) {
        search.filter = &filter;
        finish(&search, model, hits, node * 7);
    }
    if (n2b_derive(model, others, node % 4, N2B_LEFT, code, &newcomer) == N2B_OK) {
        n2b_score_newcomer(model, &newcomer, node, &score);
        if (n2b_search_begin_newcomer(&search, model, &newcomer, hits, 5) == N2B_OK) finish(&search, model, hits, 999);
    }
    free(code);
    free(classes);
}

/* The model's own last bytes serve as the operations of a patch with a valid header. */
static void patch(const n2b_model *model, const uint8_t *bytes) {
    uint32_t header[6] = {0x50324E89u, N2B_FORMAT_VERSION, model->size, model->checksum, model->size, 0};
    uint8_t page[32], *slot = malloc(model->size);
    n2b_patch state;
    REQUIRE(n2b_patch_begin(&state, model, write_slot, slot, model->size, page, sizeof page) == N2B_OK);
    n2b_patch_feed(&state, header, sizeof header);
    n2b_patch_feed(&state, bytes + model->size - 64, 64);
    free(slot);
}

static void exercise(n2b_model *model, const uint8_t *bytes) {
    static const char *const kernels[] = {"portable", "neon", "avx2", "avx512"};
    uint32_t kernel;
    for (kernel = 0; kernel < 4; kernel++)
        if (n2b_use_kernel(model, kernels[kernel]) == N2B_OK)
            query(model, (model->checksum >> 8 * kernel) % (model->nodes + 1));
    patch(model, bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint32_t fields[2] = {(uint32_t)size, 0};
    uint8_t *bytes = malloc(size), *buffer;
    file source = {bytes, size};
    size_t buffer_size = 40000;
    n2b_model model;

    memcpy(bytes, data, size);
    if (size >= 16) {
        fields[1] = n2b_checksum(bytes, fields[0]);
        memcpy(bytes + 8, fields, sizeof fields);
    }
    if (n2b_open(&model, bytes, size) == N2B_OK) {
        buffer_size = n2b_min_buffer(model.bits) + fields[1] % 3 * 600;
        exercise(&model, bytes);
    }
    buffer = malloc(buffer_size + 4);
    if (n2b_open_reader(&model, read_file, &source, buffer + 4, buffer_size) == N2B_OK) exercise(&model, bytes);
    free(buffer);
    free(bytes);
    return 0;
}
