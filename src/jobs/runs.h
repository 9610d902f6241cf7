/* runs.h - turns a command's operands into experiments and their runs (see experiment.h).
 * It goes by the names of files, so its cost follows the number of files in the folders. */
#ifndef TRACEPEAK_JOBS_RUNS_H
#define TRACEPEAK_JOBS_RUNS_H

#include "base/error.h"
#include "base/finding.h"
#include "jobs/experiment.h"
#include "jobs/search.h"

#include <stdbool.h>
#include <stddef.h>

/* What becomes of the recordings that the operands hold and that no run would read, such as a snapshot beside
 * a trace. */
enum left_out {
    LEFT_OUT_PASSED_OVER,
    LEFT_OUT_ADDED, /* if every folder has the file; otherwise it is refused */
    LEFT_OUT_REFUSED,
};

struct run_query {
    char *const *operands;     /* in one of the forms of operands.h */
    size_t count;              /* at least 1 */
    const char *traces_folder; /* where an operand is looked for if it is not a path as it stands */
    bool logs;                 /* a search also takes .log and .txt files */
    enum search_ranks ranks;   /* with RANKS_ALWAYS, files that the user gives are one job too */
    enum left_out left_out;
};

enum cycle_choice_kind { CYCLE_ALL, CYCLE_FIRST, CYCLE_LAST, CYCLE_NUMBERED };

struct cycle_choice {
    enum cycle_choice_kind kind;
    int64_t number; /* for CYCLE_NUMBERED; from 1 */
};

/* Fills an empty list with at least one experiment, and adds findings on what was passed over.
 * Returns false and fills `error` if the operands name nothing; the findings are then of no use.
 * Free the list with runs_free in either case. */
bool runs_find(const struct run_query *query, experiment_list *experiments, finding_list *findings,
               struct error *error);

/* Leaves each run only the chosen cycle. A worker without it gets its `missing_cycle`, since only reading it
 * shows whether it is idle. Returns false and fills `error` if a whole job or a file has no such cycle. */
bool runs_choose_cycle(experiment_list *experiments, struct cycle_choice choice, struct error *error);

/* Fills `error` for a run with a `missing_cycle`, and does not name the run. */
void runs_refuse_cycle(const struct run *run, struct error *error);

/* Gives the runs the user's labels, which are copied. An experiment takes one label for each of its runs, or
 * else one for each folder. With no labels, nothing changes.
 * Returns false and fills `error` if their number fits an experiment in neither way. */
bool runs_apply_labels(experiment_list *experiments, char *const *labels, size_t label_count,
                       struct error *error);

/* Frees the experiments, but not the list's own struct. */
void runs_free(experiment_list *experiments);

#endif
