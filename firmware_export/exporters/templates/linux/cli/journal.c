/* The journal's file and memory. SPDX-License-Identifier: MIT */
#include "cli.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_MEMORY 16384u
#define MEMORY_PER_LOG_BYTE 12u /* about what links take, so that most logs fit at the first try */

static Model *model;
static n2b_journal journal;
static const char *path;
static int locked_file = -1;
static struct stat replayed; /* the file, when the journal last held just what it does */
static uint32_t links_changed, nodes_added;

static int write_log(void *unused, uint32_t offset, const void *bytes, uint32_t size) {
    (void)unused;
    errno = ENOSPC; /* a short write sets none */
    return pwrite(locked_file, bytes, size, offset) != (ssize_t)size;
}

static void require_of(const char *file, n2b_status status) {
    if (status == N2B_NOT_A_MODEL) fail("%s is not an n2b journal; make one with `learn`", file);
    if (status == N2B_WRONG_BASE)
        fail("%s is another model's journal; use it with that model, or start a new one", file);
    if (status == N2B_DAMAGED) fail("%s is damaged or cut short; copy it again", file);
    if (status == N2B_IO_FAILED) fail_on_file(path);
    require(status);
}

static void set_memory(uint64_t size) {
    journal.memory_size = (uint32_t)(size < model->journal_memory ? size : model->journal_memory);
    free(journal.memory);
    journal.memory = allocate(NULL, journal.memory_size, 1);
    journal.most_nodes = 0;
}

/* A full journal does not say what it lacks, so try giving nodes more of the memory, and then more memory. */
static void make_room(void) {
    journal.most_nodes = journal.most_nodes ? 2 * journal.most_nodes : 32;
    if (N2B_JOURNAL_MEMORY(0, (uint64_t)journal.most_nodes, 0, model->runtime.bits) < journal.memory_size) return;
    if (journal.memory_size == model->journal_memory)
        fail("%s is full, and has lost nothing; allow more --ram, or take it in with `n2b-edge train --from`", path);
    set_memory(2 * (uint64_t)journal.memory_size);
}

static void replay(int file) {
    n2b_status status;
    if (fstat(file, &replayed)) fail_on_file(path);
    if (!S_ISREG(replayed.st_mode) || replayed.st_size > INT32_MAX) fail("%s is not an n2b journal", path);
    journal.log_size = (uint32_t)replayed.st_size;
    void *log = journal.log_size ? mmap(NULL, journal.log_size, PROT_READ, MAP_PRIVATE, file, 0) : NULL;
    if (log == MAP_FAILED) fail_on_file(path);
    journal.log = log;
    if (!journal.memory) set_memory(FIRST_MEMORY + (uint64_t)MEMORY_PER_LOG_BYTE * journal.log_size);
    for (;; make_room()) {
        status = n2b_journal_open(&journal, &model->runtime);
        if (status != N2B_FULL && status != N2B_SMALL_BUFFER) break;
    }
    if (log) munmap(log, journal.log_size);
    require_of(path, status);
}

static int is_replayed(const struct stat *now) {
    return journal.memory && now->st_ino == replayed.st_ino && now->st_size == replayed.st_size &&
           now->st_mtim.tv_sec == replayed.st_mtim.tv_sec && now->st_mtim.tv_nsec == replayed.st_mtim.tv_nsec;
}

void refresh_journal(void) {
    struct stat now;
    if (!path || (!stat(path, &now) && is_replayed(&now))) return;
    int file = open(path, O_RDONLY | O_NONBLOCK);
    if (file < 0 && errno == ENOENT)
        fail("there is no journal %s; `learn` makes one, and an empty file is a new one", path);
    if (file < 0) fail_on_file(path);
    replay(file);
    close(file);
}

void lock_journal(void) {
    struct stat now;
    if (locked_file >= 0) return;
    int file = open(path, O_RDWR | O_CREAT, 0666);
    if (file < 0 || flock(file, LOCK_EX) || fstat(file, &now)) fail_on_file(path);
    if (!is_replayed(&now)) replay(file);
    locked_file = file;
}

void save_journal(void) {
    int file = locked_file;
    locked_file = -1;
    if (file >= 0 && (fsync(file) || fstat(file, &replayed) || close(file))) fail_on_file(path);
}

void open_journal(Model *opened, const char *journal_path, int to_learn) {
    model = opened;
    path = journal_path;
    journal.capacity = INT32_MAX;
    journal.write = write_log;
    if (to_learn) lock_journal();
    else refresh_journal();
}

/* Whether to try again, which is so if the journal was full. */
static int has_grown(const char *file, n2b_status status) {
    if (status != N2B_FULL) {
        require_of(file, status);
        return 0;
    }
    make_room();
    replay(locked_file);
    return 1;
}

void learn_link(uint32_t source, uint32_t target, int is_removal) {
    uint32_t entries = journal.entries;
    while (has_grown(path, (is_removal ? n2b_remove_link : n2b_add_link)(&journal, source, target))) {
    }
    links_changed += journal.entries - entries;
}

uint32_t learn_node(const char *name, n2b_side side) {
    uint32_t node;
    while (has_grown(path, n2b_add_node(&journal, name, strlen(name), side, &node))) {
    }
    nodes_added++;
    return node;
}

void learn_log(const char *other) {
    size_t size;
    uint32_t entries = journal.entries, nodes = model->runtime.nodes;
    const void *log = map_file(other, &size);
    while (has_grown(other, n2b_journal_merge(&journal, log, size))) {
    }
    nodes_added = model->runtime.nodes - nodes;
    links_changed = journal.entries - entries - nodes_added;
}

void report_learning(void) {
    fprintf(stderr, "links changed: %lu; new nodes: %lu; %s has %lu bytes\n", (unsigned long)links_changed,
            (unsigned long)nodes_added, path, (unsigned long)journal.used);
}
