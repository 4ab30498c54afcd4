/* ---- Taking a link or a node into a journal's memory ---- */

enum { LINK_MEMORY = 2 * (sizeof(topic) + sizeof(lesson)) }; /* the most that one link takes */

INLINE uint32_t name_memory(uint32_t length) { return (uint32_t)sizeof(topic) + (length + 3) / 4 * 4; }

INLINE int has_room(const n2b_journal *journal, uint32_t size) {
    return size <= journal->memory_size - journal->unused;
}

INLINE uint32_t allot(n2b_journal *journal, uint32_t size) { return (journal->unused += size) - size; }

/* Returns 0 if the memory is too small even for an empty journal. */
static int clear_memory(n2b_journal *journal) {
    const uint32_t nodes = (journal->most_nodes + BLOCK - 1) / BLOCK * BLOCK, code = code_size(journal->model);
    uint32_t word, block;
    if (!journal->memory || journal->memory_size < 64 || journal->most_nodes > MAX_NODES) return 0;
    journal->bucket_mask =
        low_bits(smaller(highest_bit(journal->memory_size / 64), 24)); /* a sixteenth of it at most */
    journal->unused = journal->codes = 4 * (journal->bucket_mask + 1);
    for (block = 0; block < nodes; block += BLOCK) { /* a block at a time, so that no product overflows */
        if (!has_room(journal, BLOCK * (code + 1 + (uint32_t)sizeof(learned_node)))) return 0;
        allot(journal, BLOCK * (code + 1 + (uint32_t)sizeof(learned_node)));
    }
    journal->biases = journal->codes + nodes * code;
    journal->records = journal->biases + nodes;
    for (word = 0; word < journal->records / 4; word++) ((uint32_t *)journal->memory)[word] = 0;
    return 1;
}

static topic *add_topic(n2b_journal *journal, uint32_t key) {
    uint32_t offset = allot(journal, sizeof(topic)), *bucket = bucket_of(journal, key);
    topic *added = (topic *)journal_at(journal, offset);
    added->key = key;
    added->next = *bucket;
    added->first = added->overrides = 0;
    added->gain = 0;
    *bucket = offset;
    return added;
}

/* One end's list gets `link` in place of one that had the directions `before`. */
static void teach(n2b_journal *journal, uint32_t node, uint32_t link, uint32_t before) {
    topic *about = topic_of(journal, node);
    uint32_t *place;
    if (!about) about = add_topic(journal, node);
    about->gain += ((link & LINKS_BOTH) != 0) - (before != 0);
    about->overrides |= before != 0;
    for (place = &about->first; *place && neighbour(lesson_at(journal->model, *place)->link) < neighbour(link);)
        place = &lesson_at(journal->model, *place)->next;
    if (!*place || neighbour(lesson_at(journal->model, *place)->link) != neighbour(link)) {
        uint32_t offset = allot(journal, sizeof(lesson));
        lesson_at(journal->model, offset)->next = *place;
        *place = offset;
    }
    lesson_at(journal->model, *place)->link = link;
}

/* A learned node's code follows its links each time that their count reaches another level, so a hub costs little. */
static void follow_links(const n2b_model *model, uint32_t node) {
    const n2b_source source = source_of(node, NULL);
    uint32_t level;
    if (node < model->stored_nodes) return;
    level = level_of(model, node);
    learned(model, node)->degree = (uint32_t)topic_of(model->journal, node)->gain;
    *learned_bias(model, node) = (uint8_t)node_byte(model, node, BIAS_BYTE);
    if (level_of(model, node) != level && !is_blank(model, node))
        derive_code(model, &source, learned_code(model, node));
}

/* The directions that a link will have once one from the source is added or removed. */
INLINE uint32_t changed_directions(const n2b_model *model, uint32_t before, int adding) {
    uint32_t change = is_directed(model) ? LINKS_OUT : LINKS_BOTH;
    return adding ? before | change : before & ~change;
}

static void learn_link(n2b_journal *journal, uint32_t source, uint32_t target, uint32_t before, uint32_t after) {
    teach(journal, source, target << 2 | after, before);
    teach(journal, target, source << 2 | reversed(after), before);
    /* The end with fewer links goes first, since the other's code is the one that says more. */
    if (level_of(journal->model, target) < level_of(journal->model, source)) {
        follow_links(journal->model, target);
        follow_links(journal->model, source);
    } else {
        follow_links(journal->model, source);
        follow_links(journal->model, target);
    }
}

static void learn_node(n2b_journal *journal, const char *name, uint32_t length, uint32_t side) {
    n2b_model *model = journal->model;
    const uint32_t node = model->nodes++, hash = hash_name(name, length, 0);
    learned_node *record = learned(model, node);
    uint32_t at;
    add_topic(journal, hash | NAME_KEY)->first = node;
    record->name = allot(journal, name_memory(length) - (uint32_t)sizeof(topic));
    record->name_length = (uint16_t)length;
    record->side = (uint16_t)side;
    record->degree = 0;
    for (at = 0; at < length; at++) ((char *)journal_at(journal, record->name))[at] = name[at];
    /* Like no other, in case its first link is to a node as new. */
    for (at = 0; at < code_size(model); at++) learned_code(model, node)[at] = (uint8_t)avalanche(hash + at * PRIME_1);
}
