/* ---- Applying a patch as it streams in ---- */

enum { /* what the next bytes of the patch are */
    PATCH_MAGIC_FIELD,
    PATCH_VERSION,
    BASE_SIZE,
    BASE_CHECKSUM,
    RESULT_SIZE,
    RESULT_CHECKSUM,
    OPERATION,
    SPLIT_GAP,
    DELETE_COUNT,
    INSERT_COUNT,
    LITERALS
};
enum { INCREMENT, REPLACE, SPLIT, EDIT }; /* the low two bits of an operation */

PUBLIC n2b_status n2b_patch_begin(n2b_patch *patch, const n2b_model *base, n2b_write_fn write, void *context,
                                  uint32_t capacity, void *page, uint32_t page_size) {
    patch->status = N2B_BAD_ARGUMENT;
    if (!base->nodes || !write || !page || !page_size || page_size % ALIGNMENT) return N2B_BAD_ARGUMENT;
    patch->base = base;
    patch->write = write;
    patch->context = context;
    patch->page = (uint8_t *)page;
    patch->page_size = page_size;
    patch->capacity = capacity;
    patch->filled = patch->written = patch->value = patch->value_bits = 0;
    patch->base_at = CHECKED_FROM;
    patch->state = PATCH_MAGIC_FIELD;
    patch->status = N2B_MORE;
    return N2B_OK;
}

/* The last page is written only if the checksum holds, so a wrong result is never complete. */
NOINLINE void flush_page(n2b_patch *patch) {
    uint32_t skip = patch->written ? 0 : CHECKED_FROM;
    int is_last = patch->written + patch->filled == patch->size;
    checksum_add(patch->lanes, patch->page + skip, patch->filled - skip);
    if (is_last) patch->status = checksum_end(patch->lanes, patch->size) == patch->checksum ? N2B_OK : N2B_DAMAGED;
    patch->status = (uint8_t)outcome(patch->base, (n2b_status)patch->status);
    if (patch->status <= N2B_MORE && patch->write(patch->context, patch->written, patch->page, patch->filled))
        patch->status = N2B_IO_FAILED;
    patch->written += patch->filled;
    patch->filled = 0;
}

HOT void emit(n2b_patch *patch, uint32_t byte) {
    if (patch->status != N2B_MORE) return;
    patch->page[patch->filled++] = (uint8_t)byte;
    if (patch->filled == patch->page_size || patch->written + patch->filled == patch->size) flush_page(patch);
}

static void emit_word(n2b_patch *patch, uint32_t word) {
    unsigned bit;
    for (bit = 0; bit < 32; bit += 8) emit(patch, word >> bit);
}

static void emit_varint(n2b_patch *patch, uint32_t value) {
    for (; value > 127; value >>= 7) emit(patch, value | 128);
    emit(patch, value);
}

static n2b_status take_header_field(n2b_patch *patch, uint32_t value) {
    uint32_t field = patch->state++;
    if (field == PATCH_MAGIC_FIELD && value != PATCH_MAGIC) return N2B_NOT_A_MODEL;
    if (field == PATCH_VERSION && value != N2B_FORMAT_VERSION) return value ? N2B_NEWER_FORMAT : N2B_DAMAGED;
    if (field == BASE_SIZE && value != patch->base->size) return N2B_WRONG_BASE;
    if (field == BASE_CHECKSUM && value != patch->base->checksum) return N2B_WRONG_BASE;
    if (field == RESULT_SIZE) {
        if (value < HEADER_SIZE || value % ALIGNMENT) return N2B_DAMAGED;
        if (value > patch->capacity) return N2B_SMALL_BUFFER;
        patch->size = value;
    }
    if (field == RESULT_CHECKSUM) {
        patch->checksum = value;
        checksum_begin(patch->lanes, patch->size);
        emit_word(patch, MODEL_MAGIC);
        emit_word(patch, N2B_FORMAT_VERSION);
        emit_word(patch, patch->size);
        emit_word(patch, value);
    }
    return (n2b_status)patch->status;
}

static void take_number(n2b_patch *patch, uint32_t value) {
    static const uint8_t after_operation[] = {OPERATION, LITERALS, SPLIT_GAP, DELETE_COUNT};
    uint32_t state = patch->state, copies;
    patch->state = OPERATION;
    if (state == OPERATION) {
        for (copies = value >> 2; copies && patch->status == N2B_MORE; copies--) {
            if (patch->base_at >= patch->base->size) patch->status = N2B_DAMAGED;
            emit(patch, byte_at(patch->base, patch->base_at++));
        }
        if ((value & 3) == INCREMENT) emit(patch, byte_at(patch->base, patch->base_at) + 1);
        patch->base_at += (value & 3) <= REPLACE;
        patch->literals = 1;
        patch->state = after_operation[value & 3];
    } else if (state == SPLIT_GAP) {
        emit_varint(patch, value);
        emit_varint(patch, varint_at(patch->base, &patch->base_at) - value);
    } else if (state == DELETE_COUNT) {
        patch->base_at += value;
        patch->state = INSERT_COUNT;
    } else if (value) {
        patch->literals = value;
        patch->state = LITERALS;
    }
}

PUBLIC n2b_status n2b_patch_feed(n2b_patch *patch, const void *bytes, size_t size) {
    const uint8_t *next = (const uint8_t *)bytes;
    for (; size && patch->status == N2B_MORE; size--, next++) {
        int in_header = patch->state < OPERATION;
        uint32_t value;
        if (patch->state == LITERALS) {
            emit(patch, *next);
            if (!--patch->literals) patch->state = OPERATION;
            continue;
        }
        value = patch->value |= (uint32_t)(in_header ? *next : *next & 127) << patch->value_bits;
        patch->value_bits += in_header ? 8 : 7;
        if (patch->value_bits < 32 && (in_header || *next & 128)) continue;
        patch->value = patch->value_bits = 0;
        if (in_header) patch->status = (uint8_t)take_header_field(patch, value);
        else take_number(patch, value);
    }
    /* Asked here too, or another call on the base between two feeds would take the blame for a failed read. */
    if (patch->status == N2B_MORE) patch->status = (uint8_t)outcome(patch->base, N2B_MORE);
    return (n2b_status)patch->status;
}
