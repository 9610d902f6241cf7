/* run_result.h - all that is kept of one run once its trace is closed.
 * Each analysis has a member of its own, which stays zeroed unless the command asks for it. One reading can
 * so serve several views, and no view needs the trace. */
#ifndef TRACEPEAK_ANALYSIS_RESULTS_RUN_RESULT_H
#define TRACEPEAK_ANALYSIS_RESULTS_RUN_RESULT_H

#include "analysis/compare/profile.h"
#include "analysis/memory/curves.h"
#include "analysis/memory/owners/run_explanation.h"
#include "analysis/memory/owners/step_history.h"
#include "analysis/memory/summary.h"
#include "analysis/time/timing.h"
#include "base/error.h"
#include "base/finding.h"
#include "runs/experiment.h"

enum run_state {
    RUN_UNREAD,      /* not yet, or never because its folder lacks the experiment */
    RUN_FAILED,      /* see `failure` */
    RUN_PASSED_OVER, /* a search found it, but it is no trace; see `failure` */
    RUN_DONE,
};

struct run_result {
    const struct experiment *experiment;
    const struct run *run;
    char *label; /* as tables and legends name it; set once the experiment is arranged */

    enum run_state state;
    bool lacks_devices;    /* it was read, but --device chose none of its devices; see `failure` */
    struct error *failure; /* NULL if there is nothing of the kind to tell */
    finding_list findings; /* they do not name the run */

    bool complete;       /* every memory event was read */
    int64_t rank;        /* UNKNOWN if the trace does not say */
    int64_t event_count; /* of all kinds */

    struct summary summary;
    struct curves curves;
    struct run_explanation explanation;
    struct step_history history;
    struct profile profile;
    struct timing timing;
    char *export_path;
};

/* A result that is still to be read. It borrows both arguments; the caller calls run_result_free. */
struct run_result run_result_unread(const struct experiment *experiment, const struct run *run);

/* The run's path as messages name it. */
const char *run_result_source(const struct run_result *result);

/* Keeps a copy of `error` as the result's `failure`, in place of any earlier one. */
void run_result_set_failure(struct run_result *result, const struct error *error);

/* Marks the run as failed with `error`, or as passed over if a search found a file that is no trace. */
void run_result_fail(struct run_result *result, const struct error *error);

/* Takes what the trace says of itself, with a warning for each kind of damage. Returns whether there was any
 * that --strict refuses. */
bool run_result_take_facts(struct run_result *result, const struct trace *trace);

/* Fills `error` for --strict from the result's first finding, which must be about the damage. */
void run_result_refuse_damage(const struct run_result *result, struct error *error);

/* Returns false and fills `error` if the trace has no memory events. Call run_result_take_facts first. */
bool run_result_require_memory(const struct run_result *result, const struct trace *trace,
                               struct error *error);

/* Measures the summary of the devices that `device_choice` takes in, and notes what makes it less sure. */
void run_result_summarise(struct run_result *result, struct trace *trace, struct window window,
                          const char *device_choice);

/* Narrows the window to `reach` nanoseconds on each side of the leading device's peak. The summary must have
 * a device. */
struct window run_result_around_peak(const struct run_result *result, const struct trace *trace,
                                     struct window window, int64_t reach);

/* Frees what the result owns, but not the struct itself. */
void run_result_free(struct run_result *result);

#endif
