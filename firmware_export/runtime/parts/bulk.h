/* ---- In bulk, for hosts and Pis ---- */
#if !N2B_SMALL

enum { SEARCHES_AT_ONCE = 32, TILE_BYTES = 1 << 18 }; /* a tile of codes stays in cache while each search reads it */

PUBLIC n2b_status n2b_top_k_many(const n2b_model *model, const uint32_t *sources, size_t count, n2b_hit *hits,
                                 uint32_t k) {
    n2b_search searches[SEARCHES_AT_ONCE];
    while (count) {
        uint32_t batch = count < SEARCHES_AT_ONCE ? (uint32_t)count : (uint32_t)SEARCHES_AT_ONCE, index, rank;
        n2b_status status = N2B_OK;
        int more = 1;
        for (index = 0; index < batch && status == N2B_OK; index++)
            status = n2b_search_begin(&searches[index], model, sources[index], hits + (size_t)index * k, k);
        if (status != N2B_OK) return status;
        while (more)
            for (more = 0, index = 0; index < batch; index++) {
                status = n2b_search_step(&searches[index], batch > 1 ? TILE_BYTES / code_size(model) : MAX_NODES);
                if (status > N2B_MORE) return status;
                more |= status == N2B_MORE;
            }
        for (index = 0; index < batch; index++, hits += k)
            for (rank = searches[index].found; rank < k; rank++) {
                hits[rank].node = N2B_NO_NODE;
                hits[rank].score = INT32_MIN;
            }
        sources += batch;
        count -= batch;
    }
    return N2B_OK;
}

PUBLIC n2b_status n2b_find_many(const n2b_model *model, const char *text, const uint32_t *offsets, size_t count,
                                n2b_side side, uint32_t *nodes) {
    size_t name;
    for (name = 0; name < count; name++) {
        n2b_status status = n2b_find(model, text + offsets[name], offsets[name + 1] - offsets[name], side, nodes + name);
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
