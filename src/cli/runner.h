/* runner.h - takes a command over all experiments.
 * Runs are read side by side, but handed over in their order, so -j changes no output:
 *
 *     struct runner runner = runner_open(session, &ops);
 *     runner_read_all(&runner);
 *     for (const struct experiment_result *result; (result = runner_next(&runner));)
 *         some_view_add(&view, result);
 *     runner_close(&runner);
 */
#ifndef TRACEPEAK_CLI_RUNNER_H
#define TRACEPEAK_CLI_RUNNER_H

#include "cli/session.h"
#include "cli/terminal.h"
#include "jobs/experiment_result.h"
#include "jobs/order.h"
#include "jobs/reading.h"

/* Fills the command's part of `reading->result`, on any thread. `context` is that of the command_ops. Returns
 * false and fills `error` if this run is of no use. */
typedef bool run_function(const struct session *session, struct reading *reading, const void *context,
                          struct error *error);

/* What a command does with each process of each run. */
struct command_ops {
    enum run_order order;
    unsigned wants;        /* what reading_load_memory is to keep of the trace */
    run_function *compute; /* called after that; NULL if the summary is enough */
    run_function *read;    /* or, in place of those two, a function that loads the run itself */
    const void *context;
    bool notes_older_memory; /* the user is told what the figures of a CPU leave out */
};

struct runner {
    struct session *session;
    const struct command_ops *ops;
    ARRAY(struct experiment_result) results; /* in the order of the session's experiments */
    size_t next;                             /* the first that runner_next has not passed */
    ARRAY(const struct experiment *) failed; /* those that it has passed for an error */
    struct names traceless;                  /* those that it has passed since their files are no traces */
    bool any_shown;
    bool told_of_older_memory;
    struct rank_hint hint;
};

/* The runner reads nothing yet. It borrows both arguments. */
struct runner runner_open(struct session *session, const struct command_ops *ops);

/* Reads and arranges every experiment, under a progress line. */
void runner_read_all(struct runner *runner);

/* Reads and arranges `count` of the runner's experiments on `threads` cores, for a command that does other
 * work in between. */
void runner_read(const struct runner *runner, struct experiment_result *const *results, size_t count,
                 size_t threads, struct progress *progress);

/* Returns the next experiment that has runs to show, or NULL after the last. Its findings, and those of the
 * experiments passed over, have gone into the document. */
const struct experiment_result *runner_next(struct runner *runner);

/* Call it after runner_next has given NULL. It adds an error if there was nothing to show and nothing says
 * why. */
void runner_close(struct runner *runner);

#endif
