/* limits.h - how much a run may have of what memory must follow. Past these it is refused at once, rather
 * than exhaust the machine. docs/input.md states them. */
#ifndef TRACEPEAK_MODEL_LIMITS_H
#define TRACEPEAK_MODEL_LIMITS_H

#include <stddef.h>
#include <stdint.h>

struct run_limits {
    size_t name_bytes;       /* for each of a trace's names, its sites, and the stacks that are listed */
    size_t processes;        /* in a merged file, since a job compares each worker with every other */
    int64_t live_blocks;     /* where each one's owner is wanted */
    size_t device_spans;     /* devices times the steps or phases for which each has figures */
    size_t unsteady_devices; /* each of which takes its own replays in `steps` */
    size_t stack_depth;      /* of spans around an allocation, where whole stacks are written out */
    size_t open_spans;       /* B events that wait for their E */
    size_t dumped_items;     /* the blocks, segments, annotations and histories of a snapshot */
    size_t history_blocks;   /* that one device allocates in all, where a prediction holds them in memory */
};

/* Only tests change it. */
extern struct run_limits run_limits;

#endif
