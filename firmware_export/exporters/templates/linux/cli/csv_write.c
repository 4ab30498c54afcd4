/* Printing results as the host's CSV. SPDX-License-Identifier: MIT */
#include "cli.h"

#include <ctype.h>

static const char *waiting_header;

void set_header(const char *header) { waiting_header = header; }

void print_header(void) {
    if (waiting_header) puts(waiting_header);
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
    if (quoted) putchar('"');
    if (needs_guard(name)) putchar('\'');
    for (; *name; name++) {
        if (*name == '"') putchar('"');
        putchar(*name);
    }
    if (quoted) putchar('"');
}

void print_score(const Model *model, int32_t score) {
    printf(",%.17g,%.6f", (double)score / (1 << model->runtime.shift),
           (double)n2b_probability(&model->runtime, score) / N2B_PROBABILITY_ONE);
}
