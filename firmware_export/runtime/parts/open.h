/* ---- Opening: after it, every fixed-size table is known to lie inside the model ---- */

PUBLIC const char *n2b_status_text(n2b_status status) {
    const char *text = "ok\0not finished\0not an n2b file\0newer format: upgrade n2b\0damaged or cut short\0"
                       "address not a multiple of 4\0buffer too small\0read or write failed\0unknown name\0"
                       "index out of range\0not in this model\0patch is for another model\0bad argument";
    uint32_t skip = smaller((uint32_t)status, N2B_BAD_ARGUMENT);
    while (skip) skip -= !*text++;
    return text;
}

PUBLIC size_t n2b_min_buffer(uint32_t bits) { return N2B_MIN_BUFFER(bits); }

/* Closed, so that a caller who ignores a failure gets errors rather than garbage. */
static n2b_status refuse(n2b_model *model, n2b_status status) {
    model->nodes = model->classes = model->parts = model->size = model->kernel = 0;
    model->shift = 8;
    model->reader = NULL;
    return status;
}

/* Starts with model->size set to the bytes available. */
static n2b_status read_header(n2b_model *model) {
    uint32_t available = model->size, size, section;
    if (word_at(model, AT_MAGIC) != MODEL_MAGIC) return N2B_NOT_A_MODEL;
    if (word_at(model, AT_VERSION) > N2B_FORMAT_VERSION) return N2B_NEWER_FORMAT;
    size = word_at(model, AT_SIZE);
    if (word_at(model, AT_VERSION) != N2B_FORMAT_VERSION || size > available || size < HEADER_SIZE) return N2B_DAMAGED;
    model->size = size;
    model->checksum = word_at(model, AT_CHECKSUM);
    model->nodes = word_at(model, AT_NODES);
    model->bits = word_at(model, AT_BITS);
    model->classes = word_at(model, AT_CLASSES);
    model->name_seed = word_at(model, AT_NAME_SEED);
    model->name_slots = word_at(model, AT_NAME_SLOTS);
    for (section = 0; section <= SECTIONS; section++) {
        model->section[section] = word_at(model, AT_SECTIONS + 4 * section);
        if (model->section[section] % ALIGNMENT || (section && model->section[section] < model->section[section - 1]))
            return N2B_DAMAGED;
    }
    if (model->section[CODES] != HEADER_SIZE || model->section[SECTIONS] != size) return N2B_DAMAGED;
    if (model->bits % 32 || model->bits - 1 >= N2B_MAX_BITS || model->nodes - 1 >= MAX_NODES) return N2B_DAMAGED;
    model->parts = word_at(model, AT_FLAGS) & N2B_SIDES_SHARE_NAMES;
    if (section_size(model, NAMES)) model->parts |= N2B_HAS_NAMES;
    if (section_size(model, NAME_HASHES)) model->parts |= N2B_HAS_NAME_HASHES;
    if (section_size(model, LINKS)) model->parts |= N2B_HAS_LINKS;
    if (section_size(model, SIDES)) model->parts |= N2B_IS_BIPARTITE;
    return N2B_OK;
}

NOINLINE int holds(const n2b_model *model, unsigned section, uint32_t count, uint32_t size) {
    return (uint64_t)count * size <= section_size(model, section);
}

static int sections_are_whole(const n2b_model *model) {
    uint32_t blocks = section_size(model, BLOCK_REACHES) ? (model->nodes / BLOCK + BLOCK - 1) / BLOCK * BLOCK : 0;
    return holds(model, CODES, model->nodes, code_size(model)) && holds(model, BIASES, model->nodes, 1) &&
           holds(model, BLOCK_CODES, blocks, code_size(model)) && holds(model, BLOCK_REACHES, blocks, 1) &&
           holds(model, HEADS, 1, HEAD_SIZE) && holds(model, NAME_TABLE, model->name_slots, slot_size(model)) &&
           model->classes <= MAX_CLASSES && holds(model, CLASS_HEADS, model->classes, class_head_size(model));
}

static int read_head(n2b_model *model) {
    uint32_t head = model->section[HEADS], intercept = word_at(model, head + HEAD_INTERCEPT);
    model->shift = byte_at(model, head + HEAD_SHIFT);
    model->weight = (int32_t)byte_at(model, head + HEAD_WEIGHT);
    model->bias_weight = (int32_t)byte_at(model, head + HEAD_BIAS_WEIGHT);
    model->intercept = (int32_t)intercept;
    return number_at(model, head, 2) == model->bits && model->shift >= 8 && model->shift <= 14 &&
           (model->weight | model->bias_weight) <= MAX_WEIGHT && (uint32_t)(intercept + 0x400000u) <= 0x800000u;
}

static int checksum_holds(const n2b_model *model) {
    uint32_t lanes[4], at, end, step = model->reader ? model->reader->windows[CODE_WINDOW].capacity : model->size;
    checksum_begin(lanes, model->size);
    for (at = CHECKED_FROM; at < model->size && !(model->reader && model->reader->failed); at = end) {
        end = at + smaller(step, model->size - at);
        checksum_add(lanes, view(model, CODE_WINDOW, at, end), end - at);
    }
    return checksum_end(lanes, model->size) == model->checksum;
}

static n2b_status finish_opening(n2b_model *model, n2b_status status) {
    if (status == N2B_OK && !(sections_are_whole(model) && read_head(model) && checksum_holds(model)))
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

/* Empties a window and puts it at `place`. Returns the place after it. */
NOINLINE uint32_t lay_window(window *held, uint32_t place, uint32_t capacity) {
    held->place = place;
    held->capacity = capacity;
    held->start = held->end = 0;
    return place + capacity;
}

PUBLIC n2b_status n2b_open_reader(n2b_model *model, n2b_read_fn read, void *context, void *buffer, size_t buffer_size) {
    enum { MOST_BLOCKS = 1024 }; /* longer reads gain nothing */
    struct n2b_reader *reader;
    uint32_t place, blocks = 1;
    n2b_status status;
    model->bits = 0;
    if (!read || !buffer) return refuse(model, N2B_BAD_ARGUMENT);
    if ((uintptr_t)buffer % 4) return refuse(model, N2B_MISALIGNED);
    if (buffer_size < N2B_MIN_BUFFER(0)) return refuse(model, N2B_SMALL_BUFFER);
    place = (uint32_t)((uintptr_t)buffer % sizeof(void *));
    reader = (struct n2b_reader *)(void *)((uint8_t *)buffer + place);
    reader->read = read;
    reader->context = context;
    reader->failed = 0;
    place = lay_window(&reader->windows[SMALL_WINDOW], READER_SIZE - place, SMALL_WINDOW_SIZE);
    model->bytes = NULL;
    model->reader = reader;
    model->size = 0xFFFFFFFFu;
    status = read_header(model);
    if (status == N2B_OK && buffer_size < N2B_MIN_BUFFER(model->bits)) status = N2B_SMALL_BUFFER;
    if (status == N2B_OK) {
        size_t spare = buffer_size - N2B_MIN_BUFFER(model->bits), block_size = BLOCK * (code_size(model) + 1);
        for (; spare >= block_size && blocks < MOST_BLOCKS; spare -= block_size) blocks++; /* no divide on an M0 */
        place = lay_window(&reader->windows[BIAS_WINDOW], place, blocks * BLOCK);
        place = lay_window(&reader->windows[CODE_WINDOW], place, blocks * BLOCK * code_size(model));
        lay_window(&reader->windows[QUERY_WINDOW], place, code_size(model));
    }
    return finish_opening(model, status);
}
