/* summary.h - baseline, peak and headroom of each device of a run.
 * One sweep over the memory events; memory follows the number of devices. */
#ifndef TRACEPEAK_MEMORY_SUMMARY_H
#define TRACEPEAK_MEMORY_SUMMARY_H

#include "base/alloc.h"
#include "base/finding.h"
#include "base/order.h"
#include "blocks/log.h"
#include "model/device.h"
#include "model/trace.h"
#include "model/window.h"

#include <stdbool.h>
#include <stdint.h>

enum { SPARK_LENGTH = 12 };

/* One device within the window. Sizes are bytes, and times are nanoseconds since time zero. */
struct device_summary {
    struct device_key key;
    char name[DEVICE_NAME_SIZE];
    char product[DEVICE_PRODUCT_SIZE]; /* empty if the trace does not say */
    uint32_t number;                   /* its place among the trace's devices */
    bool absolute;                     /* levels are the allocator's totals, and not a sum from 0 */

    int64_t events;        /* allocations and frees; the CPU's include those of `shared` */
    int64_t failures;      /* requests that ran out of memory */
    int64_t failure_cycle; /* the number of the first one's cycle; UNKNOWN unless the run has several */
    int64_t jumps;         /* events whose total is not the level before plus their bytes */
    int64_t jumped;        /* the bytes that the jumps add up to; 0 if they only put events out of order */
    int64_t highest_total; /* the highest level that a jump or a failed request shows; else 0 */

    int64_t baseline; /* the level at the window's start */
    int64_t peak;     /* at least the baseline */
    int64_t end;      /* the level at the window's end */
    /* The lowest level between the first and the last tenth of its events, or INT64_MAX. */
    int64_t lowest_midway;
    int64_t next_step_adds; /* to the peak, as in struct run_roles; 0 unless a gate has measured it */

    /* When the level first reached the peak. If the peak is the baseline, the time of the device's first
     * event, or without one the start of the window's memory events. */
    int64_t peak_time;
    int64_t peak_held;      /* how long the level stayed there; UNKNOWN if to the end */
    uint64_t peak_position; /* the trace's changes, of all devices, up to and with the peak */
    int64_t peak_cycle;     /* its cycle's number; UNKNOWN unless the run has several */

    /* Each is UNKNOWN if the trace does not give it. */
    int64_t first_reserved;
    int64_t peak_reserved;
    int64_t peak_reserved_time;
    int64_t end_reserved;
    int64_t capacity;
    int64_t room; /* as in struct device */

    int64_t spark[SPARK_LENGTH]; /* the highest level in each equal part of the window */
};

/* Empty when zeroed. It borrows nothing from the trace. */
struct summary {
    /* Accelerators by type and id, then the CPU, then `shared`; or counters by name. */
    ARRAY(struct device_summary) devices;
    int64_t duration;       /* from the window's first allocation or free to its last */
    int64_t shared_events;  /* whether or not that device is chosen */
    int64_t other_failures; /* of the run, outside the window or on a device that is not listed */
    bool ends_in_failure;   /* somewhere in the run, a device allocates nothing after a failed request */
    bool of_reserved;       /* after summary_keep_reserved */
};

/* Devices of two runs pair by their slots: the n-th accelerator with the n-th, whatever their ids. An
 * accelerator's slot is its place in the summary, and these follow all of those. A counter pairs by its name,
 * so its slot is a hash of that. */
enum { SLOT_OF_CPU = 1 << 20, SLOT_OF_SHARED, SLOT_OF_PINNED, FIRST_SLOT_OF_COUNTERS };

/* Overwrites `summary` with the devices that have an event anywhere in the trace and that `device_choice`
 * includes (see device_choice.h). `shared` needs an event by the window's end, or to be named in the choice.
 * Free it with summary_free, and call trace_check before using it. */
void summary_measure(struct trace *trace, struct window window, const char *device_choice,
                     struct summary *summary);

/* Makes the baseline, the peak and the end those of reserved memory, and drops the devices that report none.
 * What is reserved before the first event is not known, so the baseline is that at the first. */
void summary_keep_reserved(struct summary *summary, const struct trace *trace);

/* Whether each of the trace's devices is in the summary, by its number. The caller frees the result. */
bool *summary_flag_devices(const struct summary *summary, const struct trace *trace);

/* block_log_make for the summary's devices. */
bool summary_log_blocks(const struct summary *summary, struct trace *trace, struct log_options options,
                        struct block_log *log, struct error *error);

/* Adds a warning if the blocks of any of its devices can only be guessed. */
void summary_warn_of_guesses(const struct summary *summary, const struct trace *trace,
                             finding_list *findings);

/* Puts the devices in their order. */
void summary_sort(struct summary *summary);

/* Leaves the summary empty. */
void summary_free(struct summary *summary);

/* Adds a finding for whatever makes the levels less sure than they seem. */
void summary_describe(const struct summary *summary, finding_list *findings);

/* How far the peak lies above the baseline; never negative. */
static inline int64_t summary_rise(const struct device_summary *device)
{
    return device->peak - device->baseline;
}

/* Whether its levels are a running sum for want of totals. Those of `shared` are one in any trace. */
static inline bool summary_lacks_totals(const struct device_summary *device)
{
    return !device->absolute && !device_is_shared(device->key);
}

/* Whether a total shows a higher level than any of its events reached, so that its peak is too low. */
static inline bool summary_lacks_peak(const struct device_summary *device)
{
    return device->highest_total > MAXIMUM(device->peak, 0);
}

/* The failed requests of all its devices. */
int64_t summary_count_failures(const struct summary *summary);

/* The first accelerator or counter with the highest peak, or else the CPU; NULL if there is no device. */
const struct device_summary *summary_leader(const struct summary *summary);

/* The slot of one of the summary's own devices. */
size_t summary_slot(const struct summary *summary, const struct device_summary *device);

/* The summary's device in that slot, or NULL. */
const struct device_summary *summary_find_slot(const struct summary *summary, size_t slot);

/* The device of `summary` in the slot of `device`, which must be one of `other`'s. NULL if there is none. */
const struct device_summary *summary_counterpart(const struct summary *summary, const struct summary *other,
                                                 const struct device_summary *device);

#endif
