/* `n2b score` and `n2b check`. SPDX-License-Identifier: MIT */
#include "cli.h"

static void for_each_pair(const Options *options, PairHandler handle, const void *context) {
    static Model model;
    if (options->argument_count != (options->pairs ? 0 : 2)) fail("give two nodes, or --pairs FILE");
    open_model(&model, options);
    if (options->pairs) read_pairs(&model, options->pairs, handle, context);
    else handle(&model, options->arguments[0], options->arguments[1], context);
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
        fail("training held out too few edges to set a threshold for this rate; try a higher --false-alarms");
    require(status);
    require(n2b_score(&model->runtime, first, second, &score));
    print_pair(source, target);
    print_text(",");
    print_text(verdicts[verdict]);
    /* Two nodes of one side cannot link, however alike they are. */
    if (model->runtime.parts & N2B_IS_BIPARTITE && side_of_node(model, first) == side_of_node(model, second))
        print_text(",,");
    else print_score(model, score);
    end_row();
}

void check_command(const Options *options) {
    n2b_alarm_rate rate = options->false_alarms ? parse_rate(options->false_alarms) : N2B_ALARM_1_PERCENT;
    set_header("source,target,verdict,logit,probability");
    for_each_pair(options, check_pair, &rate);
}
