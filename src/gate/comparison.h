/* comparison.h - the jobs that `compare` sets side by side in one experiment, and its verdict on each of
 * their devices.
 *
 * A job has one worker or several, and comes from traces or from a saved summary. Each of its devices counts
 * at its highest in any worker, since that is what must fit. */
#ifndef TRACEPEAK_GATE_COMPARISON_H
#define TRACEPEAK_GATE_COMPARISON_H

#include "base/finding.h"
#include "gate/limits.h"
#include "jobs/experiment_result.h"
#include "time/profile.h"

/* Jobs */

/* One worker of a job. It borrows all that it points to. */
struct compared_worker {
    const char *name;       /* NULL for a file that stands by itself */
    int64_t rank;           /* UNKNOWN if it has none */
    int64_t world_size;     /* likewise */
    int64_t cycle_count;    /* UNKNOWN if it was saved without */
    int64_t chosen_cycle;   /* the one that --cycle has taken from several; UNKNOWN if none is left out */
    int64_t recorded_steps; /* 0 unless it is a recording */
    unsigned lacks;         /* see model/lacks.h */
    bool uses_accelerator;
    const char *source; /* the file that messages name */
    const struct summary *summary;
    const struct profile *profile; /* NULL for a saved one */
    const struct run_result *run;  /* likewise */
};

/* Whether its figures cover the steps after the first, as measured or as predicted. A saved summary has no
 * prediction, and only that of a recording says how many steps it had. */
static inline bool compared_worker_shows_later_steps(const struct compared_worker *worker)
{
    bool is_saved = !worker->run;
    return !is_saved || worker->recorded_steps > 1;
}

/* One device of one worker. Both are NULL for none. */
struct worker_device {
    const struct compared_worker *worker;
    const struct device_summary *device;
};

/* A slot pairs devices across runs: the n-th accelerator, the CPU, or `shared` (see summary.h). This sums up
 * the devices that a job's workers have in one slot. */
struct compared_slot {
    size_t slot;
    struct worker_device highest;      /* by the figure that the limits apply to */
    struct worker_device next_highest; /* likewise, in the step after the recorded ones */
    size_t worker_count;               /* of those that have it */
    int64_t failures;                  /* of all those */
    struct worker_device failing;      /* the first with any */
};

/* One side of a comparison. */
struct compared_job {
    const char *label; /* borrowed */
    size_t folder;     /* the place of its operand; 0 for a saved summary, which stands first */
    bool complete;
    bool has_reruns;  /* it was saved from a folder that held several recordings */
    bool lacks_files; /* some worker or cycle could not be read */
    ARRAY(struct compared_worker) workers;
    ARRAY(struct summary *) owned; /* the summaries of saved workers */

    /* compared_job_finish sets these. */
    ARRAY(struct compared_slot) slots; /* in the order of a summary's devices */
    const struct profile *profile;     /* of the worker that peaks highest; NULL for a saved summary */
};

typedef ARRAY(struct compared_job) compared_job_list;

/* What a row of the comparison shows of one side. Each is UNKNOWN where the side does not have it. */
struct compared_measures {
    int64_t peak;
    int64_t rise;
    int64_t time;
    int64_t gpu_busy;
};

/* Appends a job, with its slots filled, for each operand that has a run to show. The runs need their
 * summaries. */
void compared_jobs_add_runs(compared_job_list *jobs, const struct experiment_result *result,
                            const struct limits *limits);

/* Fills the job's slots and picks its profile. Call it once the job has all its workers, which must not move
 * afterwards. */
void compared_job_finish(struct compared_job *job, const struct limits *limits);

/* Whether the job comes from a folder or from --ranks, and is not a file that stands by itself. */
bool compared_job_has_named_workers(const struct compared_job *job);

/* Returns the job's first worker of that rank, or NULL. */
const struct compared_worker *compared_job_find_rank(const struct compared_job *job, int64_t rank);

/* Whether the worker is the first of its rank. A process that writes a file for each stage of its work gives
 * several workers of one rank. */
bool compared_job_is_first_of_rank(const struct compared_job *job, const struct compared_worker *worker);

/* Returns NULL if no worker has a device in that slot. */
const struct compared_slot *compared_job_find_slot(const struct compared_job *job, size_t slot);

/* Leaves the list empty. */
void compared_jobs_free(compared_job_list *jobs);

/* Returns the measures of the whole run, with one of the job's devices. Where a run has no reference or no
 * counterpart there, `job` or `device` may be NULL. */
struct compared_measures compared_job_whole(const struct compared_job *job,
                                            const struct device_summary *device);

/* Returns the measures of the spans named `phase`: the highest memory of any worker in that slot, and the
 * times of one worker. `job` may be NULL. */
struct compared_measures compared_phase(const struct compared_job *job, size_t slot, const char *phase);

/* Adds the name of each phase that any worker has, in order of first appearance. */
void compared_job_list_phases(const struct compared_job *job, struct names *phases);

/* The comparison */

enum gate_verdict {
    GATE_UNJUDGED, /* there is no limit, or none for this device */
    GATE_OK,
    GATE_FAILED,
    GATE_UNCHECKED, /* it kept to the limits, but something that they are about is missing */
};

/* A row of the comparison: one slot of a job beside the same slot of the reference. */
struct device_comparison {
    const struct compared_job *job;
    const struct compared_job *reference; /* NULL if there is none, as for the reference itself */
    const struct compared_slot *slot;
    const struct device_summary *reference_device; /* NULL if there is none */
    int64_t reference_failures;                    /* UNKNOWN likewise */
    /* It is within --max-increase only of a step that is predicted from the reference's first. */
    bool depends_on_next_step;
    bool is_increase_ignored;    /* it is over --max-increase, but under --ignore-below */
    bool fails_for_failures;     /* running out of memory is among its breaches */
    struct worker_device blamed; /* where it failed; else the slot's `highest` */
    int64_t blamed_cycle;        /* likewise; UNKNOWN for a worker of one */
    enum gate_verdict verdict;
    char *covers; /* what the verdict is confined to; NULL if it is about the whole job. Owned. */
};

/* A comparison borrows from the experiment's result and from the saved summary. It is empty when zeroed. */
struct comparison {
    compared_job_list compared_jobs;      /* the reference among them */
    const struct compared_job *reference; /* NULL for a lone job that is only held to --max-peak */
    ARRAY(struct device_comparison) devices;
    finding_list breaches; /* one for each limit that a device went over */
    bool is_unchecked;     /* an error has kept some limit from being checked */
};

/* Whether every job was read whole, or saved from traces that were. */
bool comparison_is_complete(const struct comparison *comparison);

/* Appends "LABEL, rank 1, cycle 2, cuda:0", without the parts of which the job has only one. The place may
 * have no device. */
void comparison_write_place(struct buffer *out, const struct compared_job *job, struct worker_device place,
                            int64_t cycle);

/* Whether the two jobs' steps are so alike in time that their speedup may be chance. */
bool comparison_speedup_is_unclear(const struct compared_job *job, const struct compared_job *reference);

/* Leaves the comparison empty. */
void comparison_free(struct comparison *comparison);

#endif
