/* comparison.h - what `compare` makes of one experiment: each compared job's devices beside the reference's.
 */
#ifndef TRACEPEAK_GATE_COMPARISON_H
#define TRACEPEAK_GATE_COMPARISON_H

#include "base/finding.h"
#include "gate/compared_job.h"

enum gate_verdict {
    GATE_UNJUDGED, /* there is no limit, or none for this device */
    GATE_OK,
    GATE_FAILED,
    GATE_UNCHECKED, /* it kept to the limits, but something that they are about is missing */
};

/* One slot of a compared job against the same slot of the reference. */
struct device_comparison {
    const struct compared_job *compared;
    const struct compared_job *reference; /* NULL if there is none, as for the reference itself */
    const struct compared_slot *slot;
    const struct device_summary *reference_device; /* NULL if there is none */
    int64_t reference_failures;                    /* UNKNOWN likewise */
    bool fails_for_failures;                       /* running out of memory is among its breaches */
    struct worker_device blamed;                   /* where it failed; else the slot's `highest` */
    int64_t blamed_cycle;                          /* likewise; UNKNOWN for a worker of one */
    enum gate_verdict verdict;
    char *covers; /* what the verdict is confined to; NULL if it is about the whole job. Owned. */
};

/* It borrows from the experiment's result and from the saved summary. Empty when zeroed. */
struct comparison {
    compared_job_list compared_jobs;      /* the reference among them */
    const struct compared_job *reference; /* NULL for a lone job that is only held to --max-peak */
    ARRAY(struct device_comparison) devices;
    finding_list breaches; /* one for each limit that a device went over */
    bool is_unchecked;     /* an error has kept some limit from being checked */
};

/* Whether every compared job was read whole, or saved from traces that were. */
bool comparison_is_complete(const struct comparison *comparison);

/* Appends "LABEL, rank 1, cycle 2, cuda:0", without the parts of which the compared job has only one.
 * The place may have no device. */
void comparison_write_place(struct buffer *out, const struct compared_job *compared,
                            struct worker_device place, int64_t cycle);

/* Whether the two compared jobs' steps are so alike in time that their speedup may be chance. */
bool comparison_speedup_is_unclear(const struct compared_job *compared, const struct compared_job *reference);

/* Leaves the comparison empty. */
void comparison_free(struct comparison *comparison);

#endif
