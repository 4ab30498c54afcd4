/* Firmware that watches links as they are made, and raises an alarm at one that should not be there.
 * The model stays in flash; the only RAM is an n2b_model and the stack. */
#include "board.h" /* board_print: on your board, write to a UART */
#include "imports_model.h"

/* Stands in for a radio or a bus. */
static const char *const observed[][2] = {
    {"json.decoder", "re"},
    {"csv", "os"},
    {"csv", "turtledemo.paint"},
    {"keylogger", "socket"},
};

static n2b_status find(const n2b_model *model, const char *name, n2b_side side, uint32_t *node) {
    size_t length = 0;
    while (name[length]) length++;
    return n2b_find(model, name, length, side, node);
}

static const char *judge(const n2b_model *model, const char *from, const char *to) {
    uint32_t source, target;
    n2b_verdict verdict;
    n2b_status status = find(model, from, N2B_LEFT, &source);
    if (status == N2B_OK) status = find(model, to, N2B_RIGHT, &target);
    if (status == N2B_OK) status = n2b_check_link(model, source, target, N2B_ALARM_5_PERCENT, &verdict);
    if (status == N2B_UNKNOWN_NAME) return "ALARM: unknown";
    if (status != N2B_OK) return n2b_status_text(status);
    return verdict == N2B_LINK_UNUSUAL ? "ALARM: unusual" : verdict == N2B_LINK_KNOWN ? "known" : "plausible";
}

int main(void) {
    n2b_model model;
    if (imports_model_open(&model) != N2B_OK) return 1;
    for (size_t i = 0; i < sizeof observed / sizeof *observed; i++) {
        board_print(observed[i][0]);
        board_print(" -> ");
        board_print(observed[i][1]);
        board_print(": ");
        board_print(judge(&model, observed[i][0], observed[i][1]));
        board_print("\n");
    }
    return 0;
}
