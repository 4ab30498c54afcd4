/* Reading the command line. SPDX-License-Identifier: MIT */
#include "cli.h"

#include <ctype.h>
#include <strings.h>

static int is_option(const char *word, size_t length, const char *name) {
    return name && strlen(name) == length && !strncmp(word, name, length);
}

Options parse_options(char **words, const char *command, const char *accepted) {
    Options options = {.arguments = words, .learns = !strcmp(command, "learn")};
    const struct {
        const char *name, *alias, **value;
        int is_switch;
    } known[] = {
        {"--model", "-m", &options.model, 0},
        {"--output", "-o", &options.output, 0},
        {"--k", "-k", &options.k, 0},
        {"--neighbours", "--neighbors", &options.neighbours, 0},
        {"--ram", NULL, &options.ram, 0},
        {"--side", NULL, &options.side, 0},
        {"--pairs", NULL, &options.pairs, 0},
        {"--exclude", NULL, &options.exclude, 0},
        {"--among", NULL, &options.among, 0},
        {"--false-alarms", NULL, &options.false_alarms, 0},
        {"--journal", NULL, &options.journal, 0},
        {"--merge", NULL, &options.merge, 0},
        {"--why", NULL, &options.why, 1},
        {"--codes-only", NULL, &options.codes_only, 1},
        {"--remove", NULL, &options.remove, 1},
    };
    int only_names = 0;
    for (char *word; (word = *words++);) {
        if (only_names || word[0] != '-' || !word[1] || isdigit((unsigned char)word[1])) {
            options.arguments[options.argument_count++] = word;
            continue;
        }
        if (!strcmp(word, "--")) {
            only_names = 1;
            continue;
        }
        size_t length = word[1] == '-' ? strcspn(word, "=") : 2, i = 0;
        while (i < COUNT(known) && !is_option(word, length, known[i].name) && !is_option(word, length, known[i].alias))
            i++;
        if (i == COUNT(known) || !strstr(accepted, known[i].name))
            fail("%s has no option %s; see n2b --help", command, word);
        if (*known[i].value) fail("%.*s is given twice; give it once", (int)length, word);
        if (known[i].is_switch && word[length]) fail("%s takes no value", known[i].name);
        if (known[i].is_switch) *known[i].value = word;
        else if (word[length]) *known[i].value = word + length + (word[length] == '=');
        else if (*words) *known[i].value = *words++;
        else fail("%s needs a value", word);
    }
    return options;
}

int parse_whole_number(const char *text, uint32_t *number) {
    if (!*text || text[strspn(text, "0123456789")]) return 0;
    unsigned long long value = strtoull(text, NULL, 10);
    *number = value > UINT32_MAX ? UINT32_MAX : (uint32_t)value;
    return 1;
}

uint32_t parse_k(const char *text, uint32_t otherwise, uint32_t most) {
    uint32_t k = otherwise;
    if (text && (!parse_whole_number(text, &k) || !k)) fail("-k must be a whole number from 1, not '%s'", text);
    return k < most ? k : most;
}

double parse_size(const char *text) {
    static const struct {
        const char *name;
        double bytes;
    } units[] = {{"", 1},     {"B", 1},         {"k", 1e3}, {"kB", 1e3}, {"KiB", 1 << 10}, {"M", 1e6},
                 {"MB", 1e6}, {"MiB", 1 << 20}, {"G", 1e9}, {"GB", 1e9}, {"GiB", 1 << 30}};
    char *end;
    double number = strtod(text, &end);
    if (end > text && end == text + strspn(text, "0123456789."))
        for (size_t i = 0; i < COUNT(units); i++)
            if (!strcasecmp(end + strspn(end, " "), units[i].name)) return number * units[i].bytes;
    fail("'%s' is not a size; write it as 4KiB, 1.5MB or 200k", text);
}
