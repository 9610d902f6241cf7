/* run_result.h - all that is kept of one run once its trace is closed.
 * Each analysis has a member of its own, which stays zeroed unless the command asks for it. One reading can
 * so serve several views, and no view needs the trace. */
#ifndef TRACEPEAK_JOBS_RUN_RESULT_H
#define TRACEPEAK_JOBS_RUN_RESULT_H

#include "base/error.h"
#include "base/finding.h"
#include "fit/recorded.h"
#include "jobs/experiment.h"
#include "jobs/worker_reader.h"
#include "memory/curves.h"
#include "memory/explain.h"
#include "memory/leaks.h"
#include "memory/summary.h"
#include "time/profile.h"
#include "time/timing.h"

enum run_state {
    RUN_UNREAD,      /* not yet, or never because its folder lacks the experiment */
    RUN_FAILED,      /* see `failure` */
    RUN_PASSED_OVER, /* a search found it, but it is no trace; see `failure` */
    RUN_IDLE,        /* it has no memory events and needs none, as a server's front end beside its workers */
    RUN_DONE,
};

/* What tells one process from another. It owns its texts. */
struct process_facts {
    struct worker_origin origin;
    char *id;           /* empty if the trace does not say */
    char *host;         /* NULL likewise */
    struct extent time; /* of its memory events and its work, on the clock that all files share */
};

/* What a page has of a run; see page/run_data.h. */
struct page_data {
    struct buffer json;
    /* The rest serves to match its owners with another run's. */
    enum grouping by;
    struct functions functions;
    struct names owners;         /* those that `json` names, in full */
    ARRAY(uint32_t) owner_texts; /* by the numbers of those: the place of each among the texts in `json` */
};

/* One process of a run, which nearly always has no other. */
struct run_result {
    const struct experiment *experiment;
    const struct run *run;
    ARRAY(struct run_result) further; /* the run's other processes, until the experiment is arranged */

    /* These are set when the experiment is arranged. */
    char *label;                        /* as tables and legends name it */
    char *worker;                       /* its name in its job; NULL for a file that stands by itself */
    char *source;                       /* NULL unless the run has several processes; see run_result_source */
    const struct run_result *reference; /* the run that it is compared with, if any */
    bool is_rerun;                      /* it and another of its job are from different launches */

    enum run_state state;
    bool lacks_devices;    /* it was read, but --device chose none of its devices; see `failure` */
    bool may_be_idle;      /* it failed only for want of memory events, and has no rank and no GPU work */
    struct error *failure; /* NULL if there is nothing of the kind to tell */
    finding_list findings; /* they do not name the run */

    bool complete;               /* every memory event was read */
    int64_t recorded_steps;      /* as in the trace, but 0 for the export of a window */
    bool is_from_record;         /* so it has its weights */
    bool uses_accelerator;       /* it has memory on one, whether or not that device is chosen */
    bool sees_only_accelerators; /* as a snapshot does, so nothing is missing if it has no CPU */
    bool has_counters;           /* its devices are counters, so it has no blocks */
    unsigned lacks;              /* see model/lacks.h */
    bool lacks_clock;            /* its times only give an order */
    int64_t rank;                /* UNKNOWN if the trace does not say */
    int64_t world_size;          /* likewise */
    int64_t cycle_count;         /* at least 1; once it has a summary, only those with memory events */
    int64_t event_count;         /* of all kinds */
    struct process_facts process;

    struct summary summary;
    struct curves curves;
    struct run_explanation explanation;
    struct step_history history;
    ARRAY(struct recorded_device) recorded; /* for the first devices of the summary */
    struct profile profile;
    struct timing timing;
    struct page_data page_data;
    char *export_path;
};

/* Returns a result that is still to be read. It borrows both arguments; the caller calls run_result_free. */
struct run_result run_result_unread(const struct experiment *experiment, const struct run *run);

/* The run's path as messages name it, with its process if it has several. */
const char *run_result_source(const struct run_result *result);

/* One of the run's times as it may be shown: UNKNOWN if the run has no clock. */
static inline int64_t run_result_time(const struct run_result *result, int64_t time)
{
    return result->lacks_clock ? UNKNOWN : time;
}

/* Keeps a copy of `error` as the result's `failure`, in place of any earlier one. */
void run_result_set_failure(struct run_result *result, const struct error *error);

/* Marks the run as failed with `error`, or as passed over if a search found a file that is no trace. */
void run_result_fail(struct run_result *result, const struct error *error);

/* Copies what the trace says of itself, and adds a warning for each kind of damage. Returns whether there was
 * any that --strict refuses. */
bool run_result_copy_facts(struct run_result *result, const struct trace *trace);

/* Fills `error` for --strict from the result's first finding, which must be about the damage. */
void run_result_refuse_damage(const struct run_result *result, struct error *error);

/* Returns false and fills `error` if the trace has no memory events. Call run_result_copy_facts first. */
bool run_result_require_memory(const struct run_result *result, const struct trace *trace,
                               struct error *error);

/* Measures the summary of the devices that `device_choice` takes in, and notes what makes it less sure. A
 * total above the peak makes the run and its trace incomplete. */
void run_result_summarise(struct run_result *result, struct trace *trace, struct window window,
                          const char *device_choice);

/* After that, adds what only the blocks show: whether a CPU lacks its weights, and if asked how much higher
 * the step after a first one will peak. `log` is that of the summary's devices, or NULL, and the roles then
 * cost a pass where either may be so. The trace must have been read with WANT_BLOCKS, WANT_PHASES,
 * WANT_BACKWARD and WANT_GPU, and for the next step with FORWARD_PASS_WANTS. Returns false and fills `error`
 * if a prediction lacks a part of the log. */
bool run_result_look_at_blocks(struct run_result *result, struct trace *trace, const struct block_log *log,
                               bool asks_about_next_step, struct error *error);

/* Turns the result's summary into that of reserved memory. Returns false and fills `error` if no device is
 * then left. */
bool run_result_keep_reserved(struct run_result *result, const struct trace *trace, struct error *error);

/* Narrows the window to `reach` nanoseconds on each side of the leading device's peak. The summary must have
 * a device. */
struct window run_result_around_peak(const struct run_result *result, const struct trace *trace,
                                     struct window window, int64_t reach);

/* Leaves the data empty. */
void page_data_free(struct page_data *data);

/* Frees what the result owns, but not the struct itself. */
void run_result_free(struct run_result *result);

#endif
