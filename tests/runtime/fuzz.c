/* libFuzzer target: any bytes with a valid checksum may be refused, but never crash, hang or yield a made-up node.
 * Every call is made on refused models too. */
#include <stdlib.h>
#include <string.h>

#include "n2b.c" /* for its checksum, which a small build does not offer */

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

static uint32_t seal(const uint8_t *bytes, uint32_t size) {
    uint32_t lanes[4];
    checksum_begin(lanes, size);
    checksum_add(lanes, bytes + 16, size - 16);
    return checksum_end(lanes, size);
}

static void run_search(n2b_search *search, const n2b_model *model, const n2b_hit *hits, uint32_t slice) {
    uint32_t hit, size = slice % 5 * 333;
    search->memory = malloc(size);
    search->memory_size = size;
    while (n2b_search_step(search, slice) == N2B_MORE) continue;
    REQUIRE(search->found <= 5);
    for (hit = 0; hit < search->found; hit++) REQUIRE(hits[hit].node < model->nodes);
    free(search->memory);
}

/* On a refused model, a call must fail. */
#define CALL(status) ((status) == N2B_OK ? (REQUIRE(model->nodes), 1) : 0)

static void in_bulk(const n2b_model *model, uint32_t node) {
#if !N2B_SMALL
    uint32_t sources[3] = {node, node, 0}, targets[3] = {model->nodes - 1, 0, model->nodes / 2}, logits[15];
    uint32_t offsets[2] = {0, 2};
    uint64_t *starts = malloc(8 * (model->nodes + 1));
    int32_t *classes = malloc(12 * model->classes);
    int64_t rows[15] = {node, 0};
    int16_t inputs[3 * 30];
    n2b_reasons reasons[3];
    uint8_t verdicts[3];
    CALL(n2b_logits(model, rows, rows + 1, 1, logits));
    CALL(n2b_check_many(model, sources, targets, 3, N2B_ALARM_10_PERCENT, verdicts));
    CALL(n2b_top_k_many(model, targets, 2, 5, rows, logits));
    CALL(n2b_explain_many(model, sources, targets, 3, reasons));
    CALL(n2b_classify_many(model, targets, 3, classes));
    CALL(n2b_find_many(model, "n1", offsets, 1, N2B_LEFT, logits));
    CALL(n2b_inputs(model, sources, targets, 3, inputs));
    if (n2b_unpack_links(model, starts, NULL) == N2B_OK) {
        uint32_t *links = malloc(4 * starts[model->nodes]);
        n2b_unpack_links(model, starts, links);
        free(links);
    }
    free(starts);
    free(classes);
#endif
}

static void query(const n2b_model *model, uint32_t node) {
    uint32_t others[3] = {model->nodes - 1, 0, model->nodes / 2}, same[3] = {node, node, node}, found;
    uint32_t *code = malloc(model->bits / 8);
    int32_t scores[3], *classes = malloc(4 * model->classes);
    n2b_filter filter = {others, node & 1 ? others : NULL, 1, 3};
    char name[N2B_MAX_NAME + 1];
    n2b_hit hits[5];
    n2b_newcomer newcomer;
    n2b_reasons reasons;
    n2b_verdict verdict;
    n2b_search search;
    n2b_side side;

    if (!CALL(n2b_name(model, node, name, sizeof name))) strcpy(name, node & 1 ? "n1" : "1");
    if (CALL(n2b_find(model, name, strlen(name), N2B_RIGHT, &found))) REQUIRE(found < model->nodes);
    if (CALL(n2b_score(model, node, 0, scores))) REQUIRE(n2b_probability(model, *scores) - 1 < 65535);
    REQUIRE(n2b_probability(model, (int32_t)node) && *n2b_kernel_name(model));
    CALL(n2b_score_codes(model, node, 0, scores));
    CALL(n2b_score_pairs(model, same, others, 3, scores));
    CALL(n2b_side_of(model, node, &side));
    CALL(n2b_check_link(model, node, others[0], N2B_ALARM_5_PERCENT, &verdict));
    if (CALL(n2b_classify(model, node, classes))) n2b_probability(model, classes[0]);
    CALL(n2b_class_name(model, node % 4, name, 8));
    if (CALL(n2b_explain(model, node, others[2], &reasons))) REQUIRE(!reasons.count || reasons.via[0] < model->nodes);
    CALL(n2b_top_k(model, node, hits, 5, &found));
    CALL(n2b_similar(model, node, hits, 5, &found));
    CALL(n2b_search_begin(&search, model, node, hits, 5));
    search.filter = &filter;
    run_search(&search, model, hits, node * 7);
    CALL(n2b_derive(model, others, node % 4, N2B_LEFT, code, &newcomer));
    CALL(n2b_score_newcomer(model, &newcomer, node, scores));
    CALL(n2b_explain_newcomer(model, &newcomer, node, &reasons));
    CALL(n2b_search_begin_newcomer(&search, model, &newcomer, hits, 5));
    run_search(&search, model, hits, 999 - node % 5);
    in_bulk(model, node);
    free(code);
    free(classes);
}

/* The file's last bytes serve as the widths and operations of a patch with a valid header. */
static void patch(const n2b_model *model, const file *from) {
    uint32_t header[6] = {0x50324E89u, N2B_FORMAT_VERSION, model->size, model->checksum, model->size, 0};
    uint8_t page[32], *slot = malloc(model->size);
    size_t size = from->size < 160 ? from->size : 160;
    n2b_patch state;
    REQUIRE(CALL(n2b_patch_begin(&state, model, write_slot, slot, model->size, page, sizeof page)) == !!model->nodes);
    n2b_patch_feed(&state, header, sizeof header);
    n2b_patch_feed(&state, from->bytes + from->size - size, size);
    free(slot);
}

/* They also choose what is learned, and spoil a byte of the log before it is replayed and merged. */
static void learn(n2b_model *model, const file *from) {
    enum { CAPACITY = 160, MEMORY = 3000 };
    n2b_journal journal = {NULL, 0, CAPACITY, write_slot, calloc(CAPACITY, 1), malloc(MEMORY), MEMORY, 3};
    const uint8_t *last = from->bytes + from->size;
    uint32_t at, node;
    CALL(n2b_journal_open(&journal, model));
    for (at = 3; at < 60 && at <= from->size; at += 3) {
        const uint8_t *bytes = last - at;
        if (at % 12 == 3) CALL(n2b_add_node(&journal, (const char *)bytes, 2, (n2b_side)(bytes[2] & 1), &node));
        node = model->nodes - 1 - bytes[1] % 4;
        CALL((bytes[2] & 3 ? n2b_add_link : n2b_remove_link)(&journal, bytes[0] % 8, node));
    }
    query(model, model->nodes - 1);
    if (from->size) ((uint8_t *)journal.context)[model->checksum % CAPACITY] ^= last[-1];
    journal.log = journal.context;
    journal.log_size = model->checksum % 2 ? CAPACITY : journal.used;
    CALL(n2b_journal_open(&journal, model));
    journal.write = NULL;
    CALL(n2b_journal_merge(&journal, journal.log, journal.log_size));
    query(model, model->checksum % 8);
    free(journal.context);
    free(journal.memory);
}

static void exercise(n2b_model *model, const file *from) {
    static const char *const kernels[] = {"portable", "avx2", "avx512", "neon"};
    model->codes_only = model->checksum % 5 == 0;
    if (model->nodes && model->checksum % 3) n2b_use_kernel(model, kernels[model->checksum / 3 % 4]);
    query(model, (model->checksum >> 8) % (model->nodes + 1));
    patch(model, from);
    learn(model, from);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint32_t fields[2] = {(uint32_t)size, 0};
    uint8_t *bytes = malloc(size), *buffer;
    file source = {bytes, size};
    size_t buffer_size = 40000;
    n2b_model model;

    memcpy(bytes, data, size);
    if (size >= 16) {
        fields[1] = seal(bytes, fields[0]);
        memcpy(bytes + 8, fields, sizeof fields);
    }
    memset(&model, 0xA5, sizeof model);
    if (n2b_open(&model, bytes, size) == N2B_OK) buffer_size = n2b_min_buffer(model.bits) + fields[1] % 3 * 601;
    exercise(&model, &source);

    /* Now and then: a model or buffer that is misaligned, a buffer that is too small, and reads that fail. */
    memset(&model, 0xA5, sizeof model);
    if (fields[1] % 16 == 1) buffer_size = fields[1] / 16 % 400;
    if (fields[1] % 16 == 2) source.size = size * (fields[1] / 16 % 4) / 4;
    buffer = malloc(buffer_size + 4);
    if (fields[1] % 16 == 3) n2b_open(&model, bytes + 1, size - 1);
    else n2b_open_reader(&model, read_file, &source, buffer + 4 - (fields[1] % 16 == 4), buffer_size);
    if (fields[1] % 16 == 5) source.size /= 2;
    exercise(&model, &source);
    free(buffer);
    free(bytes);
    return 0;
}
