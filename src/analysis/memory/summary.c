#include "analysis/memory/summary.h"

#include "analysis/device_choice.h"
#include "analysis/memory/levels.h"
#include "base/order.h"
#include "base/units.h"
#include "base/unknown.h"
#include "model/extent.h"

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
        .absolute = levels_are_absolute(device),
        .baseline = level.allocated,
        .peak = level.allocated,
        .end = level.allocated,
        .peak_time = UNKNOWN,
        .peak_held = UNKNOWN,
        .peak_position = levels->applied,
        .first_reserved = level.reserved,
        .peak_reserved = level.reserved,
        .capacity = device->capacity,
    };
    memcpy(summary.name, device->name, sizeof summary.name);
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
    } else if (level < device->peak && device->peak_held == UNKNOWN) {
        device->peak_held = place.time - device->peak_time;
    }
}

static void follow_reserved(struct device_summary *device, int64_t reserved)
{
    if (device->first_reserved == UNKNOWN)
        device->first_reserved = reserved;
    /* UNKNOWN is below every size, so it never wins. */
    device->peak_reserved = MAXIMUM(device->peak_reserved, reserved);
}

/* Takes in an allocation or a free. */
static void count_event(struct device_summary *device, const struct change *change, struct place place)
{
    /* Until an event rises above it, the peak is the baseline, which dates from here. */
    if (device->events == 0)
        device->peak_time = place.time;
    device->events++;
    if (change->kind == CHANGE_STRAY) {
        device->strays++;
        return;
    }
    if (change->after != change->before + change->event.memory.bytes)
        device->jumps++;
    follow_peak(device, change->after, place);
    follow_reserved(device, change->event.memory.reserved);
    carry_spark(device, place.spark_part);
    device->spark[place.spark_part] = MAXIMUM(device->spark[place.spark_part], change->after);
    device->end = change->after;
}

/* Takes the window's events into `devices`, by the trace's numbers. Returns the summary's duration. */
static int64_t sweep(const struct trace *trace, struct window window, struct levels *levels,
                     struct device_summary *devices)
{
    int64_t origin = trace_origin(trace);
    struct window sparked = window_around_memory(trace, window);
    /* Rounded up, so that the last event falls within the last part. */
    int64_t part_length = (sparked.to - sparked.from) / SPARK_LENGTH + 1;
    int64_t part_end = sparked.from + part_length;
    size_t part = 0;
    struct extent seen = {0};
    struct change change;
    while (levels_step(levels, window.to, &change)) {
        struct device_summary *device = &devices[change.event.device];
        if (change.kind == CHANGE_FAILED) {
            device->failures++;
            continue;
        }
        int64_t time = change.event.time;
        while (time >= part_end && part + 1 < SPARK_LENGTH) {
            part++;
            part_end += part_length;
        }
        extent_add(&seen, time, time);
        struct place place = {.time = time - origin, .spark_part = part, .position = levels->applied};
        count_event(device, &change, place);
    }
    return seen.end - seen.start;
}

/* `start_time` is when the window's memory events start, since time zero. */
static void finish_device(struct device_summary *device, int64_t start_time)
{
    carry_spark(device, SPARK_LENGTH - 1);
    if (device->peak_time == UNKNOWN)
        device->peak_time = start_time;
    /* The CPU's allocator reserves nothing, and writes 0. */
    if (device->peak_reserved <= 0)
        device->peak_reserved = UNKNOWN;
}

static int compare_devices(const void *a, const void *b)
{
    struct device_key first = ((const struct device_summary *)a)->key;
    struct device_key second = ((const struct device_summary *)b)->key;
    if (first.type == second.type)
        return ORDER(first.id, second.id);
    if (device_is_cpu(first))
        return 1;
    if (device_is_cpu(second))
        return -1;
    /* Unsigned, so that a negative type, which no real device has, follows the real ones. */
    return ORDER((uint32_t)first.type, (uint32_t)second.type);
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
    int64_t duration = sweep(trace, window, &levels, all);
    levels_close(&levels);

    *summary = (struct summary){.duration = duration};
    int64_t start_time = window_around_memory(trace, window).from - trace_origin(trace);
    for (size_t i = 0; i < trace->devices.count; i++) {
        const struct device *device = &trace->devices.items[i];
        /* A device is left with neither if all its events were dropped for having no time. */
        bool has_records = device->events > 0 || device->has_failure;
        if (!has_records || !device_choice_includes(device_choice, device->name))
            continue;
        finish_device(&all[i], start_time);
        *ARRAY_PUSH(summary->devices) = all[i];
    }
    free(all);
    ARRAY_SORT(summary->devices, compare_devices);
}

void summary_free(struct summary *summary)
{
    free(summary->devices.items);
    *summary = (struct summary){0};
}

static void describe_device(const struct device_summary *device, finding_list *findings)
{
    if (device->strays > 0)
        findings_add(findings, SEVERITY_NOTE,
                     "%s: %s from another allocator (a total of 0 in mid-run) did not change the level",
                     device->name, units_amount(device->strays, "stray event").text);
    if (device->jumps > 0) {
        findings_add(findings, SEVERITY_NOTE, "%s: at %s of %s the total is not the one before plus Bytes",
                     device->name, units_count(device->jumps).text,
                     units_amount(device->events, "event").text);
        findings_advise(findings, "levels follow the totals");
    }
}

void summary_describe(const struct summary *summary, finding_list *findings)
{
    bool lacks_totals = false;
    ARRAY_EACH (device, summary->devices) {
        describe_device(device, findings);
        if (!device->absolute)
            lacks_totals = true;
    }
    if (lacks_totals) {
        findings_add(findings, SEVERITY_WARNING,
                     "it has no totals, so levels are sums from 0 and leave out what was allocated before");
        findings_advise(findings, "a current PyTorch records totals");
    }
}

const struct device_summary *summary_leader(const struct summary *summary)
{
    if (summary->devices.count == 0)
        return NULL;
    /* The CPU comes last, so it is the first only if it is alone. */
    const struct device_summary *leader = &summary->devices.items[0];
    ARRAY_EACH (device, summary->devices)
        if (!device_is_cpu(device->key) && device->peak > leader->peak)
            leader = device;
    return leader;
}

static const struct device_summary *find_cpu(const struct summary *summary)
{
    if (summary->devices.count == 0)
        return NULL;
    const struct device_summary *last = &ARRAY_LAST(summary->devices);
    return device_is_cpu(last->key) ? last : NULL;
}

static const struct device_summary *find_accelerator(const struct summary *summary, size_t index)
{
    if (index >= summary->devices.count)
        return NULL;
    const struct device_summary *device = &summary->devices.items[index];
    return device_is_cpu(device->key) ? NULL : device;
}

const struct device_summary *summary_counterpart(const struct summary *summary, const struct summary *other,
                                                 const struct device_summary *device)
{
    if (device_is_cpu(device->key))
        return find_cpu(summary);
    return find_accelerator(summary, (size_t)(device - other->devices.items));
}
