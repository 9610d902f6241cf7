/* operands.h - tells which of three forms a command's operands have, and where on the disk they are. It looks
 * up each path, and lists folders only where the first word may be both a path and an experiment's name. */
#ifndef TRACEPEAK_JOBS_OPERANDS_H
#define TRACEPEAK_JOBS_OPERANDS_H

#include "base/alloc.h"
#include "base/error.h"
#include "jobs/folder.h"

#include <stdbool.h>
#include <stddef.h>

enum operands_form {
    OPERANDS_FILES,            /* FILE..., of which one may be "-" */
    OPERANDS_FOLDERS,          /* FOLDER... */
    OPERANDS_NAME_AND_FOLDERS, /* EXPERIMENT FOLDER... */
};

/* A zeroed struct is empty. */
struct operands {
    enum operands_form form;
    const char *experiment_name; /* borrowed from the words; NULL in the other two forms */
    ARRAY(char *) paths;         /* of the files or folders; owned */
};

/* Whether the word or path stands for standard input. */
bool operands_is_standard_input(const char *word);

/* Fills empty `operands` from `count` words, of which there is at least one. Each is taken as a path, or
 * failing that as one under `traces_folder`. The first is an experiment's name if it is neither, or if its
 * path only hides that name. Returns false and fills `error` if the words have none of the forms. Free
 * `operands` in either case. */
bool operands_resolve(char *const *words, size_t count, const char *traces_folder, enum folder_filter filter,
                      struct operands *operands, struct error *error);

/* Frees the paths. */
void operands_free(struct operands *operands);

#endif
