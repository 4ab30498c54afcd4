/* The `n2b` command. SPDX-License-Identifier: MIT */
#include "cli.h"

static const char usage[] =
    "usage: n2b COMMAND [OPTIONS]\n"
    "\n"
    "  score A B | --pairs FILE    the probability of a link; FILE may be - for standard input\n"
    "  check A B | --pairs FILE    whether a link is known, plausible, unusual, or has an unknown node\n"
    "      --false-alarms RATE     the share of genuine links that may be flagged (default 0.01)\n"
    "  recommend NODE...           the likeliest new links\n"
    "      -k COUNT                how many (default 10)\n"
    "      --neighbours A,B,C      for a new node with these links, in place of NODE\n"
    "      --exclude A,B,C         never these\n"
    "      --among A,B,C           only these\n"
    "      --why                   add how many neighbours are shared, and the own links that count most\n"
    "  similar NODE...             the most alike nodes of the same side; takes -k, --exclude and --among\n"
    "  learn A B | --pairs FILE    add links, and any node that is new, to the --journal\n"
    "      --remove                remove the links instead\n"
    "      --merge FILE            in place of links, all that another journal holds\n"
    "  classify NODE... [-k COUNT] a node's likeliest classes\n"
    "  patch FILE -o NEW           write the model that a patch from `n2b-edge diff` leads to\n"
    "  selftest                    compare this board's answers with the host's\n"
    "  bench                       time this board, as JSON for `n2b-edge report --timings`\n"
    "\n"
    "  -m, --model FILE            default: model.n2b here, or else beside this program\n"
    "  --ram SIZE                  read the model through at most this much memory, such as 4KiB or 1MiB\n"
    "  --journal FILE              take in what `learn` has written there\n"
    "  --codes-only                count no paths: faster, and finds fewer links\n"
    "  --side left|right           in a bipartite model, the column that A or NODE is from (default left)\n"
    "  --                          what follows is names, even if it starts with a dash\n"
    "\n"
    "A model exported without its names' text calls the node of index 7 @7; names.csv has the names.\n";

static const struct {
    const char *name, *options;
    void (*run)(const Options *);
} commands[] = {
    {"score", "--model --ram --side --journal --codes-only --pairs ", score_command},
    {"check", "--model --ram --side --journal --codes-only --pairs --false-alarms ", check_command},
    {"recommend", "--model --ram --side --journal --codes-only --k --neighbours --exclude --among --why ",
     recommend_command},
    {"similar", "--model --ram --side --journal --k --exclude --among ", similar_command},
    {"learn", "--model --ram --side --journal --pairs --remove --merge ", learn_command},
    {"classify", "--model --ram --side --journal --k ", classify_command},
    {"patch", "--model --ram --output ", patch_command},
    {"selftest", "--model --ram ", selftest_command},
    {"bench", "--model --ram ", bench_command},
};

static int asks_for_help(char **words) {
    for (; *words && strcmp(*words, "--"); words++)
        if (!strcmp(*words, "--help") || !strcmp(*words, "-h")) return 1;
    return 0;
}

int main(int count, char **words) {
    if (count < 2 || asks_for_help(words + 1)) {
        fputs(usage, count < 2 ? stderr : stdout);
        return count < 2;
    }
    for (size_t i = 0; i < COUNT(commands); i++) {
        if (strcmp(words[1], commands[i].name)) continue;
        Options options = parse_options(words + 2, commands[i].name, commands[i].options);
        commands[i].run(&options);
        print_header();
        flush_rows();
        if (fflush(stdout) || ferror(stdout)) fail_on_file("standard output");
        return 0;
    }
    fail("there is no command '%s'; see n2b --help", words[1]);
}
