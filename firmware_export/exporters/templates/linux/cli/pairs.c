/* `n2b score`, `n2b check` and `n2b learn`. SPDX-License-Identifier: MIT */
#include "cli.h"

static void for_each_pair(const Options *options, PairHandler handle, const void *context) {
    static Model model;
    if (options->argument_count != (options->pairs ? 0 : 2)) fail("give two nodes, or --pairs FILE");
    open_model(&model, options);
    if (options->pairs) read_pairs(&model, options->pairs, handle, context);
    else handle(&model, options->arguments[0], options->arguments[1], context);
}

/* Two nodes of one side cannot, however alike they are. */
static int can_link(const Model *model, uint32_t source, uint32_t target) {
    return !(model->runtime.parts & N2B_IS_BIPARTITE) || side_of_node(model, source) != side_of_node(model, target);
}

static void print_pair(const char *source, const char *target) {
    print_name(source);
    print_text(",");
    print_name(target);
}

static void score_pair(const Model *model, const char *source, const char *target, const void *unused) {
    int32_t score;
    uint32_t first = find_node(model, source, model->side);
    (void)unused;
    require(n2b_score(&model->runtime, first, find_node(model, target, other_side(model->side)), &score));
    print_pair(source, target);
    print_score(model, score);
    end_row();
}

void score_command(const Options *options) {
    set_header("source,target,logit,probability");
    for_each_pair(options, score_pair, NULL);
}

static n2b_alarm_rate parse_rate(const char *text) {
    static const double percents[] = {0.1, 0.5, 1, 2, 5, 10};
    char *end;
    double percent = strtod(text, &end) * (strchr(text, '%') ? 1 : 100);
    if (!*end || !strcmp(end, "%"))
        for (size_t i = 0; i < COUNT(percents); i++)
            if (percent > percents[i] - 1e-9 && percent < percents[i] + 1e-9) return (n2b_alarm_rate)i;
    fail("--false-alarms must be one of 0.1%%, 0.5%%, 1%%, 2%%, 5%% and 10%%, or such a share as 0.01, not '%s'", text);
}

static void check_pair(const Model *model, const char *source, const char *target, const void *rate) {
    static const char *const verdicts[] = {"known", "plausible", "unusual"};
    uint32_t first = look_up(model, source, model->side), second = look_up(model, target, other_side(model->side));
    n2b_verdict verdict;
    int32_t score;
    if (first == N2B_NO_NODE || second == N2B_NO_NODE) {
        print_pair(source, target);
        print_text(",unknown,,");
        end_row();
        return;
    }
    n2b_status status = n2b_check_link(&model->runtime, first, second, *(const n2b_alarm_rate *)rate, &verdict);
    if (status == N2B_ABSENT)
        fail("%s",
             model->runtime.parts & N2B_IS_ONE_SIDE
                 ? "a model of one side cannot check links; use the whole model"
                 : "training had too few links to set a threshold for this rate; try a higher --false-alarms, "
                   "up to 0.1, or train on more links");
    require(status);
    require(n2b_score(&model->runtime, first, second, &score));
    print_pair(source, target);
    print_text(",");
    print_text(verdicts[verdict]);
    if (can_link(model, first, second)) print_score(model, score);
    else print_text(",,");
    end_row();
}

void check_command(const Options *options) {
    n2b_alarm_rate rate = options->false_alarms ? parse_rate(options->false_alarms) : N2B_ALARM_1_PERCENT;
    set_header("source,target,verdict,logit,probability");
    for_each_pair(options, check_pair, &rate);
}

static void forget_pair(const Model *model, const char *source, const char *target, const void *unused) {
    (void)unused;
    lock_journal();
    uint32_t first = find_node(model, source, model->side);
    uint32_t second = find_node(model, target, other_side(model->side));
    if (first != second && can_link(model, first, second)) learn_link(first, second, 1); /* or there is no link */
}

/* Enough to tell it from Latin-1 and its kin. */
static int is_utf8(const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        unsigned first = *at++;
        if ((first >= 0x80 && first < 0xC2) || first > 0xF4) return 0;
        for (int more = (first >= 0xC2) + (first >= 0xE0) + (first >= 0xF0); more; more--)
            if (*at++ >> 6 != 2) return 0;
    }
    return 1;
}

static void check_new_name(const Model *model, const char *name, n2b_side side) {
    uint32_t index, parts = model->runtime.parts;
    int is_index = !(parts & N2B_HAS_NAMES) && *name == '@' && parse_whole_number(name + 1, &index);
    /* It may be a stored node's name, or a mistyped index: fail with the reason. */
    if (!(parts & (N2B_HAS_NAMES | N2B_HAS_NAME_HASHES)) || is_index) find_node(model, name, side);
    if (!*name || strlen(name) > N2B_MAX_NAME || strpbrk(name, "\r\n") || !is_utf8(name))
        fail("cannot add '%.60s': a name has 1 to %d bytes of UTF-8, on one line", name, N2B_MAX_NAME);
}

static unsigned long loops_skipped;

/* A new node goes across from the other end. */
static void learn_pair(const Model *model, const char *source, const char *target, const void *pairs_file) {
    int is_loop = !strcmp(source, target) && !(model->runtime.parts & N2B_SIDES_SHARE_NAMES);
    if (is_loop && pairs_file) { /* logs have such rows, and training drops them too */
        loops_skipped++;
        return;
    }
    lock_journal();
    uint32_t first = look_up(model, source, model->side), second = look_up(model, target, other_side(model->side));
    if (first == N2B_NO_NODE) check_new_name(model, source, model->side);
    if (second == N2B_NO_NODE) check_new_name(model, target, other_side(model->side));
    if (is_loop || (first == second && first != N2B_NO_NODE)) fail("cannot link '%s' to itself", source);
    if (first != N2B_NO_NODE && second != N2B_NO_NODE && !can_link(model, first, second))
        fail("cannot link '%s' to '%s': they are on one side of a bipartite graph", source, target);
    if (first == N2B_NO_NODE)
        first = learn_node(source, second == N2B_NO_NODE ? model->side : other_side(side_of_node(model, second)));
    if (second == N2B_NO_NODE) second = learn_node(target, other_side(side_of_node(model, first)));
    learn_link(first, second, 0);
}

void learn_command(const Options *options) {
    static Model model;
    if (!options->journal) fail("give --journal FILE, to keep what is learned");
    if (options->merge && (options->argument_count || options->pairs || options->remove))
        fail("--merge takes no nodes, --pairs or --remove");
    if (options->merge) {
        open_model(&model, options);
        lock_journal();
        learn_log(options->merge);
    } else for_each_pair(options, options->remove ? forget_pair : learn_pair, options->pairs);
    save_journal();
    if (loops_skipped) fprintf(stderr, "rows skipped, as they link a node to itself: %lu\n", loops_skipped);
    report_learning();
}
