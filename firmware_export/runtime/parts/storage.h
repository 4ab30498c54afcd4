/* ---- Reaching a model's bytes, in place or through the read callback ----
 * A failed read leaves stale bytes and sets a flag that `outcome` reports. That is safe because no code trusts
 * what it reads, and it spares every caller a check. */

enum { QUERY_WINDOW, BIAS_WINDOW, CODE_WINDOW, WINDOWS }; /* for runs of bytes; single bytes and words use lines */
enum { LINE = 64 };

typedef struct {
    uint32_t place;      /* in the buffer, counted from the reader */
    uint32_t start, end; /* the part of the file that it holds */
} window;

typedef struct {
    uint32_t end; /* of the part of the file that it holds, or 0 */
    uint32_t words[LINE / 4];
} line;

struct n2b_reader { /* lies at the start of the caller's buffer, so it is all words; its lines follow it */
    uint32_t failed, line_mask, nodes; /* how many the code and bias windows hold */
    window windows[WINDOWS];
};

typedef char reader_fits_its_room[sizeof(struct n2b_reader) + sizeof(line) <= N2B_MIN_BUFFER(0) ? 1 : -1];

INLINE line *lines_of(struct n2b_reader *reader) { return (line *)(void *)(reader + 1); }

/* The bytes from `offset` up to `end`, which the caller knows to lie in the model and to fit the window. */
NOINLINE const uint8_t *fetch(const n2b_model *model, unsigned which, uint32_t offset, uint32_t end) {
    struct n2b_reader *reader = model->reader;
    window *held = &reader->windows[which];
    if (end > held->end || offset < held->start) {
        held->start = offset;
        held->end = end;
        if (model->read(model->context, offset, (uint8_t *)reader + held->place, end - offset)) {
            reader->failed = 1;
            held->end = 0;
        }
    }
    return (const uint8_t *)reader + held->place + (offset - held->start);
}

INLINE const uint8_t *view(const n2b_model *model, unsigned which, uint32_t offset, uint32_t end) {
    return LIKELY(model->in_place) ? model->bytes + offset : fetch(model, which, offset, end);
}

NOINLINE uint32_t fetch_word(const n2b_model *model, uint32_t offset) {
    struct n2b_reader *reader = model->reader;
    uint32_t start = offset / LINE * LINE;
    line *held;
    if (offset >= model->size) return 0;
    held = lines_of(reader) + (offset / LINE & reader->line_mask);
    if (held->end <= offset || held->end - start > LINE) {
        held->end = start + smaller(model->size - start, LINE);
        if (model->read(model->context, start, held->words, held->end - start)) {
            reader->failed = 1;
            held->end = 0;
        }
    }
    return aligned_word((const uint8_t *)&held->words[offset % LINE / 4]);
}

/* The word at a multiple of 4. Any such offset is safe: past the end lie zeros. */
INLINE uint32_t word_at(const n2b_model *model, uint32_t offset) {
    return LIKELY(offset < model->in_place) ? aligned_word(model->bytes + offset) : fetch_word(model, offset);
}

INLINE uint32_t byte_at(const n2b_model *model, uint32_t offset) {
    if (LIKELY(offset < model->in_place)) return model->bytes[offset];
    return fetch_word(model, offset / 4 * 4) >> offset % 4 * 8 & 255;
}

INLINE uint32_t short_at(const n2b_model *model, uint32_t offset) {
    return word_at(model, offset / 4 * 4) >> offset % 4 * 8 & 0xFFFF;
}

/* The 32 bits that start at `bit`, which is below 32, of the word at `offset`. */
ALWAYS_INLINE uint32_t bits_at(const n2b_model *model, uint32_t offset, uint32_t bit) {
    uint32_t low, high;
    if (LIKELY(offset < model->in_place && offset + 4 < model->in_place))
        low = aligned_word(model->bytes + offset), high = aligned_word(model->bytes + offset + 4);
    else low = word_at(model, offset), high = word_at(model, offset + 4);
    return low >> bit | high << 1 << (31 - bit);
}

/* In a section of fields of `width` bits: 32 bits of one, from its bit `skip`, with zeros for those past its end. */
INLINE uint32_t field_at(const n2b_model *model, unsigned section, uint32_t index, uint32_t width, uint32_t skip) {
    uint32_t bit = index % 32 * width + skip, word = index / 32 * width + bit / 32;
    if (skip >= width || word >= section_size(model, section) / 4) return 0;
    return bits_at(model, model->section[section] + 4 * word, bit % 32) & low_bits(smaller(width - skip, 32));
}

/* LEB128, of at most five bytes. Moves `*offset` past it. */
INLINE uint32_t varint_at(const n2b_model *model, uint32_t *offset) {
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

/* `status`, unless a read has failed since this was last asked. */
INLINE n2b_status outcome(const n2b_model *model, n2b_status status) {
    if (!model->reader || !model->reader->failed) return status;
    model->reader->failed = 0;
    return N2B_IO_FAILED;
}
