/* ---- Opening: after it, every fixed-size table is known to lie inside the model ---- */

PUBLIC const char *n2b_status_text(n2b_status status) {
    const char *text =
        "ok\0unfinished\0not an n2b file\0upgrade n2b\0damaged\0misaligned\0buffer too small\0I/O failed\0"
        "unknown name\0bad index\0not in model\0for another model\0bad argument";
    uint32_t skip = smaller((uint32_t)status, N2B_BAD_ARGUMENT);
    while (skip) skip -= !*text++;
    return text;
}

PUBLIC size_t n2b_min_buffer(uint32_t bits) { return N2B_MIN_BUFFER(bits); }

/* Closed, so that a caller who ignores a failure gets errors rather than garbage. */
NOINLINE n2b_status refuse(n2b_model *model, n2b_status status) {
    model->nodes = model->classes = model->parts = model->size = model->kernel = 0;
    model->shift = 8;
    model->reader = NULL;
    return status;
}

/* Starts with model->size set to the bytes available. */
static n2b_status read_header(n2b_model *model) {
    uint32_t version = word_at(model, AT_VERSION), size = word_at(model, AT_SIZE), section, start = HEADER_SIZE;
    if (word_at(model, AT_MAGIC) != MODEL_MAGIC) return N2B_NOT_A_MODEL;
    if (version > N2B_FORMAT_VERSION) return N2B_NEWER_FORMAT;
    if (!version || size > model->size || size < HEADER_SIZE) return N2B_DAMAGED;
    model->size = size;
    model->checksum = word_at(model, AT_CHECKSUM);
    model->nodes = word_at(model, AT_NODES);
    model->bits = word_at(model, AT_BITS);
    model->classes = word_at(model, AT_CLASSES);
    model->parts = word_at(model, AT_PARTS);
    for (section = 0; section <= SECTIONS; section++) {
        uint32_t next = model->section[section] = word_at(model, AT_SECTIONS + 4 * section);
        if (next % ALIGNMENT || next < start) return N2B_DAMAGED;
        start = next;
    }
    if (start != size || model->bits % 32 || model->bits - 1 >= N2B_MAX_BITS || model->nodes - 1 >= MAX_NODES)
        return N2B_DAMAGED;
    return N2B_OK;
}

/* Only these are read in runs; all else goes through byte_at and word_at, which check each offset. */
static int tables_are_whole(const n2b_model *model) {
    uint32_t section, rows = model->nodes, words = model->bits / 32;
    for (section = CODES; section <= BLOCK_CODES; section += 2) {
        if (rows / 256 * words >> 23) return 0; /* so that the next product cannot overflow */
        if (rows * words > section_size(model, section) / 4 || rows > section_size(model, section + 1)) return 0;
        rows = section_size(model, BLOCK_REACHES) ? (rows / BLOCK + BLOCK - 1) / BLOCK * BLOCK : 0;
    }
    return model->classes <= MAX_CLASSES && model->classes * class_head_size(model) <= section_size(model, CLASS_HEADS);
}

static int read_head(n2b_model *model) {
    uint32_t head = model->section[HEADS], intercept = word_at(model, head + HEAD_INTERCEPT);
    uint32_t factors = word_at(model, head + HEAD_FACTORS);
    model->shift = factors & 255;
    model->weight = factors >> 8 & 255;
    model->bias_weight = factors >> 16 & 255;
    model->intercept = (int32_t)intercept;
    return model->shift - 8 <= 6 && (model->weight | model->bias_weight) <= MAX_WEIGHT &&
           (uint32_t)(intercept + 0x400000u) <= 0x800000u;
}

static int checksum_holds(const n2b_model *model) {
    const struct n2b_reader *reader = model->reader;
    uint32_t lanes[4], at, size;
    checksum_begin(lanes, model->size);
    for (at = CHECKED_FROM; (size = model->size - at) != 0; at += size) {
        if (reader && reader->failed) return 0;
        if (reader) size = smaller(size, reader->nodes * code_size(model));
        checksum_add(lanes, view(model, CODE_WINDOW, at, at + size), size);
    }
    return checksum_end(lanes, model->size) == model->checksum;
}

static n2b_status finish_opening(n2b_model *model, n2b_status status) {
    if (status == N2B_OK && !(tables_are_whole(model) && read_head(model) && checksum_holds(model)))
        status = N2B_DAMAGED;
    status = outcome(model, status);
    if (status != N2B_OK) return refuse(model, status);
    for (model->kernel = KERNELS - 1; !can_run(model->kernel);) model->kernel--;
    return N2B_OK;
}

PUBLIC n2b_status n2b_open(n2b_model *model, const void *bytes, size_t size) {
    if (!bytes || size < 4) return refuse(model, N2B_NOT_A_MODEL);
    if ((uintptr_t)bytes % 4) return refuse(model, N2B_MISALIGNED);
    model->bytes = (const uint8_t *)bytes;
    model->reader = NULL;
    model->size = (uint32_t)size == size ? (uint32_t)size : 0xFFFFFFFFu;
    return finish_opening(model, read_header(model));
}

PUBLIC n2b_status n2b_open_reader(n2b_model *model, n2b_read_fn read, void *context, void *buffer, size_t buffer_size) {
    enum { MOST_NODES = 1 << 15 }; /* longer reads gain nothing */
    uint32_t skipped = (uint32_t)((uintptr_t)buffer % sizeof(void *)), which, nodes = BLOCK;
    struct n2b_reader *reader;
    n2b_status status;
    model->bits = 0;
    if (skipped % 4) return refuse(model, N2B_MISALIGNED);
    if (buffer_size < N2B_MIN_BUFFER(0)) return refuse(model, N2B_SMALL_BUFFER);
    model->reader = reader = (struct n2b_reader *)(void *)((uint8_t *)buffer + skipped);
    model->size = 0xFFFFFFFFu;
    reader->read = read;
    reader->context = context;
    reader->failed = 0;
    for (which = 0; which < WINDOWS; which++) reader->windows[which].end = 0;
    reader->windows[SMALL_WINDOW].place = READER_SIZE - skipped;
    reader->windows[QUERY_WINDOW].place = READER_SIZE - skipped + SMALL_WINDOW_SIZE;
    status = read_header(model);
    if (status == N2B_OK) {
        uint32_t place = reader->windows[QUERY_WINDOW].place + code_size(model);
        if (buffer_size < N2B_MIN_BUFFER(model->bits)) status = N2B_SMALL_BUFFER;
        /* Counted up, since a Cortex-M0 cannot divide. */
        while (nodes < MOST_NODES && place + (nodes + BLOCK) * (code_size(model) + 1) <= buffer_size) nodes += BLOCK;
        reader->nodes = nodes;
        reader->windows[BIAS_WINDOW].place = place;
        reader->windows[CODE_WINDOW].place = place + nodes;
    }
    return finish_opening(model, status);
}
