/* Reading names from lists and from files of pairs, as people save them. SPDX-License-Identifier: MIT */
#include "cli.h"

#include <fcntl.h>
#include <strings.h>
#include <unistd.h>

#define MAX_ROW 16384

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
        flush_rows(); /* a program that feeds us pairs through a pipe gets each answer before we wait */
        save_journal();
        ssize_t size = read(input->file, input->block, sizeof input->block);
        if (size < 0) fail_on_file(input->path);
        if (!size) return EOF;
        refresh_journal();
        input->at = 0;
        input->end = (size_t)size;
    }
    return (unsigned char)input->block[input->at++];
}

/* Reads a line into input->row, whichever way it ends. Returns 0 at the end of the file. */
static int read_line(Input *input) {
    input->length = 0;
    int byte = next_byte(input);
    if (byte == '\n' && input->after_return) byte = next_byte(input);
    input->line++;
    for (; byte != EOF && byte != '\n' && byte != '\r'; byte = next_byte(input)) {
        if (!byte) fail("%s is not UTF-8 text; unpack it, or save it as CSV UTF-8", input->path);
        if (input->length >= MAX_ROW) fail("%s, line %lu: the row is too long", input->path, input->line);
        input->row[input->length++] = (char)byte;
        if (input->line == 1 && input->length == 3 && !memcmp(input->row, "\xEF\xBB\xBF", 3)) input->length = 0;
    }
    input->after_return = byte == '\r';
    input->row[input->length] = '\0';
    return byte != EOF || input->length;
}

static int is_node(const Model *model, char *field) {
    const char *name = name_in_field(model, field, N2B_LEFT);
    return look_up(model, name, N2B_LEFT) != N2B_NO_NODE || look_up(model, name, N2B_RIGHT) != N2B_NO_NODE;
}

/* The first of tab, comma, semicolon and space that the line has outside quotes. */
static char choose_delimiter(const char *line) {
    for (const char *delimiter = "\t,;"; *delimiter; delimiter++) {
        int quoted = 0;
        for (const char *at = line; *at; at++) {
            quoted ^= *at == '"';
            if (!quoted && *at == *delimiter) return *delimiter;
        }
    }
    return ' ';
}

/* A node may be called #tag, so a comment has a space after its mark. */
static int is_blank_or_comment(const char *line) {
    return !line[strspn(line, " \t,;")] || ((*line == '#' || *line == '%') && (!line[1] || line[1] == ' '));
}

/* row->count if no column has this title, or if several do. */
static size_t column_titled(const Row *row, const char *title) {
    size_t column = row->count, matches = 0, length = strlen(title);
    for (size_t i = 0; i < row->count; i++) {
        const char *field = row->fields[i] + strspn(row->fields[i], " ");
        if (!strncasecmp(field, title, length) && !field[length + strspn(field + length, " ")]) column = i, matches++;
    }
    return matches == 1 ? column : row->count;
}

/* Whether the first row is a header, which then sets `columns`. Ends the program where it would have to guess. */
static int read_first_row(const Model *model, const Input *input, const Row *row, size_t columns[2]) {
    static const char *const titles[][2] = {{"source", "target"}, {"src", "dst"}, {"from", "to"}, {"user", "item"}};
    for (size_t i = 0; i < COUNT(titles); i++) {
        size_t source = column_titled(row, titles[i][0]), target = column_titled(row, titles[i][1]);
        if (source == row->count || target == row->count) continue;
        if (is_node(model, row->fields[source]) && is_node(model, row->fields[target]))
            fail("%s, line %lu: %s and %s are nodes, so this may be a header or a pair; start with other titles: "
                 "source,target or src,dst",
                 input->path, input->line, titles[i][0], titles[i][1]);
        columns[0] = source;
        columns[1] = target;
        return 1;
    }
    size_t known = 0, known_later = 0;
    for (size_t i = 0; i < row->count; i++) *(i < 2 ? &known : &known_later) += (size_t)is_node(model, row->fields[i]);
    if (row->count > 2 ? known < 2 || known_later : !known)
        fail("%s, line %lu: cannot tell whether this is a pair, or which columns hold it; start with a header that "
             "names them source and target",
             input->path, input->line);
    return 0;
}

void read_pairs(const Model *model, const char *path, PairHandler handle, const void *context) {
    static Input input;
    static Row row;
    size_t columns[2] = {0, 1}, width = 0;
    char delimiter = 0;
    input.path = strcmp(path, "-") ? path : "standard input";
    input.file = strcmp(path, "-") ? open(path, O_RDONLY) : STDIN_FILENO;
    if (input.file < 0) fail_on_file(path);
    while (read_line(&input)) {
        if (is_blank_or_comment(input.row)) continue;
        int is_first = !width;
        if (is_first) delimiter = choose_delimiter(input.row);
        if (!split_row(&row, input.row, delimiter)) fail("%s, line %lu: a quote is left open", input.path, input.line);
        if (delimiter == ' ' && !*row.fields[row.count - 1]) row.count--; /* spaces at the end of the line */
        if (is_first) width = row.count;
        if (is_first && read_first_row(model, &input, &row, columns)) continue;
        if (row.count < 2) fail("%s, line %lu: a row needs two nodes", input.path, input.line);
        if (row.count != width)
            fail("%s, line %lu: %zu fields, but the first row has %zu; quote a name that holds the separator",
                 input.path, input.line, row.count, width);
        const char *source = name_in_field(model, row.fields[columns[0]], model->side);
        const char *target = name_in_field(model, row.fields[columns[1]], other_side(model->side));
        if (!*source || !*target) fail("%s, line %lu: a row needs two nodes", input.path, input.line);
        handle(model, source, target, context);
    }
}
