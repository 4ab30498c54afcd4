/* `n2b selftest` and `n2b bench`. SPDX-License-Identifier: MIT */
#include "cli.h"

#include <sys/utsname.h>
#include <time.h>

#include "n2b_bench.h"
#include "n2b_selftest.h"

static Model model;

static void print(const char *text) { fputs(text, stdout); }

static uint32_t microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint32_t)now.tv_sec * 1000000u + (uint32_t)(now.tv_nsec / 1000);
}

void selftest_command(const Options *options) {
    size_t size;
    if (options->argument_count) fail("selftest takes no arguments; name a model with -m");
    open_model(&model, options);
    char *path = beside(model.path, "golden.bin");
    const uint32_t *golden = map_file(path, &size);
    free(path);
    if (!(model.bytes ? n2b_selftest(model.bytes, model.runtime.size, golden, size / 4, print)
                      : n2b_selftest_model(&model.runtime, "within --ram", golden, size / 4, print)))
        exit(1);
    if (!model.bytes) puts("selftest passed");
}

void bench_command(const Options *options) {
    struct utsname system;
    if (options->argument_count) fail("bench takes no arguments; name a model with -m");
    const n2b_bench_board board = {uname(&system) ? "unknown" : system.machine, microseconds, print};
    uint32_t start = microseconds();
    open_model(&model, options);
    require(n2b_bench(&model.runtime, microseconds() - start, &board));
}
