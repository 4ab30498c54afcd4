/* ---- Opening: after it, every table that is read in runs is known to lie inside the model ---- */

PUBLIC const char *n2b_status_text(n2b_status status) {
    switch (status) {
    case N2B_OK: return "ok";
    case N2B_MORE: return "unfinished";
    case N2B_NOT_A_MODEL: return "not an n2b file";
    case N2B_NEWER_FORMAT: return "upgrade n2b";
    case N2B_DAMAGED: return "damaged";
    case N2B_MISALIGNED: return "misaligned";
    case N2B_SMALL_BUFFER: return "buffer too small";
    case N2B_IO_FAILED: return "I/O failed";
    case N2B_UNKNOWN_NAME: return "unknown name";
    case N2B_BAD_INDEX: return "bad index";
    case N2B_ABSENT: return "not in model";
    case N2B_WRONG_BASE: return "for another model";
    case N2B_OLDER_FORMAT: return "older format: run n2b-edge export on the model again";
    case N2B_REMOVED: return "node was removed";
    case N2B_FULL: return "journal full";
    default: return "bad argument";
    }
}

PUBLIC size_t n2b_min_buffer(uint32_t bits) { return N2B_MIN_BUFFER(bits); }

/* A model with no nodes and no bytes, so that a caller who ignores a failure gets errors rather than garbage. */
NOINLINE void close_model(n2b_model *model) {
    uint32_t section;
    model->nodes = model->stored_nodes = model->bits = model->classes = model->parts = model->codes_only = 0;
    model->size = model->in_place = model->checksum = 0;
    model->weight = model->bias_weight = model->intercept = 0;
    model->most_links = model->kernel = model->traits = model->slot_bits = model->number_bits = model->hub_level = 0;
    model->shift = 8;
    model->bytes = NULL;
    model->reader = NULL;
    model->journal = NULL;
    for (section = 0; section <= SECTIONS; section++) model->section[section] = 0;
}

/* Starts with model->size set to the bytes available. */
static n2b_status read_header(n2b_model *model) {
    uint32_t version = word_at(model, AT_VERSION), size = word_at(model, AT_SIZE), section, start = HEADER_SIZE;
    if (word_at(model, AT_MAGIC) != MODEL_MAGIC) return N2B_NOT_A_MODEL;
    if (version > N2B_FORMAT_VERSION) return N2B_NEWER_FORMAT;
    if (version && version < N2B_FORMAT_VERSION) return N2B_OLDER_FORMAT;
    if (!version || size > model->size || size < HEADER_SIZE || size % ALIGNMENT) return N2B_DAMAGED;
    model->size = size;
    model->in_place = smaller(model->in_place, size);
    model->checksum = word_at(model, AT_CHECKSUM);
    model->nodes = model->stored_nodes = word_at(model, AT_NODES);
    model->bits = word_at(model, AT_BITS);
    model->classes = word_at(model, AT_CLASSES);
    model->parts = word_at(model, AT_PARTS);
    model->most_links = (uint16_t)short_at(model, AT_MOST_LINKS);
    model->number_bits = (uint8_t)byte_at(model, AT_NUMBER_BITS);
    model->traits = (uint8_t)byte_at(model, AT_TRAITS);
    model->hub_level = (uint8_t)level_of_degree(model->most_links);
    model->slot_bits = (uint8_t)(highest_bit(model->nodes | 1) + 1);
    for (section = 0; section <= SECTIONS; section++) {
        uint32_t next = model->section[section] = word_at(model, AT_SECTIONS + 4 * section);
        if (next % ALIGNMENT || next < start) return N2B_DAMAGED;
        start = next;
    }
    if (start != size || !model->bits || model->bits % 32 || model->bits > N2B_MAX_BITS) return N2B_DAMAGED;
    if (!model->nodes || model->nodes > MAX_NODES || model->classes > MAX_CLASSES) return N2B_DAMAGED;
    if (model->most_links < CHUNK || model->most_links > MAX_MOST_LINKS) return N2B_DAMAGED;
    return model->number_bits > 64 || model->traits > MAX_TRAITS ? N2B_DAMAGED : N2B_OK;
}

/* Whether a section of codes has this many, and the section after it as many bytes. */
static int holds_codes(const n2b_model *model, unsigned section, uint32_t count) {
    uint32_t words = model->bits / 32;
    if (count / 256 * words >> 23) return 0; /* so that the next product cannot overflow */
    return count * words <= section_size(model, section) / 4 && count <= section_size(model, section + 1);
}

/* Only these are read in runs; all else goes through byte_at and word_at, which check each offset. */
static int tables_are_whole(const n2b_model *model) {
    uint32_t blocks = section_size(model, BLOCK_REACHES) ? (model->nodes / BLOCK + BLOCK - 1) / BLOCK * BLOCK : 0;
    if (model->parts & N2B_HAS_LINKS && section_size(model, DEGREES) < model->nodes) return 0;
    if (is_directed(model) && section_size(model, SOURCE_BIASES) < model->nodes) return 0;
    if (model->parts & N2B_HAS_LINK_HEAD && !(model->parts & N2B_HAS_LINKS)) return 0;
    return holds_codes(model, CODES, model->nodes) && holds_codes(model, BLOCK_CODES, blocks) &&
           model->classes * class_head_size(model) <= section_size(model, CLASS_HEADS);
}

static int read_head(n2b_model *model) {
    uint32_t head = model->section[HEADS];
    model->shift = byte_at(model, head + HEAD_SHIFT);
    model->weight = (int32_t)byte_at(model, head + HEAD_WEIGHT);
    model->bias_weight = (int32_t)byte_at(model, head + HEAD_BIAS_WEIGHT);
    model->intercept = (int32_t)word_at(model, head + HEAD_INTERCEPT);
    return model->shift >= 8 && model->shift <= 14 && model->weight <= MAX_WEIGHT && model->bias_weight <= MAX_WEIGHT &&
           model->intercept >= -0x400000L && model->intercept <= 0x400000L;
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
    uint32_t bits = model->bits;
    if (status == N2B_OK && !(tables_are_whole(model) && read_head(model) && checksum_holds(model)))
        status = N2B_DAMAGED;
    status = outcome(model, status);
    if (status == N2B_OK) model->kernel = (uint8_t)fastest_kernel();
    else close_model(model);
    if (status == N2B_SMALL_BUFFER) model->bits = bits;
    return status;
}

PUBLIC n2b_status n2b_open(n2b_model *model, const void *bytes, size_t size) {
    close_model(model);
    if (!bytes || size < 4) return N2B_NOT_A_MODEL;
    if ((uintptr_t)bytes % 4) return N2B_MISALIGNED;
    model->bytes = (const uint8_t *)bytes;
    model->size = model->in_place = ((uint32_t)size == size ? (uint32_t)size : 0xFFFFFFFFu) / 4 * 4;
    return finish_opening(model, read_header(model));
}

static void use_lines(struct n2b_reader *reader, uint32_t count) {
    reader->line_mask = count - 1;
    while (count--) lines_of(reader)[count].end = 0;
}

/* Shares out the `size` bytes that start at the reader. Up to half of what is spare goes to lines. Sizes are counted
 * up, since a Cortex-M0 cannot divide. */
static void share_buffer(struct n2b_reader *reader, uint32_t size, uint32_t code) {
    enum { MOST_NODES = 1 << 15 }; /* longer reads gain nothing */
    uint32_t lines = 1, nodes = BLOCK, spare = size - sizeof *reader - code - BLOCK * (code + 1), place, which;
    while (4 * lines * sizeof(line) <= spare) lines *= 2;
    use_lines(reader, lines);
    place = reader->windows[QUERY_WINDOW].place = (uint32_t)(sizeof *reader + lines * sizeof(line));
    place += code;
    while (nodes < MOST_NODES && place + (nodes + BLOCK) * (code + 1) <= size) nodes += BLOCK;
    reader->nodes = nodes;
    reader->windows[BIAS_WINDOW].place = place;
    reader->windows[CODE_WINDOW].place = place + nodes;
    for (which = 0; which < WINDOWS; which++) reader->windows[which].start = reader->windows[which].end = 0;
}

PUBLIC n2b_status n2b_open_reader(n2b_model *model, n2b_read_fn read, void *context, void *buffer, size_t buffer_size) {
    enum { MOST_USED = 1 << 26 };
    uint32_t size = buffer_size < MOST_USED ? (uint32_t)buffer_size : (uint32_t)MOST_USED;
    struct n2b_reader *reader = (struct n2b_reader *)buffer;
    n2b_status status;
    close_model(model);
    if ((uintptr_t)buffer % 4) return N2B_MISALIGNED;
    if (!buffer || size < N2B_MIN_BUFFER(0)) return N2B_SMALL_BUFFER;
    if (!read) return N2B_BAD_ARGUMENT;
    model->reader = reader;
    model->size = 0xFFFFFFF0u;
    model->read = read;
    model->context = context;
    reader->failed = 0;
    use_lines(reader, 1);
    status = read_header(model);
    if (status == N2B_OK && size < N2B_MIN_BUFFER(model->bits)) status = N2B_SMALL_BUFFER;
    if (status == N2B_OK) share_buffer(reader, size, code_size(model));
    return finish_opening(model, status);
}
