/* ---- Applying a patch as it streams in: docs/format.md has its bytes ---- */

enum { AT_RESULT_SIZE = 16, AT_RESULT_WIDTHS = 24, PATCH_HEADER_SIZE = AT_RESULT_WIDTHS + 4 * WIDTH_CLASSES };
enum { INCREMENT, REPLACE, RELIST, EDIT }; /* the low two bits of an operation */
enum {                                     /* what the next bytes are */
       PATCH_HEADER,
       OPERATION,
       LITERALS,
       DELETE_COUNT,
       INSERT_COUNT,
       LIST_NODE,
       LIST_ADDITIONS,
       LIST_DROPS,
       LIST_EDIT,
       ADDED_LINK
};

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

static void emit(void *context, uint32_t byte) {
    n2b_patch *patch = (n2b_patch *)context;
    if (patch->status != N2B_MORE) return;
    patch->page[patch->filled++] = (uint8_t)byte;
    if (patch->filled == patch->page_size || patch->written + patch->filled == patch->size) flush_page(patch);
}

PUBLIC n2b_status n2b_patch_begin(n2b_patch *patch, const n2b_model *base, n2b_write_fn write, void *context,
                                  uint32_t capacity, void *page, uint32_t page_size) {
    patch->status = N2B_BAD_ARGUMENT;
    if (!base->nodes || !write || page_size <= CHECKED_FROM || page_size % ALIGNMENT) return N2B_BAD_ARGUMENT;
    patch->base = base;
    patch->write = write;
    patch->context = context;
    patch->page = (uint8_t *)page;
    patch->page_size = page_size;
    patch->capacity = capacity;
    patch->written = patch->header_at = patch->number = patch->node = patch->number_bits = 0;
    patch->base_at = patch->filled = CHECKED_FROM;
    patch->packer.emit = emit;
    patch->packer.context = patch;
    patch->packer.is_directed = is_directed(base);
    patch->expected = PATCH_HEADER;
    patch->status = N2B_MORE;
    return N2B_OK;
}

/* The header is the base's first 16 bytes but for the magic, then the result's size, checksum and link widths. */
static n2b_status take_header_byte(n2b_patch *patch, uint32_t byte) {
    uint32_t at = patch->header_at++;
    if (at < AT_RESULT_SIZE) {
        patch->page[at] = (uint8_t)byte_at(patch->base, at);
        if (byte == (at == 3 ? 'P' : patch->page[at])) return N2B_MORE;
        if (at == AT_VERSION && byte < N2B_FORMAT_VERSION) return N2B_OLDER_FORMAT;
        return at < AT_VERSION ? N2B_NOT_A_MODEL : at < AT_SIZE ? N2B_NEWER_FORMAT : N2B_WRONG_BASE;
    }
    if (at < AT_RESULT_WIDTHS) patch->page[AT_SIZE + at - AT_RESULT_SIZE] = (uint8_t)byte;
    else {
        uint32_t *widths = &patch->widths[(at - AT_RESULT_WIDTHS) / 4];
        *widths = (at % 4 ? *widths : 0) | byte << at % 4 * 8;
    }
    if (patch->header_at < PATCH_HEADER_SIZE) return N2B_MORE;
    patch->expected = OPERATION;
    patch->size = little_endian(patch->page + AT_SIZE);
    patch->checksum = little_endian(patch->page + AT_CHECKSUM);
    checksum_begin(patch->lanes, patch->size);
    if (patch->size < HEADER_SIZE || patch->size % ALIGNMENT) return N2B_DAMAGED;
    return patch->size > patch->capacity ? N2B_SMALL_BUFFER : N2B_MORE;
}

/* Each function below takes a number of the patch, and returns what is expected after it. */

static uint32_t take_operation(n2b_patch *patch, uint32_t number) {
    uint32_t copies;
    for (copies = number >> 2; copies && patch->status == N2B_MORE; copies--) {
        if (patch->base_at >= patch->base->size) patch->status = N2B_DAMAGED;
        emit(patch, byte_at(patch->base, patch->base_at++));
    }
    switch (number & 3) {
    case INCREMENT: emit(patch, byte_at(patch->base, patch->base_at++) + 1); return OPERATION;
    case REPLACE:
        patch->base_at++;
        patch->literals = 1;
        return LITERALS;
    case RELIST: return LIST_NODE;
    default: return DELETE_COUNT;
    }
}

/* Takes the next links of the base's list into the result's. */
static void keep_links(n2b_patch *patch, uint32_t count) {
    for (; count && patch->links.stored != NO_LINK; count--, next_stored(&patch->links, patch->base))
        pack_link(&patch->packer, patch->links.stored);
}

/* After the last edit of a list, the rest of it is kept. */
static uint32_t after_edit(n2b_patch *patch) {
    if (patch->edits--) return LIST_EDIT;
    keep_links(patch, NO_LINK);
    patch->base_at = patch->links.at + (patch->links.bit + 7u) / 8;
    return OPERATION;
}

static uint32_t begin_relisting(n2b_patch *patch, uint32_t drops) {
    uint32_t degree = begin_stored(&patch->links, patch->base, patch->node, NO_LINK);
    if (!degree || drops > degree || patch->additions > MAX_NODES) {
        patch->status = N2B_DAMAGED;
        return OPERATION;
    }
    pack_begin(&patch->packer, patch->node, degree + patch->additions - drops, patch->widths);
    patch->edits = patch->additions + drops;
    return after_edit(patch);
}

static uint32_t take_number(n2b_patch *patch, uint32_t number) {
    switch (patch->expected) {
    case DELETE_COUNT: patch->base_at += number; return INSERT_COUNT;
    case INSERT_COUNT: patch->literals = number; return number ? LITERALS : OPERATION;
    case LIST_NODE: patch->node += number; return LIST_ADDITIONS;
    case LIST_ADDITIONS:
        patch->additions = number / 2;
        return number % 2 ? (uint32_t)LIST_DROPS : begin_relisting(patch, 0);
    case LIST_DROPS: return begin_relisting(patch, number);
    case LIST_EDIT:
        keep_links(patch, number / 2);
        if (number % 2 == 0) return ADDED_LINK;
        next_stored(&patch->links, patch->base);
        return after_edit(patch);
    case ADDED_LINK:
        pack_link(&patch->packer,
                  ((patch->packer.previous + 1) << 2) + (is_directed(patch->base) ? number : number << 2));
        return after_edit(patch);
    default: return take_operation(patch, number);
    }
}

PUBLIC n2b_status n2b_patch_feed(n2b_patch *patch, const void *bytes, size_t size) {
    const uint8_t *next = (const uint8_t *)bytes;
    for (; size && patch->status == N2B_MORE; size--, next++) {
        if (patch->expected == PATCH_HEADER) patch->status = (uint8_t)take_header_byte(patch, *next);
        else if (patch->expected == LITERALS) {
            emit(patch, *next);
            if (!--patch->literals) patch->expected = OPERATION;
        } else {
            patch->number |= (uint32_t)(*next & 127) << patch->number_bits;
            patch->number_bits += 7;
            if (*next & 128 && patch->number_bits < 32) continue;
            patch->expected = (uint8_t)take_number(patch, patch->number);
            patch->number = patch->number_bits = 0;
        }
    }
    /* Asked here too, or another call on the base between two feeds would take the blame for a failed read. */
    if (patch->status == N2B_MORE) patch->status = (uint8_t)outcome(patch->base, N2B_MORE);
    return (n2b_status)patch->status;
}
