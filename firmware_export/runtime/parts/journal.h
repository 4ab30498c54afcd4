/* ---- A journal's log: docs/format.md has its bytes ----
 * An entry's first bytes give its length, and its last is a check that is never 00 or FF. So an entry that a power cut
 * spoils is known for one, and is passed over in the same way at every replay. */

enum { LOG_HEADER_SIZE = 8, MOST_LINK_BYTES = 7 };
enum { NODE_ENTRY, ADD_ENTRY, REMOVE_ENTRY, SPOILED_ENTRY, END_OF_LOG }; /* the first three are an entry's low bits */
enum { NODE_MARK = 4, NODE_SIDE_BIT = 3 };

typedef struct {
    const uint8_t *log;
    uint32_t size, at;
    uint32_t nodes; /* the model's and those that the log has added so far */
    /* Of the entry just read. */
    uint32_t kind, source, target, side, name_length;
    const char *name;
} log_reader;

INLINE uint32_t header_byte(const n2b_model *model, uint32_t at) {
    return (at < 4 ? 0x4A324E89u /* "\x89N2J" */ : model->checksum) >> at % 4 * 8 & 255;
}

INLINE int is_erased(uint32_t byte) { return byte == 0 || byte == 255; }

/* What a file lacks counts as zeros, which is what the next write fills it with. */
INLINE uint32_t log_byte(const log_reader *reader, uint32_t at) { return at < reader->size ? reader->log[at] : 0; }

INLINE uint32_t index_bits(uint32_t nodes) { return highest_bit((nodes - 1) | 1) + 1; }

INLINE uint32_t link_bytes(uint32_t nodes) { return (2 + 2 * index_bits(nodes) + 7) / 8; }

/* It covers the count of nodes, so that the loss of a node's entry cannot give later links to another node. */
static uint8_t check_byte(uint32_t nodes, const uint8_t *start, uint32_t size, const char *name, uint32_t name_length) {
    uint32_t check = hash_name(name, name_length, hash_name((const char *)start, size, nodes)) & 255;
    return (uint8_t)(is_erased(check) ? check ^ 1 : check);
}

/* The `count` bits of an entry from its bit `first`. */
static uint32_t entry_bits(const uint8_t *entry, uint32_t first, uint32_t count) {
    uint32_t value = 0;
    while (count--) value = 2 * value + (entry[(first + count) / 8] >> (first + count) % 8 & 1);
    return value;
}

static int is_erased_from(const log_reader *reader, uint32_t at) {
    while (at < reader->size && is_erased(reader->log[at])) at++;
    return at >= reader->size;
}

/* Sets how many bytes of the header are there; a power cut may have left only some. */
static n2b_status begin_log(log_reader *reader, const n2b_model *model, const void *log, uint32_t size,
                            uint32_t *header) {
    reader->log = (const uint8_t *)log;
    reader->size = size;
    reader->at = LOG_HEADER_SIZE;
    reader->nodes = model->stored_nodes;
    for (*header = 0; *header < smaller(size, LOG_HEADER_SIZE) && reader->log[*header] == header_byte(model, *header);)
        ++*header;
    if (*header == LOG_HEADER_SIZE || is_erased_from(reader, *header)) return N2B_OK;
    return *header < 4 ? N2B_NOT_A_MODEL : N2B_WRONG_BASE;
}

static uint32_t read_entry(log_reader *reader) {
    const uint32_t start = reader->at, first = log_byte(reader, start), bits = index_bits(reader->nodes);
    const uint32_t size = (first & 3) == NODE_ENTRY ? 2 : link_bytes(reader->nodes);
    if (is_erased(first)) return reader->kind = END_OF_LOG;
    reader->kind = first & 3;
    reader->name_length = reader->kind == NODE_ENTRY ? (first >> 4 & 7) << 8 | log_byte(reader, start + 1) : 0;
    reader->at += size + reader->name_length + 1;
    if (reader->at > reader->size) return reader->kind = SPOILED_ENTRY;
    reader->name = (const char *)reader->log + start + size;
    if (reader->log[reader->at - 1] !=
        check_byte(reader->nodes, reader->log + start, size, reader->name, reader->name_length))
        return reader->kind = SPOILED_ENTRY;
    if (reader->kind == NODE_ENTRY) {
        reader->side = first >> NODE_SIDE_BIT & 1;
        reader->nodes++;
    } else {
        reader->source = entry_bits(reader->log + start, 2, bits);
        reader->target = entry_bits(reader->log + start, 2 + bits, bits);
        if (reader->source >= reader->nodes || reader->target >= reader->nodes) reader->kind = SPOILED_ENTRY;
    }
    return reader->kind;
}

static int write_log(n2b_journal *journal, const void *bytes, uint32_t size) {
    if (size && !journal->failed)
        journal->failed = journal->write(journal->context, journal->written, bytes, size) != 0;
    journal->written += size;
    return !journal->failed;
}

/* `entry` has room for a check after its `size` bytes. */
NOINLINE n2b_status append(n2b_journal *journal, uint8_t *entry, uint32_t size, const char *name,
                           uint32_t name_length) {
    const uint32_t start = larger(journal->used, LOG_HEADER_SIZE), end = start + size + name_length + 1;
    if (!journal->write) return N2B_OK;
    if (end > journal->capacity || end < start) return N2B_FULL;
    while (journal->written < start) { /* the header, or what a power cut left off a spoiled entry */
        uint8_t byte =
            (uint8_t)(journal->written < LOG_HEADER_SIZE ? header_byte(journal->model, journal->written) : 0);
        write_log(journal, &byte, 1);
    }
    entry[size] = check_byte(journal->model->nodes, entry, size, name, name_length);
    if (name_length) {
        write_log(journal, entry, size);
        write_log(journal, name, name_length);
        write_log(journal, entry + size, 1);
    } else write_log(journal, entry, size + 1);
    if (journal->failed) return N2B_IO_FAILED;
    journal->used = end;
    return N2B_OK;
}

static n2b_status append_link(n2b_journal *journal, uint32_t kind, uint32_t source, uint32_t target) {
    const uint32_t bits = index_bits(journal->model->nodes), size = link_bytes(journal->model->nodes);
    uint8_t entry[MOST_LINK_BYTES + 2];
    uint32_t bit;
    for (bit = 0; bit < 8 * size; bit++) {
        uint32_t value = bit < 2          ? kind >> bit
                         : bit < 2 + bits ? source >> (bit - 2)
                                          : target >> smaller(bit - 2 - bits, 31);
        entry[bit / 8] = (uint8_t)((bit % 8 ? entry[bit / 8] : 0) | (value & 1) << bit % 8);
    }
    return append(journal, entry, size, NULL, 0);
}

/* Whether a journal is open and may learn. */
INLINE n2b_status check_journal(const n2b_journal *journal) {
    if (!journal->model || journal->model->journal != journal) return N2B_BAD_ARGUMENT;
    return journal->failed ? N2B_IO_FAILED : N2B_OK;
}

/* A failed read may have left a wrong code in memory, though never a wrong entry in the log. */
INLINE n2b_status learned_entry(n2b_journal *journal) {
    journal->entries++;
    if (outcome(journal->model, N2B_OK) != N2B_OK) journal->failed = 1;
    return journal->failed ? N2B_IO_FAILED : N2B_OK;
}

static n2b_status change_link(n2b_journal *journal, uint32_t kind, uint32_t source, uint32_t target, int is_logged) {
    const n2b_model *model = journal->model;
    n2b_status status = check_journal(journal);
    uint32_t before, after;
    if (status != N2B_OK) return status;
    if ((status = check_pair(model, source, target)) != N2B_OK) return outcome(model, status);
    if (source == target || (model->parts & N2B_IS_BIPARTITE && side_of(model, source) == side_of(model, target)))
        return outcome(model, N2B_BAD_ARGUMENT);
    before = directions_between(model, source, target);
    after = changed_directions(model, before, kind == ADD_ENTRY);
    if ((status = outcome(model, N2B_OK)) != N2B_OK || after == before) return status;
    if (!has_room(journal, LINK_MEMORY)) return N2B_FULL;
    if (!is_logged && (status = append_link(journal, kind, source, target)) != N2B_OK) return status;
    learn_link(journal, source, target, before, after);
    return learned_entry(journal);
}

static n2b_status add_node(n2b_journal *journal, const char *name, size_t length, uint32_t side, int is_logged,
                           uint32_t *node) {
    const n2b_model *model = journal->model;
    n2b_status status = check_journal(journal);
    uint8_t entry[3];
    size_t at;
    *node = N2B_NO_NODE;
    if (status != N2B_OK) return status;
    if (!length || length > N2B_MAX_NAME || side > N2B_RIGHT) return N2B_BAD_ARGUMENT;
    for (at = 0; at < length; at++)
        if (!name[at]) return N2B_BAD_ARGUMENT;
    if (!(model->parts & N2B_IS_BIPARTITE)) side = N2B_LEFT;
    status = n2b_find(model, name, length, (n2b_side)side, node);
    if (status == N2B_OK && side_of(model, *node) != side) status = N2B_BAD_ARGUMENT, *node = N2B_NO_NODE;
    if (status != N2B_UNKNOWN_NAME && status != N2B_ABSENT) return outcome(model, status);
    if (model->nodes - model->stored_nodes >= journal->most_nodes || model->nodes >= MAX_NODES) return N2B_FULL;
    if (!has_room(journal, name_memory((uint32_t)length))) return N2B_FULL;
    entry[0] = (uint8_t)(NODE_ENTRY | NODE_MARK | side << NODE_SIDE_BIT | length >> 8 << 4);
    entry[1] = (uint8_t)length;
    if (!is_logged && (status = append(journal, entry, 2, name, (uint32_t)length)) != N2B_OK) return status;
    *node = model->nodes;
    learn_node(journal, name, (uint32_t)length, side);
    return learned_entry(journal);
}

static n2b_status replay(n2b_journal *journal) {
    log_reader reader;
    uint32_t node;
    n2b_status status = begin_log(&reader, journal->model, journal->log, journal->log_size, &journal->written);
    while (status == N2B_OK && read_entry(&reader) != END_OF_LOG) {
        if (reader.kind == SPOILED_ENTRY) journal->skipped++;
        else if (reader.kind == NODE_ENTRY)
            status = add_node(journal, reader.name, reader.name_length, reader.side, 1, &node);
        else status = change_link(journal, reader.kind, reader.source, reader.target, 1);
        if (status == N2B_OK && reader.nodes != journal->model->nodes) status = N2B_DAMAGED;
        journal->used = reader.at;
        journal->written = smaller(reader.at, reader.size);
    }
    journal->used = larger(journal->used, journal->written);
    if (status == N2B_OK && !is_erased_from(&reader, reader.at)) return N2B_DAMAGED; /* or that would be written over */
    return status == N2B_BAD_ARGUMENT || status == N2B_REMOVED ? N2B_DAMAGED : status;
}

PUBLIC n2b_status n2b_journal_open(n2b_journal *journal, n2b_model *model) {
    n2b_status status;
    journal->model = model;
    journal->used = journal->entries = journal->skipped = journal->failed = 0;
    model->journal = NULL;
    model->nodes = model->stored_nodes;
    if (!model->nodes || (journal->log_size && !journal->log) || journal->log_size > 0x7FFFFFFFu)
        return N2B_BAD_ARGUMENT;
    if ((uintptr_t)journal->memory % 4) return N2B_MISALIGNED;
    if (!clear_memory(journal)) return N2B_SMALL_BUFFER;
    model->journal = journal;
    status = replay(journal);
    if (status != N2B_OK) model->journal = NULL, model->nodes = model->stored_nodes;
    return status;
}

PUBLIC n2b_status n2b_add_link(n2b_journal *journal, uint32_t source, uint32_t target) {
    return change_link(journal, ADD_ENTRY, source, target, 0);
}

PUBLIC n2b_status n2b_remove_link(n2b_journal *journal, uint32_t source, uint32_t target) {
    return change_link(journal, REMOVE_ENTRY, source, target, 0);
}

PUBLIC n2b_status n2b_add_node(n2b_journal *journal, const char *name, size_t length, n2b_side side, uint32_t *node) {
    return add_node(journal, name, length, (uint32_t)side, 0, node);
}

/* This journal's index for a node of another log, which numbers its new nodes in its own way. */
NOINLINE uint32_t own_index(const n2b_model *model, const log_reader *other, uint32_t node) {
    log_reader reader;
    uint32_t header;
    if (node < model->stored_nodes) return node;
    begin_log(&reader, model, other->log, other->size, &header);
    while (reader.nodes <= node) read_entry(&reader);
    return find_learned(model, reader.name, reader.name_length, reader.side);
}

/* Reads another log through. What a power cut spoiled, and the device then wrote on after, is no damage. */
static n2b_status check_log(const n2b_model *model, log_reader *reader) {
    int ends_spoiled = 0;
    while (read_entry(reader) != END_OF_LOG) {
        uint32_t node;
        ends_spoiled = reader->kind == SPOILED_ENTRY;
        if (ends_spoiled && !is_erased(log_byte(reader, reader->at - 1))) return N2B_DAMAGED;
        if (reader->kind == NODE_ENTRY &&
            n2b_find(model, reader->name, reader->name_length, (n2b_side)reader->side, &node) == N2B_OK &&
            side_of(model, node) != reader->side)
            return N2B_BAD_ARGUMENT;
    }
    return ends_spoiled || !is_erased_from(reader, reader->at) ? N2B_DAMAGED : N2B_OK;
}

PUBLIC n2b_status n2b_journal_merge(n2b_journal *journal, const void *log, size_t size) {
    log_reader reader;
    uint32_t header, node, is_aligned = 1; /* whether both logs number the new nodes alike */
    n2b_status status = check_journal(journal);
    if (status != N2B_OK) return status;
    if ((size && !log) || size > 0x7FFFFFFFu) return N2B_BAD_ARGUMENT;
    if ((status = begin_log(&reader, journal->model, log, (uint32_t)size, &header)) != N2B_OK) return status;
    if (size && header < LOG_HEADER_SIZE) return N2B_DAMAGED;
    if ((status = outcome(journal->model, check_log(journal->model, &reader))) != N2B_OK) return status;
    begin_log(&reader, journal->model, log, (uint32_t)size, &header);
    while (status == N2B_OK && read_entry(&reader) != END_OF_LOG) {
        if (reader.kind == SPOILED_ENTRY) continue;
        if (reader.kind == NODE_ENTRY) {
            status = add_node(journal, reader.name, reader.name_length, reader.side, 0, &node);
            is_aligned &= node == reader.nodes - 1;
            continue;
        }
        if (!is_aligned) {
            reader.source = own_index(journal->model, &reader, reader.source);
            reader.target = own_index(journal->model, &reader, reader.target);
        }
        status = change_link(journal, reader.kind, reader.source, reader.target, 0);
    }
    return status;
}
