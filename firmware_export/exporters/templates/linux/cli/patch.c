/* `n2b patch`: streams a patch into a second file. SPDX-License-Identifier: MIT */
#include "cli.h"

#include <sys/stat.h>
#include <unistd.h>

static char *draft_path;

void remove_draft(void) {
    if (draft_path) unlink(draft_path);
}

static int append(void *draft, uint32_t offset, const void *bytes, uint32_t size) {
    (void)offset; /* writes ascend without gaps */
    return fwrite(bytes, 1, size, draft) != size;
}

static int same_file(const char *one, const char *other) {
    struct stat first, second;
    if (stat(one, &first) || stat(other, &second)) return 0;
    return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static FILE *open_draft(const char *output, const char *model_path) {
    struct stat about;
    if (!stat(output, &about) && !S_ISREG(about.st_mode)) fail("%s is not a file; name a file to write", output);
    char *path = beside(output, ".n2b-XXXXXX");
    int file = mkstemp(path);
    if (file < 0) fail_on_file(output);
    draft_path = path;
    atexit(remove_draft);
    if (!stat(model_path, &about)) fchmod(file, about.st_mode & 0666); /* as private as the model is */
    FILE *draft = fdopen(file, "wb");
    if (!draft) fail_on_file(output);
    return draft;
}

void patch_command(const Options *options) {
    static uint32_t page[1024];
    static char piece[4096];
    static Model model;
    n2b_patch patch;
    if (options->argument_count != 1 || !options->output) fail("give a patch and a new file: n2b patch FILE -o NEW");
    const char *path = options->arguments[0], *output = options->output;
    open_model(&model, options);
    if (same_file(output, model.path) || same_file(output, path))
        fail("writing %s would replace an input; choose another output", output);
    FILE *input = strcmp(path, "-") ? fopen(path, "rb") : stdin;
    if (!input) fail_on_file(path);
    FILE *draft = open_draft(output, model.path);

    require(n2b_patch_begin(&patch, &model.runtime, append, draft, UINT32_MAX, page, sizeof page));
    n2b_status status = N2B_MORE;
    for (size_t size; status == N2B_MORE && (size = fread(piece, 1, sizeof piece, input));)
        status = n2b_patch_feed(&patch, piece, size);
    if (ferror(input)) fail_on_file(path);
    if (ferror(draft)) fail_on_file(output);
    if (status == N2B_MORE) fail("%s is cut short; copy it again", path);
    if (status == N2B_NOT_A_MODEL) fail("%s is not a patch; make one with `n2b-edge diff`", path);
    if (status != N2B_OK) fail("%s: %s", path, n2b_status_text(status));
    stop_if_model_changed();
    if (fflush(draft) || fsync(fileno(draft)) || fclose(draft) || rename(draft_path, output)) fail_on_file(output);
    draft_path = NULL;
    fprintf(stderr, "wrote %s\n", output);
}
