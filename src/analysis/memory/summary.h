/* summary.h - baseline, peak and headroom of each device of a run.
 * One sweep over the memory events; memory follows the number of devices. */
#ifndef TRACEPEAK_ANALYSIS_MEMORY_SUMMARY_H
#define TRACEPEAK_ANALYSIS_MEMORY_SUMMARY_H

#include "analysis/window.h"
#include "base/alloc.h"
#include "base/finding.h"
#include "model/device.h"
#include "model/trace.h"

#include <stdbool.h>
#include <stdint.h>

enum { SPARK_LENGTH = 12 };

/* One device within the window. Sizes are bytes, and times are nanoseconds since time zero. */
struct device_summary {
    struct device_key key;
    char name[DEVICE_NAME_SIZE];
    uint32_t number; /* its place among the trace's devices */
    bool absolute;   /* levels are the allocator's totals, and not a sum from 0 */

    int64_t events;   /* allocations and frees, stray ones included */
    int64_t failures; /* requests that ran out of memory */
    int64_t strays;   /* events of a second CPU allocator, which leave the level alone */
    int64_t jumps;    /* events whose total is not the level before plus their bytes */

    int64_t baseline; /* the level at the window's start */
    int64_t peak;     /* at least the baseline */
    int64_t end;      /* the level at the window's end */

    /* When the level first reached the peak. If the peak is the baseline, the time of the device's first
     * event, or without one the start of the window's memory events. */
    int64_t peak_time;
    int64_t peak_held;      /* how long the level stayed there; UNKNOWN if to the end */
    uint64_t peak_position; /* the trace's memory events, of all devices, up to and with the peak */

    /* Each is UNKNOWN if the trace does not give it. */
    int64_t first_reserved;
    int64_t peak_reserved;
    int64_t capacity;

    int64_t spark[SPARK_LENGTH]; /* the highest level in each equal part of the window */
};

/* Empty when zeroed. It borrows nothing from the trace. */
struct summary {
    ARRAY(struct device_summary) devices; /* accelerators by type and id, then the CPU */
    int64_t duration;                     /* from the window's first allocation or free to its last */
};

/* Overwrites `summary` with the devices that have an event anywhere in the trace and that `device_choice`
 * includes (see device_choice.h). Free it with summary_free, and call trace_check before using it. */
void summary_measure(struct trace *trace, struct window window, const char *device_choice,
                     struct summary *summary);

/* Leaves the summary empty. */
void summary_free(struct summary *summary);

/* Adds a finding for whatever makes the levels less sure than they seem. */
void summary_describe(const struct summary *summary, finding_list *findings);

/* How far the peak lies above the baseline; never negative. */
static inline int64_t summary_rise(const struct device_summary *device)
{
    return device->peak - device->baseline;
}

/* The first accelerator with the highest peak, or else the CPU; NULL if there is no device. */
const struct device_summary *summary_leader(const struct summary *summary);

/* The device of `summary` that pairs with `device`, which must be one of `other`'s: the CPU with the CPU, and
 * the n-th accelerator with the n-th, whatever their ids. NULL if there is none. */
const struct device_summary *summary_counterpart(const struct summary *summary, const struct summary *other,
                                                 const struct device_summary *device);

#endif
