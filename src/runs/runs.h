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

/* Gives the runs the user's labels, which are copied. An experiment takes one label for each of its runs,
 * which then lose their workers' names, or else one for each operand. With no labels, nothing changes.
 * Returns false and fills `error` if their number fits an experiment in neither way. */
bool runs_apply_labels(experiment_list *experiments, char *const *labels, size_t label_count,
                       struct error *error);

void runs_free(experiment_list *experiments);

#endif
