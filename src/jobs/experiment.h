/* experiment.h - what a command works on: experiments, each with the runs that are compared. A run is one
 * worker with all its cycles, and the runs that come from one operand are a job. */
#ifndef TRACEPEAK_JOBS_EXPERIMENT_H
#define TRACEPEAK_JOBS_EXPERIMENT_H

#include "base/alloc.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cycle_file {
    char *path;     /* "-" for standard input */
    int64_t number; /* among its worker's cycles, from 1 */
};

typedef ARRAY(struct cycle_file) cycle_file_list;

/* A run is one worker with all its cycles. It owns its texts. */
struct run {
    cycle_file_list files;  /* in the order of time; none if the folder lacks this experiment */
    cycle_file_list unread; /* those that --cycle leaves out */
    char *path;             /* what messages call it: its file, or a pattern for several; NULL without any */
    char *label;            /* the same for all workers of a job, unless the user gave each its own */
    char *job;              /* the label of its job */
    char *worker;           /* its name in the job; NULL for a file that stands by itself */
    size_t folder;          /* which of the user's operands it comes from, counted from 0 */
    int64_t missing_cycle;  /* the cycle that --cycle asks for, if the run lacks it; else 0 */
    bool shares_label;      /* with other workers, so its rank or name must tell it apart */
    bool found_by_search;   /* the user did not name it, so it may turn out not to be a trace */
    bool in_subfolders;     /* its files are cycles only by their subfolders' names */
};

/* An experiment owns its name and its runs. */
struct experiment {
    char *name;
    ARRAY(struct run) runs; /* in the order of `folder`, and at least one for each */
    bool of_workers;        /* its runs are the workers of jobs */
    bool of_files;          /* the user gave files, so its name is only that of the first */
    bool found_by_search;   /* the user gave folders, and so means all of their experiments */
};

/* A zeroed list is empty. */
typedef ARRAY(struct experiment) experiment_list;

/* Appends an experiment without runs, and copies the name. The result is valid until the list grows again. */
struct experiment *experiment_add(experiment_list *experiments, const char *name);

/* Appends a run without files, and copies the label. The result is valid until the next run is added. */
struct run *experiment_add_run(struct experiment *experiment, size_t folder, const char *label);

/* Appends a cycle to the run, and copies the path. */
void experiment_add_file(struct run *run, const char *path, int64_t number);

/* Leaves the run only the file at that place among its `files`. */
void experiment_keep_file(struct run *run, size_t place);

/* Returns the number of the cycle that --cycle chose, or UNKNOWN if it left out no other. */
int64_t experiment_chosen_cycle(const struct run *run);

/* Frees what the experiment owns, but not the struct itself. */
void experiment_free(struct experiment *experiment);

#endif
