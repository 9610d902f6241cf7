#include "memory/summary.h"

#include "base/order.h"
#include "base/text_match.h"
#include "base/units.h"
#include "base/unknown.h"
#include "blocks/pairing.h"
#include "memory/x_axis.h"
#include "model/device_choice.h"
#include "model/extent.h"
#include "model/levels.h"

#include <stdlib.h>
#include <string.h>

/* Where in the window an event lies. */
struct place {
    int64_t time;      /* since time zero */
    size_t spark_part; /* below SPARK_LENGTH */
    uint64_t position; /* as device_summary's peak_position */
};

/* The summary of a device before the window's first event, which is where `levels` must stand. */
static struct device_summary start_device(const struct trace *trace, uint32_t number,
                                          const struct levels *levels)
{
    const struct device *device = &trace->devices.items[number];
    struct level level = levels->now[number];
    struct device_summary summary = {
        .key = device->key,
        .number = number,
        .absolute = device_has_totals(device),
        .baseline = level.allocated,
        .peak = level.allocated,
        .end = level.allocated,
        .lowest_midway = INT64_MAX,
        .peak_time = UNKNOWN,
        .peak_held = UNKNOWN,
        .failure_cycle = UNKNOWN,
        .peak_position = levels->applied,
        .first_reserved = level.reserved,
        .peak_reserved = level.reserved,
        .peak_reserved_time = UNKNOWN,
        .end_reserved = level.reserved,
        .capacity = device->capacity,
        .room = device->room,
    };
    memcpy(summary.name, device->name, sizeof summary.name);
    memcpy(summary.product, device->product, sizeof summary.product);
    for (size_t i = 0; i < SPARK_LENGTH; i++)
        summary.spark[i] = UNKNOWN;
    return summary;
}

/* Starts each part up to `last_part` that has had no event at the level that the device has held since. */
static void carry_spark(struct device_summary *device, size_t last_part)
{
    size_t filled_from = last_part + 1;
    while (filled_from > 0 && device->spark[filled_from - 1] == UNKNOWN) {
        filled_from--;
        device->spark[filled_from] = device->end;
    }
}

static void follow_peak(struct device_summary *device, int64_t level, struct place place)
{
    if (level > device->peak) {
        device->peak = level;
        device->peak_time = place.time;
        device->peak_position = place.position;
        device->peak_held = UNKNOWN;
    } else if (level < device->peak && device->peak_held == UNKNOWN && device->peak_time != UNKNOWN) {
        device->peak_held = place.time - device->peak_time;
    }
}

static void follow_reserved(struct device_summary *device, int64_t reserved, struct place place)
{
    if (device->first_reserved == UNKNOWN)
        device->first_reserved = reserved;
    /* UNKNOWN is below every size, so it never wins. */
    if (reserved > device->peak_reserved) {
        device->peak_reserved = reserved;
        device->peak_reserved_time = place.time;
    }
    device->end_reserved = reserved;
}

static void follow_level(struct device_summary *device, struct level level, struct place place)
{
    follow_peak(device, level.allocated, place);
    follow_reserved(device, level.reserved, place);
    carry_spark(device, place.spark_part);
    device->spark[place.spark_part] = MAXIMUM(device->spark[place.spark_part], level.allocated);
    device->end = level.allocated;
}

/* Counts an allocation or a free. */
static void count_event(struct device_summary *device, struct place place)
{
    /* Until an event rises above it, the peak is the baseline, which dates from here. */
    if (device->peak_time == UNKNOWN)
        device->peak_time = place.time;
    device->events++;
}

static void follow_lowest(struct device_summary *device, const struct device *whole, int64_t level)
{
    int64_t tenth = (int64_t)(whole->events / 10);
    if (device->events > tenth && device->events < 9 * tenth)
        device->lowest_midway = level;
}

static void count_jump(struct device_summary *device, const struct change *change)
{
    int64_t jump = levels_jump(change);
    if (jump == 0)
        return;
    device->jumps++;
    device->jumped += jump;
    device->highest_total = MAXIMUM(device->highest_total, change->before + jump);
}

/* Takes the window's events into `devices`, by the trace's numbers. Returns the summary's duration. */
static int64_t sweep(const struct trace *trace, struct window window, struct levels *levels,
                     struct device_summary *devices)
{
    enum { TICKS_PER_STEP = 1000 * SPARK_LENGTH };
    int64_t origin = trace_origin(trace);
    struct window sparked = window_around_memory(trace, window);
    /* Most of a recording's time may go to loading the model. Its timeline goes by steps, as its picture
     * does, or by events if it failed before it had done one. */
    enum axis_kind axis = AXIS_TIME;
    if (trace->producer == PRODUCER_RECORD && !window_cuts_memory(trace, window)) {
        axis = trace->steps.count > 0 ? AXIS_STEP : AXIS_EVENTS;
        sparked = (struct window){.to = (int64_t)trace->steps.count * TICKS_PER_STEP};
        for (size_t i = 0; axis == AXIS_EVENTS && i < trace->devices.count; i++)
            sparked.to += (int64_t)trace->devices.items[i].events;
    }
    struct x_axis steps = x_axis_open(trace, AXIS_STEP);
    /* Rounded up, so that the last event falls within the last part. */
    int64_t part_length = (sparked.to - sparked.from) / SPARK_LENGTH + 1;
    int64_t part_end = sparked.from + part_length;
    size_t part = 0;
    struct extent seen = {0};
    const struct device *cpu = trace_find_cpu(trace);
    struct change change;
    while (levels_step(levels, window.to, &change)) {
        struct device_summary *device = &devices[change.event.device];
        if (change.kind == CHANGE_FAILED) {
            if (device->failures == 0)
                device->failure_cycle = trace_cycle_number(trace, change.event.time);
            device->failures++;
            if (change.event.memory.total != UNKNOWN && device->absolute)
                device->highest_total =
                    MAXIMUM(device->highest_total,
                            change.event.memory.total - levels->now[change.event.device].drift);
            continue;
        }
        int64_t time = change.event.time;
        int64_t progress = axis == AXIS_EVENTS ? (int64_t)levels->applied : time;
        if (axis == AXIS_STEP)
            progress = (int64_t)(x_axis_advance(&steps, time) * TICKS_PER_STEP);
        while (progress >= part_end && part + 1 < SPARK_LENGTH) {
            part++;
            part_end += part_length;
        }
        struct place place = {.time = time - origin, .spark_part = part, .position = levels->applied};
        if (change.kind == CHANGE_REAL) {
            extent_add(&seen, time, time);
            count_event(device, place);
            if (device_is_shared(device->key))
                count_event(&devices[cpu - trace->devices.items], place);
            count_jump(device, &change);
            if (change.after < device->lowest_midway)
                follow_lowest(device, &trace->devices.items[change.event.device], change.after);
        } else if (levels_starts_cycle(&change)) {
            /* A restart lies just before its cycle, and a peak that it sets is that cycle's. */
            place.time++;
        }
        follow_level(device, levels->now[change.event.device], place);
    }
    x_axis_close(&steps);
    return seen.end - seen.start;
}

/* `start_time` is when the window's memory events start, since time zero. */
static void finish_device(const struct trace *trace, struct device_summary *device, int64_t start_time)
{
    carry_spark(device, SPARK_LENGTH - 1);
    if (device->peak_time == UNKNOWN)
        device->peak_time = start_time;
    if (device->peak_reserved_time == UNKNOWN)
        device->peak_reserved_time = start_time;
    device->peak_cycle = trace_cycle_number(trace, trace_origin(trace) + device->peak_time);
    /* The CPU's allocator reserves nothing, and writes 0. */
    if (device->peak_reserved <= 0)
        device->peak_reserved = UNKNOWN;
}

/* Unsigned, so that a negative type, which no real device has, follows the real ones. */
static uint64_t order_of_type(struct device_key key)
{
    if (device_is_shared(key))
        return UINT64_MAX;
    if (device_is_cpu(key))
        return UINT64_MAX - 1;
    return (uint32_t)key.type;
}

static int compare_devices(const void *a, const void *b)
{
    struct device_key first = ((const struct device_summary *)a)->key;
    struct device_key second = ((const struct device_summary *)b)->key;
    if (device_is_counter(first) && device_is_counter(second))
        return text_compare_natural(((const struct device_summary *)a)->name,
                                    ((const struct device_summary *)b)->name);
    if (first.type == second.type)
        return ORDER(first.id, second.id);
    return ORDER(order_of_type(first), order_of_type(second));
}

void summary_sort(struct summary *summary)
{
    ARRAY_SORT(summary->devices, compare_devices);
}

/* A device is left without records if all its events were dropped for having no time. */
static bool is_present(const struct device *device, const struct levels *levels, const char *device_choice)
{
    if (device_is_shared(device->key))
        return levels->has_met_shared || device->has_opening || device_choice_names_shared(device_choice);
    return device_has_records(device);
}

/* A counter may be that of a process which did not exist yet. The earliest stays, so that some device does.
 */
static bool starts_later(const struct trace *trace, const struct device *device, struct window window)
{
    return device_is_counter(device->key) && device->first.time > MAXIMUM(window.to, trace->memory.start);
}

/* The summary must have its devices. */
static void survey_failures(struct trace *trace, struct summary *summary)
{
    bool has_failure = false;
    ARRAY_EACH (device, trace->devices)
        if (device->has_failure)
            has_failure = true;
    if (!has_failure)
        return;

    int64_t count = 0;
    bool *has_just_failed = alloc_zeroed(trace->devices.count, sizeof *has_just_failed);
    struct cursor *cursor = trace_open_memory_events(trace);
    for (const struct record *event; (event = cursor_next(cursor));) {
        if (event->kind == RECORD_FAILURE) {
            count++;
            has_just_failed[event->device] = true;
        } else if (event->kind == RECORD_MEMORY && event->memory.bytes > 0) {
            has_just_failed[event->device] = false;
        }
    }
    cursor_close(cursor);
    summary->other_failures = count - summary_count_failures(summary);
    for (size_t i = 0; i < trace->devices.count; i++)
        if (has_just_failed[i])
            summary->ends_in_failure = true;
    free(has_just_failed);
}

void summary_measure(struct trace *trace, struct window window, const char *device_choice,
                     struct summary *summary)
{
    struct levels levels;
    levels_open(&levels, trace);
    levels_skip_to(&levels, window.from);
    struct device_summary *all = alloc_zeroed(trace->devices.count, sizeof *all);
    for (uint32_t i = 0; i < trace->devices.count; i++)
        all[i] = start_device(trace, i, &levels);
    *summary = (struct summary){.duration = sweep(trace, window, &levels, all)};
    if (trace->has.shared)
        summary->shared_events = all[trace->shared_device].events;

    int64_t start_time = window_around_memory(trace, window).from - trace_origin(trace);
    for (size_t i = 0; i < trace->devices.count; i++) {
        const struct device *device = &trace->devices.items[i];
        if (!is_present(device, &levels, device_choice) || starts_later(trace, device, window))
            continue;
        if (!device_choice_includes(device_choice, device->name))
            continue;
        /* An export keeps a merged file whole, and one process's total does not follow another's. */
        if (device->is_of_several_processes)
            all[i].jumps = 0;
        finish_device(trace, &all[i], start_time);
        *ARRAY_PUSH(summary->devices) = all[i];
    }
    levels_close(&levels);
    free(all);
    survey_failures(trace, summary);
    summary_sort(summary);
}

void summary_keep_reserved(struct summary *summary, const struct trace *trace)
{
    size_t kept = 0;
    ARRAY_EACH (device, summary->devices) {
        if (device->peak_reserved == UNKNOWN) {
            summary->other_failures += device->failures;
            continue;
        }
        /* What is reserved and unused takes in the next step first. */
        int64_t unused = MAXIMUM(device->peak_reserved - device->peak, 0);
        device->next_step_adds = MAXIMUM(device->next_step_adds - unused, 0);
        device->baseline = device->first_reserved;
        device->peak = device->peak_reserved;
        device->end = device->end_reserved;
        device->peak_time = device->peak_reserved_time;
        device->peak_cycle = trace_cycle_number(trace, trace_origin(trace) + device->peak_time);
        summary->devices.items[kept] = *device;
        kept++;
    }
    summary->devices.count = kept;
    summary->of_reserved = true;
}

bool *summary_flag_devices(const struct summary *summary, const struct trace *trace)
{
    bool *flags = alloc_zeroed(trace->devices.count, sizeof *flags);
    ARRAY_EACH (device, summary->devices)
        flags[device->number] = true;
    return flags;
}

bool summary_log_blocks(const struct summary *summary, struct trace *trace, struct log_options options,
                        struct block_log *log, struct error *error)
{
    bool *is_followed = summary_flag_devices(summary, trace);
    bool is_whole = block_log_make(trace, is_followed, options, log, error);
    free(is_followed);
    return is_whole;
}

void summary_warn_of_guesses(const struct summary *summary, const struct trace *trace, finding_list *findings)
{
    ARRAY_EACH (device, summary->devices) {
        if (device->events == 0 || !pairing_is_guessed(&trace->devices.items[device->number]))
            continue;
        findings_add(
            findings, SEVERITY_WARNING,
            "it has no addresses, so frees are paired with allocations by size and owners are an estimate");
        findings_advise(findings, "a current PyTorch records addresses with profile_memory=True");
        return;
    }
}

void summary_free(struct summary *summary)
{
    free(summary->devices.items);
    *summary = (struct summary){0};
}

static void describe_device(const struct device_summary *device, finding_list *findings)
{
    if (device->jumps == 0 || summary_lacks_peak(device))
        return;
    /* Jumps that cancel out are threads that wrote their events out of turn. Any others stand for events that
     * the trace lacks, such as those of a thread that was not profiled. */
    enum severity severity = device->jumped == 0 ? SEVERITY_NOTE : SEVERITY_WARNING;
    findings_add(findings, severity, "%s: at %s of %s the total is not the one before plus Bytes",
                 device->name, units_count(device->jumps).text, units_amount(device->events, "event").text);
    findings_advise(findings, "levels follow the totals");
}

void summary_describe(const struct summary *summary, finding_list *findings)
{
    if (summary->shared_events > 0 && summary_find_slot(summary, SLOT_OF_CPU))
        findings_add(findings, SEVERITY_NOTE,
                     "cpu: %s of shared or mapped memory (a total of 0 in mid-run) went to the device shared",
                     units_amount(summary->shared_events, "event").text);
    ARRAY_EACH (device, summary->devices)
        describe_device(device, findings);
}

int64_t summary_count_failures(const struct summary *summary)
{
    int64_t count = 0;
    ARRAY_EACH (device, summary->devices)
        count += device->failures;
    return count;
}

const struct device_summary *summary_leader(const struct summary *summary)
{
    if (summary->devices.count == 0)
        return NULL;
    /* Accelerators come first, so another device leads only if there is none. */
    const struct device_summary *leader = &summary->devices.items[0];
    ARRAY_EACH (device, summary->devices) {
        bool can_lead = device_is_accelerator(device->key) || device_is_counter(device->key);
        if (can_lead && device->peak > leader->peak)
            leader = device;
    }
    return leader;
}

size_t summary_slot(const struct summary *summary, const struct device_summary *device)
{
    if (device_is_cpu(device->key))
        return SLOT_OF_CPU;
    if (device_is_shared(device->key))
        return SLOT_OF_SHARED;
    if (device_is_pinned(device->key))
        return SLOT_OF_PINNED;
    if (device_is_counter(device->key))
        return FIRST_SLOT_OF_COUNTERS +
               (size_t)names_hash(slice_of(device->name)) % (SIZE_MAX - FIRST_SLOT_OF_COUNTERS);
    return (size_t)(device - summary->devices.items);
}

const struct device_summary *summary_find_slot(const struct summary *summary, size_t slot)
{
    ARRAY_EACH (device, summary->devices)
        if (summary_slot(summary, device) == slot)
            return device;
    return NULL;
}

const struct device_summary *summary_counterpart(const struct summary *summary, const struct summary *other,
                                                 const struct device_summary *device)
{
    return summary_find_slot(summary, summary_slot(other, device));
}
