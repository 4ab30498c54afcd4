/* Ending with a message. SPDX-License-Identifier: MIT */
#include "cli.h"

#include <stdarg.h>

void fail(const char *format, ...) {
    va_list values;
    stop_if_model_changed(); /* then that is the true cause */
    flush_rows();
    save_journal();
    fputs("error: ", stderr);
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fputc('\n', stderr);
    exit(1);
}

void fail_on_file(const char *path) { fail("%s: %s", path, strerror(errno)); }

void require(n2b_status status) {
    if (status != N2B_OK) fail("%s", n2b_status_text(status));
}

void *allocate(void *earlier, size_t count, size_t size) {
    void *memory = count < SIZE_MAX / size ? realloc(earlier, count * size + 1) : NULL;
    if (!memory) fail("out of memory");
    return memory;
}
