/* comparison.h - what `compare` makes of one experiment: each contender's devices beside the reference's. */
#ifndef TRACEPEAK_GATE_COMPARISON_H
#define TRACEPEAK_GATE_COMPARISON_H

#include "base/finding.h"
#include "gate/contender.h"

enum gate_verdict {
    GATE_UNJUDGED, /* there is no limit, or none for this device */
    GATE_OK,
    GATE_FAILED,
    GATE_UNCHECKED, /* it kept to the limits, but something that they are about is missing */
};

/* One slot of a contender against the same slot of the reference. */
struct device_comparison {
    const struct contender *contender;
    const struct contender *reference; /* NULL if there is none, as for the reference itself */
    const struct contender_slot *slot;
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
    contender_list contenders;         /* the reference among them */
    const struct contender *reference; /* NULL for a lone job that is only held to --max-peak */
    ARRAY(struct device_comparison) devices;
    finding_list breaches; /* one for each limit that a device went over */
    bool is_unchecked;     /* an error has kept some limit from being checked */
};

/* Whether every contender was read whole, or saved from traces that were. */
bool comparison_is_complete(const struct comparison *comparison);

/* Appends "LABEL, rank 1, cycle 2, cuda:0", without the parts of which the contender has only one.
 * The place may have no device. */
void comparison_write_place(struct buffer *out, const struct contender *contender, struct worker_device place,
                            int64_t cycle);

/* Whether the two contenders' steps are so alike in time that their speedup may be chance. */
bool comparison_speedup_is_unclear(const struct contender *contender, const struct contender *reference);

/* Leaves the comparison empty. */
void comparison_free(struct comparison *comparison);

#endif
