/* Printing results as the host's CSV. SPDX-License-Identifier: MIT */
#include "cli.h"

#include <ctype.h>

static const char *waiting_header;
/* Not stdio's buffer, which would let rows out before the model's file is known to be unchanged. */
static char rows[16384];
static size_t filled;

void flush_rows(void) {
    size_t size = filled;
    filled = 0;
    if (size) stop_if_model_changed();
    if (size && (fwrite(rows, 1, size, stdout) != size || fflush(stdout))) fail_on_file("standard output");
}

static void put(char byte) {
    if (filled == sizeof rows) flush_rows();
    rows[filled++] = byte;
}

void print_text(const char *text) {
    while (*text) put(*text++);
}

void end_row(void) {
    put('\n');
    if (filled > sizeof rows / 2) flush_rows();
}

void set_header(const char *header) { waiting_header = header; }

void print_header(void) {
    if (!waiting_header) return;
    print_text(waiting_header);
    end_row();
    waiting_header = NULL;
}

/* Whether a spreadsheet could run this name, or what is left once it drops one apostrophe, as a formula. */
static int needs_guard(const char *name) {
    const unsigned char *at = (const unsigned char *)name + strspn(name, "'");
    if (*at == '=' || *at == '\t' || *at == '\r') return 1;
    if (*at != '+' && *at != '-' && *at != '@') return 0;
    while (*++at)
        if (*at < 128 && !isalnum(*at) && *at != '_' && *at != '.') return 1;
    return 0;
}

void print_name(const char *name) {
    /* Readers trim a bare cell. */
    int quoted = strpbrk(name, ",\"\r\n") || (*name && (strchr(" \t", *name) || strchr(" \t", name[strlen(name) - 1])));
    print_header();
    if (quoted) put('"');
    if (needs_guard(name)) put('\'');
    for (; *name; name++) {
        if (*name == '"') put('"');
        put(*name);
    }
    if (quoted) put('"');
}

void print_number(uint32_t number) {
    char text[16];
    sprintf(text, ",%lu", (unsigned long)number);
    print_text(text);
}

/* The names go in one cell as ann|bob. One that holds a bar or a quote is quoted, as in CSV. */
void print_reasons(const Model *model, const n2b_reasons *reasons) {
    char name[N2B_MAX_NAME + 1], cell[COUNT(reasons->via) * (2 * N2B_MAX_NAME + 3)], *out = cell;
    for (uint32_t i = 0; i < reasons->count; i++) {
        int quoted = strpbrk(node_name(model, reasons->via[i], name), "|\"") != NULL;
        if (i) *out++ = '|';
        if (quoted) *out++ = '"';
        for (const char *at = name; *at; *out++ = *at++)
            if (*at == '"') *out++ = '"';
        if (quoted) *out++ = '"';
    }
    *out = '\0';
    print_number(reasons->shared);
    put(',');
    print_name(cell);
}

void print_score(const Model *model, int32_t score) {
    char text[64];
    sprintf(text, ",%.17g,%.6f", (double)score / (1 << model->runtime.shift),
            (double)n2b_probability(&model->runtime, score) / N2B_PROBABILITY_ONE);
    print_text(text);
}
