/* input_files.h - the files that a call reads, so that no output replaces one. Links and other spellings of a
 * path do not hide that it is the same file. */
#ifndef TRACEPEAK_CLI_INPUT_FILES_H
#define TRACEPEAK_CLI_INPUT_FILES_H

#include "base/names.h"
#include "jobs/runs.h"

#include <stdbool.h>

/* Empty when zeroed. */
struct input_files {
    struct names identities;
};

/* Adds the file at `path`, if there is one; "-" is standard input. */
void input_files_add(struct input_files *files, const char *path);

/* Adds all files of the experiments' runs, also those of cycles that are not read. */
void input_files_add_runs(struct input_files *files, const experiment_list *experiments);

/* Whether `path` is a regular file and one of them. Safe on any thread. */
bool input_files_include(const struct input_files *files, const char *path);

/* Leaves it empty. */
void input_files_free(struct input_files *files);

#endif
