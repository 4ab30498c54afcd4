/* Reading names from lists and from files of pairs, as people save them. SPDX-License-Identifier: MIT */
#include "cli.h"

#include <ctype.h>
#include <fcntl.h>
#include <strings.h>
#include <unistd.h>

#define MAX_ROW 16384
#define MAX_COLUMNS 64 /* looked at in a header */

int split_row(Row *row, const char *line, char delimiter) {
    size_t length = strlen(line);
    if (length >= row->capacity) {
        row->capacity = 2 * length + 1;
        row->text = allocate(row->text, row->capacity, 1);
        row->fields = allocate(row->fields, row->capacity, sizeof *row->fields);
    }
    char *out = row->text;
    row->count = 0;
    do {
        const char *first = line + strspn(line, " ");
        if (delimiter == ' ' || *first == '"') line = first;
        row->fields[row->count++] = out;
        if (*line == '"') {
            for (line++; *line != '"' || *++line == '"'; *out++ = *line++)
                if (!*line) return 0;
        }
        while (*line && *line != delimiter) *out++ = *line++;
        *out++ = '\0';
    } while (*line++);
    return 1;
}

const char *name_in_field(const Model *model, char *field, n2b_side side) {
    size_t length = strlen(field);
    int plain = !length || (*field != ' ' && *field != '\'' && field[length - 1] != ' ');
    if (plain || look_up(model, field, side) != N2B_NO_NODE) return field;
    while (length && field[length - 1] == ' ') field[--length] = '\0';
    field += strspn(field, " ");
    int guarded = *field == '\'' && strcspn(field + strspn(field, "'"), "=+-@\t\r") == 0;
    return guarded && look_up(model, field, side) == N2B_NO_NODE ? field + 1 : field;
}

typedef struct {
    const char *path;
    int file, after_return;
    unsigned long line;
    size_t at, end, length;
    char block[16384], row[MAX_ROW + 2];
} Input;

static int next_byte(Input *input) {
    if (input->at == input->end) {
        fflush(stdout); /* a program that feeds us pairs through a pipe gets each answer before we wait */
        ssize_t size = read(input->file, input->block, sizeof input->block);
        if (size < 0) fail_on_file(input->path);
        if (!size) return EOF;
        input->at = 0;
        input->end = (size_t)size;
    }
    return (unsigned char)input->block[input->at++];
}

/* Adds a line to input->row, whichever way it ends. Returns 0 at the end of the file. */
static int append_line(Input *input) {
    size_t start = input->length;
    int byte = next_byte(input);
    if (byte == '\n' && input->after_return) byte = next_byte(input);
    input->line++;
    for (; byte != EOF && byte != '\n' && byte != '\r'; byte = next_byte(input)) {
        if (!byte) fail("%s is not UTF-8 text; unpack it, or save it as CSV UTF-8", input->path);
        if (input->length >= MAX_ROW)
            fail("%s, line %lu: the row is too long; is a quote left open?", input->path, input->line);
        input->row[input->length++] = (char)byte;
        if (input->line == 1 && input->length == 3 && !memcmp(input->row, "\xEF\xBB\xBF", 3)) input->length = 0;
    }
    input->after_return = byte == '\r';
    input->row[input->length] = '\0';
    return byte != EOF || input->length > start;
}

/* A quoted name may run over several lines. */
static void split_input(Input *input, Row *row, char delimiter) {
    while (!split_row(row, input->row, delimiter)) {
        if (input->length < MAX_ROW) input->row[input->length++] = '\n';
        if (!append_line(input)) fail("%s, line %lu: a quote is left open", input->path, input->line - 1);
    }
}

static int known_in(const Model *model, const Row *row) {
    int known = 0;
    for (size_t i = 0; i < row->count && i < MAX_COLUMNS; i++) {
        const char *name = name_in_field(model, row->fields[i], N2B_LEFT);
        known += look_up(model, name, N2B_LEFT) != N2B_NO_NODE || look_up(model, name, N2B_RIGHT) != N2B_NO_NODE;
    }
    return known;
}

/* The delimiter that shows the most known nodes in this line, and failing that the first that splits it. */
static char choose_delimiter(const Model *model, const char *line, Row *row) {
    char best = ',';
    int most = -1;
    for (const char *delimiter = "\t,; "; *delimiter; delimiter++) {
        if (!split_row(row, line, *delimiter) || row->count < 2) continue;
        int known = known_in(model, row);
        if (known > most) most = known, best = *delimiter;
    }
    return best;
}

/* A node may be called #tag, so the mark alone does not make a comment. */
static int is_comment(const Model *model, const char *line, char delimiter, Row *row) {
    if (*line != '#' && *line != '%') return 0;
    if (!split_row(row, line, delimiter) || row->count < 2) return 1;
    if (look_up(model, row->fields[0], model->side) != N2B_NO_NODE) return 0;
    return isspace((unsigned char)line[1]) || !known_in(model, row);
}

/* Words that name no node, or an unnamed index column. */
static int is_header(const Model *model, const Row *row) {
    return !*row->fields[0] || (!known_in(model, row) && !isdigit((unsigned char)*row->fields[0]));
}

/* The columns named source and target, or else the first two after an unnamed index column. */
static void read_header(const Row *row, size_t columns[2]) {
    size_t source = row->count, target = row->count;
    for (size_t i = 0; i < row->count; i++) {
        if (!strcasecmp(row->fields[i], "source")) source = i;
        if (!strcasecmp(row->fields[i], "target")) target = i;
    }
    int named = source < row->count && target < row->count;
    columns[0] = named ? source : row->count > 2 && !*row->fields[0];
    columns[1] = named ? target : columns[0] + 1;
}

void read_pairs(const Model *model, const char *path, PairHandler handle, const void *context) {
    static Input input;
    static Row row;
    size_t columns[2] = {0, 1};
    unsigned long header_line = 0, pairs = 0;
    char delimiter = 0;
    input.path = strcmp(path, "-") ? path : "standard input";
    input.file = strcmp(path, "-") ? open(path, O_RDONLY) : STDIN_FILENO;
    if (input.file < 0) fail_on_file(path);
    for (; append_line(&input); input.length = 0) {
        if (!input.row[strspn(input.row, " \t,;")]) continue;
        if (!pairs) delimiter = choose_delimiter(model, input.row, &row);
        if (is_comment(model, input.row, delimiter, &row)) continue;
        split_input(&input, &row, delimiter);
        if (!pairs && !header_line && is_header(model, &row)) {
            header_line = input.line;
            read_header(&row, columns);
            fprintf(stderr, "note: line %lu is taken as a header\n", header_line);
            continue;
        }
        if (row.count <= columns[0] || row.count <= columns[1])
            fail("%s, line %lu: a row needs two nodes", input.path, input.line);
        handle(model, name_in_field(model, row.fields[columns[0]], model->side),
               name_in_field(model, row.fields[columns[1]], other_side(model->side)), context);
        pairs++;
    }
    if (header_line && !pairs) fail("%s holds no pair of known nodes", input.path);
}
