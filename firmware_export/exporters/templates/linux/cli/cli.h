/* What the parts of the `n2b` command share. Include it first. SPDX-License-Identifier: MIT */
#ifndef N2B_CLI_H
#define N2B_CLI_H

#define _POSIX_C_SOURCE 200809L
#define _FILE_OFFSET_BITS 64

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "n2b.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* options.c. An option that was not given is NULL. */
typedef struct {
    const char *model, *ram, *side, *pairs, *k, *neighbours, *exclude, *among, *false_alarms, *output;
    const char *journal, *merge;
    const char *why, *codes_only, *remove; /* these take no value */
    char **arguments;
    int argument_count, learns;
} Options;

/* `accepted` lists the long options of this command, each followed by a space. */
Options parse_options(char **words, const char *command, const char *accepted);
int parse_whole_number(const char *text, uint32_t *number);
uint32_t parse_k(const char *text, uint32_t otherwise, uint32_t most);
double parse_size(const char *text);

/* fail.c. Each ends the program with a line on standard error, or returns having succeeded. */
void fail(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));
void fail_on_file(const char *path) __attribute__((noreturn));
void require(n2b_status status);
void *allocate(void *earlier, size_t count, size_t size);

/* model.c */
typedef struct {
    n2b_model runtime;
    const char *path;
    int file;
    const void *bytes;                    /* NULL under --ram */
    n2b_side side;                        /* of a source */
    size_t search_memory, journal_memory; /* the most that each may take */
} Model;

void open_model(Model *model, const Options *options);
/* Ends the program if the open model's file has been written to. Nothing is printed without asking this first. */
void stop_if_model_changed(void);
const void *map_file(const char *path, size_t *size);
char *beside(const char *path, const char *name);
/* N2B_NO_NODE if the model has no such node. */
uint32_t look_up(const Model *model, const char *name, n2b_side side);
/* Fails if the model has no such node. */
uint32_t find_node(const Model *model, const char *name, n2b_side side);
const char *node_name(const Model *model, uint32_t node, char out[N2B_MAX_NAME + 1]);
n2b_side other_side(n2b_side side);
n2b_side side_of_node(const Model *model, uint32_t node);

/* journal.c. Refreshing and saving do nothing without --journal. */
void open_journal(Model *model, const char *path, int to_learn);
/* Takes in what other programs have added. */
void refresh_journal(void);
/* Puts what was learned on the disk, and lets other programs learn. */
void save_journal(void);

/* journal.c, for `learn`. Each ends the program unless it succeeds. Lock before looking names up. */
void lock_journal(void);
void learn_link(uint32_t source, uint32_t target, int is_removal);
uint32_t learn_node(const char *name, n2b_side side);
void learn_log(const char *path);
void report_learning(void);

/* csv_read.c */
typedef struct {
    char *text;
    char **fields;
    size_t count, capacity;
} Row;

/* Returns 0 if a quote is left open. */
int split_row(Row *row, const char *line, char delimiter);
/* The name that a field means: itself if the model has it, else without padding or a spreadsheet guard. */
const char *name_in_field(const Model *model, char *field, n2b_side side);
typedef void (*PairHandler)(const Model *model, const char *source, const char *target, const void *context);
void read_pairs(const Model *model, const char *path, PairHandler handle, const void *context);

/* csv_write.c. A header waits for the first row, so that a refused query prints nothing. */
void set_header(const char *header);
void print_header(void);
void print_text(const char *text);
void print_number(uint32_t number); /* after a comma, as is a score */
void print_name(const char *name);
void print_reasons(const Model *model, const n2b_reasons *reasons);
void print_score(const Model *model, int32_t score);
void end_row(void);
void flush_rows(void);

/* patch.c. Safe in a signal handler. */
void remove_draft(void);

/* The commands. */
void score_command(const Options *options);
void check_command(const Options *options);
void recommend_command(const Options *options);
void similar_command(const Options *options);
void learn_command(const Options *options);
void classify_command(const Options *options);
void patch_command(const Options *options);
void selftest_command(const Options *options);
void bench_command(const Options *options);

#endif
