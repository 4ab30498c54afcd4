/* `n2b classify`. SPDX-License-Identifier: MIT */
#include "cli.h"

/* The best class not yet printed; equal scores go by the lower index. */
static uint32_t best_class(const int32_t *scores, uint32_t count) {
    uint32_t best = 0;
    for (uint32_t i = 1; i < count; i++)
        if (scores[i] > scores[best]) best = i;
    return best;
}

void classify_command(const Options *options) {
    static Model model;
    char name[N2B_MAX_NAME + 1];
    if (!options->argument_count) fail("give a node to classify");
    open_model(&model, options);
    if (!model.runtime.classes) fail("this model has no classes; train it with --labels");
    uint32_t k = parse_k(options->k, 1, model.runtime.classes);
    int32_t *scores = allocate(NULL, model.runtime.classes, sizeof *scores);
    set_header("node,rank,class,logit,probability");
    for (int i = 0; i < options->argument_count; i++) {
        require(n2b_classify(&model.runtime, find_node(&model, options->arguments[i], model.side), scores));
        for (uint32_t rank = 1; rank <= k; rank++) {
            uint32_t best = best_class(scores, model.runtime.classes);
            require(n2b_class_name(&model.runtime, best, name, sizeof name));
            print_name(options->arguments[i]);
            print_number(rank);
            print_text(",");
            print_name(name);
            print_score(&model, scores[best]);
            end_row();
            scores[best] = INT32_MIN;
        }
    }
    free(scores);
}
