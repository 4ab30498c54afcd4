/* ---- In bulk, for hosts and Pis ---- */
#if !N2B_SMALL

enum { SEARCHES_AT_ONCE = 32, TILE_BYTES = 1 << 18 }; /* a tile of codes stays in cache while each search reads it */

/* score / 2^shift as a float32. It is exact, since a link score has at most 24 bits. */
static uint32_t float_bits(int32_t score, uint32_t shift) {
    uint32_t size = score < 0 ? 0u - (uint32_t)score : (uint32_t)score, top;
    if (!size) return 0;
    top = highest_bit(size);
    return ((uint32_t)score & 0x80000000u) | (127 + top - shift) << 23 | (size << (31 - top) >> 8 & 0x7FFFFFu);
}

static n2b_status run_in_turns(n2b_search *searches, uint32_t count, uint32_t slice) {
    uint32_t index;
    int more = 1;
    while (more)
        for (more = 0, index = 0; index < count; index++) {
            n2b_status status = n2b_search_step(&searches[index], slice);
            if (status > N2B_MORE) return status;
            more |= status == N2B_MORE;
        }
    return N2B_OK;
}

typedef struct { /* a call's two arrays, from some row on */
    int64_t *nodes;
    uint32_t *logits, k;
} result_rows;

static void write_hits(const n2b_search *search, int64_t *nodes, uint32_t *logits) {
    uint32_t rank;
    for (rank = 0; rank < search->k; rank++) {
        const int is_found = rank < search->found;
        nodes[rank] = is_found ? (int64_t)search->hits[rank].node : -1;
        logits[rank] = is_found ? float_bits(search->hits[rank].score, search->model->shift) : 0xFF800000u;
    }
}

/* Half of the memory holds hits. A row that is longer is found in pieces, each from below the last. */
static n2b_status search_together(const n2b_model *model, const uint32_t *sources, uint32_t count,
                                  const result_rows *rows, uint32_t *memory, uint32_t size) {
    const uint32_t k = rows->k, piece = smaller(k, size / 2 / sizeof(n2b_hit)), hit_words = 2 * piece * count;
    n2b_search searches[SEARCHES_AT_ONCE];
    n2b_hit after;
    uint32_t done = 0, index;
    set_hit(&after, INT32_MAX, 0);
    do {
        n2b_status status;
        for (index = 0; index < count; index++) {
            n2b_search *search = &searches[index];
            status = n2b_search_begin(search, model, sources[index], (n2b_hit *)memory + index * piece,
                                      smaller(piece, k - done));
            if (status != N2B_OK) return status;
            search->memory = memory + hit_words;
            search->memory_size = size - 4 * hit_words;
            search->asked = k;
            search->after = after;
        }
        status = run_in_turns(searches, count, count > 1 ? TILE_BYTES / code_size(model) : 0xFFFFFFFFu);
        if (status != N2B_OK) return status;
        for (index = 0; index < count; index++)
            write_hits(&searches[index], rows->nodes + (size_t)index * k + done,
                       rows->logits + (size_t)index * k + done);
        done += searches->k;
        if (done < k)
            set_hit(&after, searches->hits[piece - 1].score - key_offset(searches), searches->hits[piece - 1].node);
    } while (done < k);
    return N2B_OK;
}

static n2b_status search_rows(const n2b_model *model, const uint32_t *sources, size_t count, result_rows rows,
                              uint32_t *memory, uint32_t size) {
    /* A link head's time goes on paths, which gain nothing from sharing a pass over the codes. */
    const uint32_t together =
        reads_links(model, NULL) || rows.k > size / 2 / sizeof(n2b_hit) / SEARCHES_AT_ONCE ? 1 : SEARCHES_AT_ONCE;
    n2b_status status = N2B_OK;
    while (count && status == N2B_OK) {
        uint32_t batch = count < together ? (uint32_t)count : together;
        status = search_together(model, sources, batch, &rows, memory, size);
        rows.nodes += (size_t)batch * rows.k;
        rows.logits += (size_t)batch * rows.k;
        sources += batch;
        count -= batch;
    }
    return status;
}

PUBLIC n2b_status n2b_top_k_many_in(const n2b_model *model, const uint32_t *sources, size_t count, uint32_t k,
                                    int64_t *nodes, uint32_t *logits, void *memory) {
    const result_rows rows = {nodes, logits, k};
    return search_rows(model, sources, count, rows, (uint32_t *)memory, N2B_HOST_SEARCH_MEMORY);
}

PUBLIC n2b_status n2b_top_k_many(const n2b_model *model, const uint32_t *sources, size_t count, uint32_t k,
                                 int64_t *nodes, uint32_t *logits) {
    uint32_t memory[STACK_MEMORY / 4];
    const result_rows rows = {nodes, logits, k};
    return search_rows(model, sources, count, rows, memory, sizeof memory);
}

PUBLIC n2b_status n2b_logits(const n2b_model *model, const int64_t *sources, const int64_t *targets, size_t count,
                             uint32_t *logits) {
    enum { AT_ONCE = 1024 };
    uint32_t from[AT_ONCE], to[AT_ONCE], batch, pair;
    int32_t scores[AT_ONCE];
    for (; count; count -= batch, sources += batch, targets += batch) {
        uint64_t all_bits = 0;
        n2b_status status;
        batch = count < AT_ONCE ? (uint32_t)count : (uint32_t)AT_ONCE;
        for (pair = 0; pair < batch; pair++) {
            from[pair] = (uint32_t)sources[pair];
            to[pair] = (uint32_t)targets[pair];
            all_bits |= (uint64_t)(sources[pair] | targets[pair]);
        }
        status = all_bits >> 32 ? N2B_BAD_INDEX : n2b_score_pairs(model, from, to, batch, scores);
        if (status != N2B_OK) return status;
        for (pair = 0; pair < batch; pair++) *logits++ = float_bits(scores[pair], model->shift);
    }
    return N2B_OK;
}

PUBLIC n2b_status n2b_explain_many(const n2b_model *model, const uint32_t *sources, const uint32_t *targets,
                                   size_t count, n2b_reasons *reasons) {
    n2b_status status = N2B_OK;
    while (count-- && status == N2B_OK) status = n2b_explain(model, *sources++, *targets++, reasons++);
    return status;
}

PUBLIC n2b_status n2b_classify_many(const n2b_model *model, const uint32_t *nodes, size_t count, int32_t *scores) {
    n2b_status status = N2B_OK;
    for (; count-- && status == N2B_OK; scores += model->classes) status = n2b_classify(model, *nodes++, scores);
    return status;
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

#endif
