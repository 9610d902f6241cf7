/* summary.h - baseline, peak and headroom of each device of a run. */
#ifndef TRACEPEAK_ANALYSIS_MEMORY_SUMMARY_H
#define TRACEPEAK_ANALYSIS_MEMORY_SUMMARY_H

#include "analysis/window.h"

enum { SPARK_LENGTH = 12 };

/* Plain data, so that it can be copied between processes. Times are since time zero, and a figure that
 * the trace does not give is UNKNOWN. */
struct device_summary {
    struct device_key key;
    char name[32];
    uint32_t number; /* in the trace */
    bool absolute;
    int64_t events, failures, strays, jumps;
    int64_t baseline, peak, end;
    int64_t peak_time, peak_held; /* how long the level stayed there; UNKNOWN if to the end */
    uint64_t peak_position;       /* the events of all devices up to the peak */
    int64_t first_reserved, peak_reserved, capacity;
    int64_t spark[SPARK_LENGTH]; /* the highest level in each part of the run */
};

struct summary {
    ARRAY(struct device_summary) devices; /* accelerators in order, then the CPU */
    int64_t duration;
};

/* `devices` is the argument of --device, or NULL. The caller frees `summary->devices.items`. */
void summary_measure(struct trace *trace, struct window window, const char *devices, struct summary *summary);
/* Leaves the summary empty. */
void summary_free(struct summary *summary);
/* Adds notes on whatever makes the figures less than they seem. */
void summary_describe(const struct summary *summary, finding_list *notes);

static inline int64_t summary_rise(const struct device_summary *device)
{
    return device->peak - device->baseline;
}

/* The accelerator with the highest peak, or else the CPU; NULL if there is no device. */
const struct device_summary *summary_leader(const struct summary *summary);
/* The CPU, or the n-th accelerator: what pairs with `device` of `other`. NULL if there is none. */
const struct device_summary *summary_counterpart(const struct summary *summary, const struct summary *other,
                                                 const struct device_summary *device);

#endif
