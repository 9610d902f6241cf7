/* experiment.h - what a command works on: experiments, each with the runs that are set side by side. */
#ifndef TRACEPEAK_RUNS_EXPERIMENT_H
#define TRACEPEAK_RUNS_EXPERIMENT_H

#include "base/alloc.h"

#include <stdbool.h>
#include <stddef.h>

/* Owns its texts. */
struct run {
    char *path;           /* "-" for standard input; NULL if the folder lacks this experiment */
    char *label;          /* the same for all workers of a folder, unless the user gave each its own */
    char *worker;         /* its name, if the folder has several; else NULL */
    size_t folder;        /* which of the folders or files that the user gave it comes from, counted from 0 */
    bool found_by_search; /* the user did not name it, so it may turn out not to be a trace */
};

/* Owns its name and its runs. */
struct experiment {
    char *name;
    ARRAY(struct run) runs; /* in the order of `folder`, and at least one for each */
    bool of_workers;        /* its files are named as tensorboard_trace_handler names them */
    bool of_files;          /* the user gave files, so its name is only that of the first */
};

/* Empty when zeroed. */
typedef ARRAY(struct experiment) experiment_list;

/* Appends an experiment without runs, and copies the name. The result is valid until the list grows again. */
struct experiment *experiment_add(experiment_list *experiments, const char *name);

/* Appends a run without a path, and copies the label. The result is valid until the next run is added. */
struct run *experiment_add_run(struct experiment *experiment, size_t folder, const char *label);

/* Frees what the experiment owns, but not the struct itself. */
void experiment_free(struct experiment *experiment);

#endif
