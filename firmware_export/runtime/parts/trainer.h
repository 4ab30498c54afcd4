/* ---- For programs that train and write models ---- */
#if !N2B_SMALL

PUBLIC uint32_t n2b_input_count(const n2b_model *model) { return input_count(model); }

/* The inputs of the first pairs, of which one is known to be sound; `sources` is NULL for a newcomer. Returns how many.
 */
static uint32_t describe_run(const n2b_model *model, const n2b_source *source, const uint32_t *sources,
                             const uint32_t *targets, size_t most, int16_t *inputs) {
    path_run run;
    uint32_t count = count_run(model, source, sources, targets, most, &run), place;
    if (!count) {
        run.degree = degree_of(model, source);
        run.links[count++] = link_to(model, source, *targets);
        paths_between(model, source, *targets, &run.fars->sums);
    }
    for (place = 0; place < count; place++, inputs += input_count(model))
        describe_pair(model, source, run.degree, run.links[place], &run.fars[place].sums, inputs);
    return count;
}

static n2b_status describe_all(const n2b_model *model, const n2b_newcomer *newcomer, const uint32_t *sources,
                               const uint32_t *targets, size_t count, int16_t *inputs) {
    size_t pair, done;
    if (!(model->parts & N2B_HAS_LINKS)) return N2B_ABSENT;
    for (pair = 0; pair < count; pair += done) {
        const n2b_source source = source_of(newcomer ? N2B_NO_NODE : sources[pair], newcomer);
        n2b_status status =
            newcomer ? check_node(model, targets[pair]) : check_pair(model, sources[pair], targets[pair]);
        if (status != N2B_OK) return outcome(model, status);
        done = describe_run(model, &source, newcomer ? NULL : sources + pair, targets + pair, count - pair,
                            inputs + pair * input_count(model));
    }
    return outcome(model, N2B_OK);
}

PUBLIC n2b_status n2b_inputs(const n2b_model *model, const uint32_t *sources, const uint32_t *targets, size_t count,
                             int16_t *inputs) {
    return describe_all(model, NULL, sources, targets, count, inputs);
}

PUBLIC n2b_status n2b_newcomer_inputs(const n2b_model *model, const n2b_newcomer *newcomer, const uint32_t *targets,
                                      size_t count, int16_t *inputs) {
    return describe_all(model, newcomer, NULL, targets, count, inputs);
}

PUBLIC n2b_status n2b_shortlists(const n2b_model *model, const uint32_t *sources, size_t count, uint32_t width,
                                 uint32_t *nodes, void *memory) {
    if (!reads_links(model, NULL)) return N2B_ABSENT;
    for (; count--; nodes += width) {
        n2b_hit hits[USUAL_K];
        n2b_search search;
        uint32_t place, listed;
        n2b_status status = n2b_search_begin(&search, model, *sources++, hits, USUAL_K);
        if (status != N2B_OK) return status;
        search.memory = memory;
        search.memory_size = N2B_HOST_SEARCH_MEMORY;
        advance(&search, 0u - BLOCK, RANKING);
        listed = search.phase == RANKING ? search.shortlist.listed : 0;
        if (listed > width || (listed && search.list != LISTS_DONE)) return outcome(model, N2B_SMALL_BUFFER);
        for (place = 0; place < width; place++)
            nodes[place] = place < listed ? neighbour(shortlist_of(&search)[place]) : N2B_NO_NODE;
    }
    return outcome(model, N2B_OK);
}

PUBLIC n2b_status n2b_unpack_links(const n2b_model *model, uint64_t *starts, uint32_t *links) {
    uint32_t node;
    for (*starts = node = 0; node < model->nodes; node++, starts++) {
        n2b_links list;
        uint32_t degree = links_begin(&list, model, node, NO_LINK);
        if (degree >= model->nodes) return outcome(model, N2B_DAMAGED);
        starts[1] = starts[0] + degree;
        for (; links && degree; degree--, links_next(&list, model))
            if ((*links++ = list.link) == NO_LINK) return outcome(model, N2B_DAMAGED);
    }
    return outcome(model, N2B_OK);
}

typedef struct {
    uint8_t *out;
    uint64_t at;
} byte_sink;

static void emit_to_sink(void *context, uint32_t byte) {
    byte_sink *sink = (byte_sink *)context;
    if (sink->out) sink->out[sink->at] = (uint8_t)byte;
    sink->at++;
}

PUBLIC void n2b_pack_links(const uint64_t *starts, const uint32_t *links, uint32_t nodes, const uint32_t *widths,
                           int directed, uint64_t *places, uint8_t *out) {
    n2b_packer packer;
    byte_sink sink;
    uint32_t node;
    uint64_t link;
    sink.out = out;
    packer.emit = emit_to_sink;
    packer.context = &sink;
    packer.is_directed = directed != 0;
    for (node = 0; node < nodes; node++) {
        sink.at = out ? places[node] : 0;
        pack_begin(&packer, node, (uint32_t)(starts[node + 1] - starts[node]), widths);
        for (link = starts[node]; link < starts[node + 1]; link++) pack_link(&packer, links[link]);
        if (!out) places[node] = sink.at;
    }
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
