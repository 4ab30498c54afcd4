/* ---- In bulk, for hosts and Pis ---- */
#if !N2B_SMALL

enum { SEARCHES_AT_ONCE = 32, TILE_BYTES = 1 << 18 }; /* a tile of codes stays in cache while each search reads it */

/* score / 2^shift as a float32. It is exact, since a link score has at most 24 bits. */
static uint32_t float_bits(int32_t score, uint32_t shift) {
    uint32_t size = score < 0 ? 0u - (uint32_t)score : (uint32_t)score, exponent = 127 + 23 - shift, step;
    if (!size) return 0;
    for (step = 16; step; step /= 2) { /* until the leading one is bit 23 */
        uint32_t by = size >> (24 - step) ? 0 : step;
        size <<= by;
        exponent -= by;
    }
    return ((uint32_t)score & 0x80000000u) | exponent << 23 | (size & 0x7FFFFFu);
}

/* A search keeps its hits in its row of `nodes`, whose entries are as large. Byte copies let the two types share it. */
static void unpack_hits(const n2b_search *search, int64_t *nodes, uint32_t *logits) {
    uint32_t rank, byte;
    for (rank = 0; rank < search->k; rank++) {
        n2b_hit hit = search->hits[rank];
        int64_t node = rank < search->found ? (int64_t)hit.node : -1;
        logits[rank] = rank < search->found ? float_bits(hit.score, search->model->shift) : 0xFF800000u;
        for (byte = 0; byte < sizeof node; byte++) ((uint8_t *)(nodes + rank))[byte] = ((uint8_t *)&node)[byte];
    }
}

PUBLIC n2b_status n2b_top_k_many(const n2b_model *model, const uint32_t *sources, size_t count, uint32_t k,
                                 int64_t *nodes, uint32_t *logits) {
    n2b_search searches[SEARCHES_AT_ONCE];
    while (count) {
        uint32_t batch = count < SEARCHES_AT_ONCE ? (uint32_t)count : (uint32_t)SEARCHES_AT_ONCE, index;
        n2b_status status = N2B_OK;
        int more = 1;
        for (index = 0; index < batch && status == N2B_OK; index++)
            status = n2b_search_begin(&searches[index], model, *sources++,
                                      (n2b_hit *)(void *)(nodes + (size_t)index * k), k);
        if (status != N2B_OK) return status;
        while (more)
            for (more = 0, index = 0; index < batch; index++) {
                status = n2b_search_step(&searches[index], batch > 1 ? TILE_BYTES / code_size(model) : MAX_NODES);
                if (status > N2B_MORE) return status;
                more |= status == N2B_MORE;
            }
        for (index = 0; index < batch; index++, nodes += k, logits += k) unpack_hits(&searches[index], nodes, logits);
        count -= batch;
    }
    return N2B_OK;
}

PUBLIC n2b_status n2b_check_many(const n2b_model *model, const uint32_t *sources, const uint32_t *targets, size_t count,
                                 n2b_alarm_rate rate, uint8_t *verdicts) {
    while (count--) {
        n2b_verdict verdict;
        n2b_status status = n2b_check_link(model, *sources++, *targets++, rate, &verdict);
        if (status != N2B_OK) return status;
        *verdicts++ = (uint8_t)verdict;
    }
    return N2B_OK;
}

PUBLIC n2b_status n2b_find_many(const n2b_model *model, const char *text, const uint32_t *offsets, size_t count,
                                n2b_side side, uint32_t *nodes) {
    size_t name;
    for (name = 0; name < count; name++) {
        n2b_status status =
            n2b_find(model, text + offsets[name], offsets[name + 1] - offsets[name], side, nodes + name);
        if (status != N2B_OK && status != N2B_UNKNOWN_NAME) return status;
    }
    return N2B_OK;
}

PUBLIC void n2b_hash_names(const char *text, const uint32_t *offsets, size_t count, uint32_t seed, uint32_t *hashes) {
    size_t name;
    for (name = 0; name < count; name++)
        hashes[name] = hash_name(text + offsets[name], offsets[name + 1] - offsets[name], seed);
}

PUBLIC uint32_t n2b_checksum(const void *bytes, uint32_t size) {
    uint32_t lanes[4];
    if (size < CHECKED_FROM) return 0;
    checksum_begin(lanes, size);
    checksum_add(lanes, (const uint8_t *)bytes + CHECKED_FROM, size - CHECKED_FROM);
    return checksum_end(lanes, size);
}

#endif
