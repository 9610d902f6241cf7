/* runs.h - turns a command's operands into experiments and their runs. Empty when zeroed. */
#ifndef TRACEPEAK_RUNS_RUNS_H
#define TRACEPEAK_RUNS_RUNS_H

#include "base/error.h"

/* Texts are owned by the list. */
struct run {
    char *path; /* NULL if the folder lacks this experiment */
    char *label;
    char *worker;  /* of a folder with several, else NULL */
    size_t folder; /* runs from the same operand share it */
    bool found_by_search;
};

struct experiment {
    char *name;
    ARRAY(struct run) runs;
    bool of_workers; /* as tensorboard_trace_handler leaves them */
    bool of_files;
};

typedef ARRAY(struct experiment) experiment_list;

struct run_query {
    char *const *operands;
    size_t count;
    const char *traces_folder;
    bool logs; /* a search also takes .log and .txt files */
};

/* There is at least one experiment if it succeeds. */
bool runs_find(const struct run_query *query, experiment_list *experiments, finding_list *notes,
               struct error *error);
void runs_free(experiment_list *experiments);

#endif
