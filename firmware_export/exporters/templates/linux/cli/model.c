/* Opening the model file, and finding its nodes. SPDX-License-Identifier: MIT */
#include "cli.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Reads longer than this are no faster, so the rest of --ram is left unused. */
#define USEFUL_BUFFER (128 * 1024)

char *beside(const char *path, const char *name) {
    const char *slash = strrchr(path, '/');
    int folder = slash ? (int)(slash - path) + 1 : 0;
    char *joined = allocate(NULL, (size_t)folder + strlen(name) + 1, 1);
    sprintf(joined, "%.*s%s", folder, path, name);
    return joined;
}

static const char *default_model(void) {
    char program[4096] = "";
    if (access("model.n2b", F_OK) && readlink("/proc/self/exe", program, sizeof program - 1) > 0) {
        const char *path = beside(program, "model.n2b");
        if (!access(path, F_OK)) return path;
    }
    return "model.n2b";
}

static int open_file(const char *path, size_t *size) {
    struct stat about;
    int file = open(path, O_RDONLY | O_NONBLOCK);
    if (file < 0 || fstat(file, &about)) fail_on_file(path);
    if (!S_ISREG(about.st_mode)) fail("%s is not a file", path);
    if (!about.st_size) fail("%s is empty; copy it again", path);
    *size = (size_t)about.st_size;
    return file;
}

static const void *map(int file, size_t size, const char *path) {
    const void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED) fail_on_file(path);
    return bytes;
}

const void *map_file(const char *path, size_t *size) {
    int file = open_file(path, size);
    const void *bytes = map(file, *size, path);
    close(file);
    return bytes;
}

/* File times can be coarse or put back, so a stamp includes the start of the header, which has the checksum. */
typedef struct {
    int64_t size, seconds, nanoseconds;
    char header[32];
} Stamp;

static int watched_file = -1;
static Stamp first_stamp;

static Stamp take_stamp(void) {
    struct stat about;
    Stamp stamp = {0};
    if (fstat(watched_file, &about) || pread(watched_file, stamp.header, sizeof stamp.header, 0) < 0) return stamp;
    stamp.size = about.st_size;
    stamp.seconds = about.st_mtim.tv_sec;
    stamp.nanoseconds = about.st_mtim.tv_nsec;
    return stamp;
}

/* Also the handler of SIGBUS, which is what reading a mapped file past its new end raises. */
static void stop_for_change(int signal_number) {
    static const char message[] = "error: the model's file was changed while in use, or cannot be read; start again. "
                                  "To replace a model in use, write a new file and mv it over the old\n";
    (void)signal_number;
    remove_draft();
    _exit(write(STDERR_FILENO, message, sizeof message - 1) < 0 ? 2 : 1);
}

void stop_if_model_changed(void) {
    if (watched_file < 0) return;
    Stamp stamp = take_stamp();
    if (memcmp(&stamp, &first_stamp, sizeof stamp)) stop_for_change(0);
}

static int read_model(void *file, uint32_t offset, void *out, uint32_t size) {
    return pread(*(int *)file, out, size, offset) != (ssize_t)size;
}

static size_t at_most(size_t size, size_t limit) { return size < limit ? size : limit; }

/* Of what --ram has beyond the reader's least buffer, a journal may take three quarters, and the reader and searches
 * share the rest equally. */
static n2b_status open_within(Model *model, const Options *options) {
    double allowed = parse_size(options->ram);
    size_t ram = allowed < UINT32_MAX ? (size_t)allowed : UINT32_MAX;
    uint32_t probe[N2B_MIN_BUFFER(0) / 4];
    n2b_status status = n2b_open_reader(&model->runtime, read_model, &model->file, probe, sizeof probe);
    if (status != N2B_SMALL_BUFFER) return status; /* which is how we learn the width */
    size_t least = n2b_min_buffer(model->runtime.bits);
    if (ram < least) fail("--ram %s is too little; this model needs at least %zu bytes", options->ram, least);
    size_t spare = options->journal ? (ram - least) / 4 : ram - least;
    model->search_memory = at_most(spare / 2, N2B_HOST_SEARCH_MEMORY);
    size_t size = at_most(least + spare - model->search_memory, USEFUL_BUFFER);
    model->journal_memory = ram - size - model->search_memory;
    return n2b_open_reader(&model->runtime, read_model, &model->file, allocate(NULL, size, 1), size);
}

void open_model(Model *model, const Options *options) {
    size_t size;
    if (options->side && strcmp(options->side, "left") && strcmp(options->side, "right"))
        fail("--side is left or right, not '%s'", options->side);
    model->side = options->side && !strcmp(options->side, "right") ? N2B_RIGHT : N2B_LEFT;
    model->path = options->model ? options->model : default_model();
    model->search_memory = N2B_HOST_SEARCH_MEMORY;
    model->journal_memory = INT32_MAX;
    watched_file = model->file = open_file(model->path, &size);
    first_stamp = take_stamp();
    signal(SIGBUS, stop_for_change);
    model->bytes = options->ram ? NULL : map(model->file, size, model->path);
    n2b_status status = options->ram ? open_within(model, options) : n2b_open(&model->runtime, model->bytes, size);
    if (status == N2B_OK && size != model->runtime.size) status = N2B_DAMAGED;
    if (status == N2B_OLDER_FORMAT)
        fail("%s has an older format; convert it on the host with `n2b-edge export`", model->path);
    if (status != N2B_OK) fail("%s: %s; copy or export it again", model->path, n2b_status_text(status));
    model->runtime.codes_only = options->codes_only != NULL;
    if (options->journal) open_journal(model, options->journal, options->learns);
}

n2b_side other_side(n2b_side side) { return side == N2B_LEFT ? N2B_RIGHT : N2B_LEFT; }

n2b_side side_of_node(const Model *model, uint32_t node) {
    n2b_side side;
    require(n2b_side_of(&model->runtime, node, &side));
    return side;
}

/* Tables turn whole numbers into floats. The length of the 3 in 3.0, or 0 for any other kind of name. */
static size_t whole_part(const char *name) {
    size_t sign = *name == '-', digits = strspn(name + sign, "0123456789");
    const char *point = name + sign + digits;
    return digits && *point == '.' && point[1] && !point[1 + strspn(point + 1, "0")] ? sign + digits : 0;
}

uint32_t look_up(const Model *model, const char *name, n2b_side side) {
    uint32_t node;
    n2b_status status = n2b_find(&model->runtime, name, strlen(name), side, &node);
    if (status == N2B_UNKNOWN_NAME && whole_part(name))
        status = n2b_find(&model->runtime, name, whole_part(name), side, &node);
    if (status == N2B_OK) return node;
    if (status != N2B_UNKNOWN_NAME && status != N2B_ABSENT) require(status);
    /* A bare 7 could be meant as a name, so an index has a mark. */
    int is_index = !(model->runtime.parts & N2B_HAS_NAMES) && *name == '@' && parse_whole_number(name + 1, &node);
    return is_index && n2b_side_of(&model->runtime, node, &side) == N2B_OK ? node : N2B_NO_NODE;
}

uint32_t find_node(const Model *model, const char *name, n2b_side side) {
    uint32_t node = look_up(model, name, side);
    if (node != N2B_NO_NODE) return node;
    if (!(model->runtime.parts & (N2B_HAS_NAMES | N2B_HAS_NAME_HASHES)))
        fail("unknown node '%s': this model has no names, so give an index from @0 to @%lu", name,
             (unsigned long)model->runtime.nodes - 1);
    if (look_up(model, name, other_side(side)) != N2B_NO_NODE)
        fail("unknown node '%s': it is not on the %s side of the graph; see --side", name, side ? "right" : "left");
    fail("unknown node '%s': it is not in the graph that the model was trained on", name);
}

const char *node_name(const Model *model, uint32_t node, char out[N2B_MAX_NAME + 1]) {
    n2b_status status = n2b_name(&model->runtime, node, out, N2B_MAX_NAME + 1);
    if (status == N2B_ABSENT) sprintf(out, "@%lu", (unsigned long)node);
    else require(status);
    return out;
}
