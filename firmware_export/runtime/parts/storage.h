/* ---- Reaching a model's bytes, in place or through the read callback ----
 * A failed read leaves stale bytes and sets a flag that `outcome` reports. That is safe because no code trusts
 * what it reads, and it spares every caller a check. */

enum { SMALL_WINDOW, QUERY_WINDOW, BIAS_WINDOW, CODE_WINDOW, WINDOWS };
enum { SMALL_WINDOW_SIZE = 64, READER_SIZE = 96 };

typedef struct {
    uint32_t place;      /* in the buffer, counted from the reader */
    uint32_t start, end; /* the part of the file that it holds */
} window;

struct n2b_reader { /* lies at the start of the caller's buffer */
    n2b_read_fn read;
    void *context;
    uint32_t failed, nodes; /* how many the code and bias windows hold */
    window windows[WINDOWS];
};

typedef char reader_fits_its_room[sizeof(struct n2b_reader) + 4 <= READER_SIZE ? 1 : -1];

/* The bytes from `offset` up to `end`, which the caller knows to lie in the model and to fit the window. */
NOINLINE const uint8_t *fetch(const n2b_model *model, unsigned which, uint32_t offset, uint32_t end) {
    struct n2b_reader *reader = model->reader;
    window *held;
    if (!reader) return model->bytes + offset;
    held = &reader->windows[which];
    if (end > held->end || offset < held->start) {
        if (which == SMALL_WINDOW) end = offset + smaller(model->size - offset, SMALL_WINDOW_SIZE);
        held->start = offset;
        held->end = end;
        if (reader->read(reader->context, offset, (uint8_t *)reader + held->place, end - offset)) {
            reader->failed = 1;
            held->end = 0;
        }
    }
    return (const uint8_t *)reader + held->place + (offset - held->start);
}

INLINE const uint8_t *view(const n2b_model *model, unsigned which, uint32_t offset, uint32_t end) {
    return !N2B_SMALL && !model->reader ? model->bytes + offset : fetch(model, which, offset, end);
}

/* Any offset is safe: past the end lie zeros. */
HOT uint32_t byte_at(const n2b_model *model, uint32_t offset) {
    return offset < model->size ? *view(model, SMALL_WINDOW, offset, offset + 1) : 0;
}

HOT uint32_t word_at(const n2b_model *model, uint32_t offset) {
    return offset < model->size - 3 ? little_endian(view(model, SMALL_WINDOW, offset, offset + 4)) : 0;
}

/* LEB128, of at most five bytes. Moves `*offset` past it. */
HOT uint32_t varint_at(const n2b_model *model, uint32_t *offset) {
    uint32_t value = 0, bit = 0, byte;
    do {
        byte = byte_at(model, (*offset)++);
        value |= (byte & 127) << bit;
        bit += 7;
    } while (byte & 128 && bit < 35);
    return value;
}

/* Sets `*start` to the first byte of a record, and returns its length: 0 if it would leave the section. */
static uint32_t find_record(const n2b_model *model, unsigned section, uint32_t index, uint32_t *start) {
    uint32_t length = 0, hops = index % RECORD_GROUP + 1, end = model->section[section + 1];
    uint32_t at = model->section[section] + word_at(model, model->section[section] + index / RECORD_GROUP * 4);
    while (hops--) {
        at += length;
        length = varint_at(model, &at);
    }
    *start = at;
    return at <= end && length <= end - at ? length : 0;
}

HOT const uint8_t *code_of(const n2b_model *model, unsigned which, uint32_t node) {
    uint32_t offset = model->section[CODES] + node * code_size(model);
    return view(model, which, offset, offset + code_size(model));
}

HOT int32_t bias_of(const n2b_model *model, uint32_t node) {
    uint32_t offset = model->section[BIASES] + node;
    return *view(model, BIAS_WINDOW, offset, offset + 1);
}

/* `status`, unless a read has failed since this was last asked. */
HOT n2b_status outcome(const n2b_model *model, n2b_status status) {
    if (!model->reader || !model->reader->failed) return status;
    model->reader->failed = 0;
    return N2B_IO_FAILED;
}
