/* ---- What a journal keeps in its memory ----
 * In order: the buckets of a hash table; the new nodes' codes, biases and records; then topics, lessons and names as
 * they come. All refer to one another by their offset in the memory, with 0 for none. */

#define NAME_KEY 0x80000000u /* set in the key of a name's topic, whose other bits are the name's hash */

typedef struct { /* all that was learned of one node's links, or one new name */
    uint32_t key, next;
    uint32_t first;     /* the lesson with the lowest neighbour; for a name, its node */
    int32_t gain;       /* links added, less links removed */
    uint32_t overrides; /* whether any lesson changes or removes a link, rather than adding one */
} topic;

typedef struct {
    uint32_t link, next; /* the link as it now is: with no direction if it is gone */
} lesson;

typedef struct {
    uint32_t name, degree;
    uint16_t name_length, side;
} learned_node;

INLINE void *journal_at(const n2b_journal *journal, uint32_t offset) { return (uint8_t *)journal->memory + offset; }

INLINE uint32_t *bucket_of(const n2b_journal *journal, uint32_t key) {
    return (uint32_t *)journal->memory + (key * PRIME_1 >> 8 & journal->bucket_mask);
}

INLINE lesson *lesson_at(const n2b_model *model, uint32_t offset) {
    return (lesson *)journal_at(model->journal, offset);
}

/* The first topic with this key, from `offset` on, or NULL. */
INLINE topic *topic_from(const n2b_journal *journal, uint32_t offset, uint32_t key) {
    while (offset) {
        topic *held = (topic *)journal_at(journal, offset);
        if (held->key == key) return held;
        offset = held->next;
    }
    return NULL;
}

INLINE topic *topic_of(const n2b_journal *journal, uint32_t key) {
    return journal ? topic_from(journal, *bucket_of(journal, key), key) : NULL;
}

INLINE learned_node *learned(const n2b_model *model, uint32_t node) {
    return (learned_node *)journal_at(model->journal, model->journal->records) + (node - model->stored_nodes);
}

INLINE uint8_t *learned_code(const n2b_model *model, uint32_t node) {
    return (uint8_t *)journal_at(model->journal,
                                 model->journal->codes + (node - model->stored_nodes) * code_size(model));
}

INLINE uint8_t *learned_bias(const n2b_model *model, uint32_t node) {
    return (uint8_t *)journal_at(model->journal, model->journal->biases + (node - model->stored_nodes));
}
