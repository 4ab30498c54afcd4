/* ---- Applying a patch as it streams in ---- */

enum { PATCH_HEADER_SIZE = 24 }; /* a state below this counts the header's bytes; the rest say what comes next */
enum { OPERATION = PATCH_HEADER_SIZE, LITERALS, SPLIT_GAP, DELETE_COUNT, INSERT_COUNT };
enum { INCREMENT, REPLACE, SPLIT, EDIT }; /* the low two bits of an operation */

PUBLIC n2b_status n2b_patch_begin(n2b_patch *patch, const n2b_model *base, n2b_write_fn write, void *context,
                                  uint32_t capacity, void *page, uint32_t page_size) {
    patch->status = N2B_BAD_ARGUMENT;
    if (!base->nodes || page_size <= CHECKED_FROM || page_size % ALIGNMENT) return N2B_BAD_ARGUMENT;
    patch->base = base;
    patch->write = write;
    patch->context = context;
    patch->page = (uint8_t *)page;
    patch->page_size = page_size;
    patch->capacity = capacity;
    patch->written = patch->value = patch->value_bits = patch->state = 0;
    patch->base_at = patch->filled = CHECKED_FROM;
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

static void emit_varint(n2b_patch *patch, uint32_t value) {
    for (; value > 127; value >>= 7) emit(patch, value | 128);
    emit(patch, value);
}

/* The header is the base's first 16 bytes but for the magic, then the result's size and checksum. */
static n2b_status take_header_byte(n2b_patch *patch, uint32_t byte) {
    uint32_t at = patch->state++;
    if (at < CHECKED_FROM) {
        patch->page[at] = (uint8_t)byte_at(patch->base, at);
        if (byte == (at == 3 ? 'P' : patch->page[at])) return N2B_MORE;
        return at < AT_VERSION ? N2B_NOT_A_MODEL : at < AT_SIZE ? N2B_NEWER_FORMAT : N2B_WRONG_BASE;
    }
    patch->page[at - 8] = (uint8_t)byte;
    if (patch->state < PATCH_HEADER_SIZE) return N2B_MORE;
    patch->size = little_endian(patch->page + AT_SIZE);
    patch->checksum = little_endian(patch->page + AT_CHECKSUM);
    checksum_begin(patch->lanes, patch->size);
    if (patch->size < HEADER_SIZE || patch->size % ALIGNMENT) return N2B_DAMAGED;
    return patch->size > patch->capacity ? N2B_SMALL_BUFFER : N2B_MORE;
}

static void take_number(n2b_patch *patch, uint32_t value) {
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
        patch->state = (uint8_t)(OPERATION + (value & 3));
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
        if (patch->state < PATCH_HEADER_SIZE) patch->status = (uint8_t)take_header_byte(patch, *next);
        else if (patch->state == LITERALS) {
            emit(patch, *next);
            if (!--patch->literals) patch->state = OPERATION;
        } else {
            patch->value |= (uint32_t)(*next & 127) << patch->value_bits;
            patch->value_bits += 7;
            if (*next & 128 && patch->value_bits < 32) continue;
            take_number(patch, patch->value);
            patch->value = patch->value_bits = 0;
        }
    }
    /* Asked here too, or another call on the base between two feeds would take the blame for a failed read. */
    if (patch->status == N2B_MORE) patch->status = (uint8_t)outcome(patch->base, N2B_MORE);
    return (n2b_status)patch->status;
}
