/* progress.h - how far the loop has come on each device: which pass or step each memory event lies in, how
 * many backward passes have run, and whether a failed request has interrupted one. It is shown the events in
 * order. Memory follows the passes and the steps. */
#ifndef TRACEPEAK_BLOCKS_PROGRESS_H
#define TRACEPEAK_BLOCKS_PROGRESS_H

#include "blocks/lasting.h"
#include "blocks/passes.h"
#include "model/forward_passes.h"

/* One change of a followed device, as the pairing saw it. */
struct block_event {
    int64_t time;
    int64_t bytes;     /* below 0 for a free */
    int64_t requested; /* of the block that is born */
    int64_t highest;   /* of the levels before and after */
    uint64_t serial;   /* of the next block to be born */
    uint64_t address;  /* of the block that is born */
    uint32_t slot;     /* of the block that dies, and of the one that is born */
    uint32_t stack;    /* in a trace that has stacks */
    uint32_t site;     /* of the block that is born, as its outline */
    uint16_t device;
    uint8_t kind;      /* an enum change_kind */
    uint8_t death : 2; /* an enum death; DEATH_UNSEEN if no block dies */
    bool is_birth : 1;
};

/* Where in the loop an event lies. */
struct event_place {
    struct loop_time time;
    uint64_t serial; /* of the next block */
    enum loop_part part;
    enum purpose purpose;
    bool in_backward; /* also in an optimizer that a hook steps */
    bool in_forward;
    bool follows_forward; /* as in struct lasting_block */
    bool gathers_weights;
    bool changes_buckets;                    /* DDP may be building its buckets */
    bool trails_callback;                    /* of the backward pass: nothing was allocated since */
    const struct time_range *optimizer_step; /* NULL if no span marks it */
    int64_t optimizer_start;                 /* as in struct loop_place */
};

/* Empty when zeroed. Its owner takes over the passes. */
struct device_progress {
    backward_pass_list passes;
    struct event_place latest;
    int64_t latest_of_backward; /* the time of its event; 0 before any pass */
    bool is_latest_birth;
    bool is_in_pass; /* no forward pass has allocated since the last event of backward */

    /* The latest failed request that ended its pass, or the end of a trace that is cut. */
    struct event_place interruption;
    bool is_interrupted;
    bool has_just_failed;
};

/* Callers may read `passes.optimizer` and `forward`. */
struct loop_progress {
    struct passes passes;
    const struct forward_passes *forward;
    size_t forward_begun; /* by the latest event */
};

/* It borrows the forward passes, which must be known up to each allocation that it is shown, or be empty. */
void progress_open(struct loop_progress *progress, struct trace *trace, const struct forward_passes *forward);

/* Takes an allocation, a free or a failed request, and makes its place the device's `latest`. */
void progress_add(struct loop_progress *progress, struct device_progress *device,
                  const struct block_event *event);

/* Makes the start of a gap between cycles the device's `latest`, or with LATEST_TIME the end of the trace. */
void progress_skip_to(struct loop_progress *progress, struct device_progress *device, int64_t time);

/* Notes that a gradient is freed at the device's latest event. */
void progress_drop_gradient(const struct loop_progress *progress, struct device_progress *device,
                            const struct lasting_block *gradient);

/* Whether the block was made by the pass or the optimizer's step that the device's interruption ended. */
bool progress_interrupts(const struct device_progress *device, const struct lasting_block *block);

/* The forward pass that began last before the latest event, or NULL. */
static inline const struct forward_pass *progress_forward_pass(const struct loop_progress *progress)
{
    return progress->forward_begun > 0 ? &progress->forward->list.items[progress->forward_begun - 1] : NULL;
}

void progress_close(struct loop_progress *progress);

#endif
