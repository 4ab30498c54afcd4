/* Firmware that watches links, raises an alarm at one that should not be there, and learns those that its owner
 * approves. The model stays in flash; what is learned goes to a log that outlasts a power cut. */
#include "board.h" /* board_print: on your board, write to a UART */
#include "imports_model.h"

/* Stands in for a radio or a bus. */
static const struct {
    const char *from, *to;
    int is_approved;
} observed[] = {
    {"json.decoder", "re", 0},
    {"csv", "os", 0},
    {"csv", "turtledemo.paint", 0},
    {"keylogger", "socket", 0},
    {"backup_tool", "csv", 1},
};

static n2b_model model;
static n2b_journal journal;
static uint32_t journal_memory[N2B_JOURNAL_MEMORY(100, 10, 16, IMPORTS_MODEL_BITS) / 4 + 1];
static uint8_t log_sector[1024]; /* stands in for an erased sector of flash */

static int write_log(void *context, uint32_t offset, const void *bytes, uint32_t size) {
    (void)context;
    for (uint32_t i = 0; i < size; i++) log_sector[offset + i] = ((const uint8_t *)bytes)[i];
    return 0;
}

static n2b_status boot(void) {
    n2b_status status = imports_model_open(&model);
    journal.log = log_sector;
    journal.log_size = journal.capacity = sizeof log_sector;
    journal.write = write_log;
    journal.memory = journal_memory;
    journal.memory_size = sizeof journal_memory;
    journal.most_nodes = 10;
    return status == N2B_OK ? n2b_journal_open(&journal, &model) : status;
}

static size_t length_of(const char *name) {
    size_t length = 0;
    while (name[length]) length++;
    return length;
}

static const char *judge(const char *from, const char *to) {
    uint32_t source, target;
    n2b_verdict verdict;
    n2b_status status = n2b_find(&model, from, length_of(from), N2B_LEFT, &source);
    if (status == N2B_OK) status = n2b_find(&model, to, length_of(to), N2B_RIGHT, &target);
    if (status == N2B_OK) status = n2b_check_link(&model, source, target, N2B_ALARM_5_PERCENT, &verdict);
    if (status == N2B_UNKNOWN_NAME) return "ALARM: unknown";
    if (status != N2B_OK) return n2b_status_text(status);
    return verdict == N2B_LINK_UNUSUAL ? "ALARM: unusual" : verdict == N2B_LINK_KNOWN ? "known" : "plausible";
}

static n2b_status learn(const char *from, const char *to) {
    uint32_t source, target;
    n2b_status status = n2b_add_node(&journal, from, length_of(from), N2B_LEFT, &source);
    if (status == N2B_OK) status = n2b_add_node(&journal, to, length_of(to), N2B_LEFT, &target);
    return status == N2B_OK ? n2b_add_link(&journal, source, target) : status;
}

int main(void) {
    for (int day = 0; day < 2; day++) {
        board_print(day ? "after a power cut\n" : "first boot\n");
        if (boot() != N2B_OK) return 1;
        for (size_t i = 0; i < sizeof observed / sizeof *observed; i++) {
            board_print(observed[i].from);
            board_print(" -> ");
            board_print(observed[i].to);
            board_print(": ");
            board_print(judge(observed[i].from, observed[i].to));
            board_print("\n");
            if (observed[i].is_approved && learn(observed[i].from, observed[i].to) != N2B_OK) return 1;
        }
    }
    return 0;
}
