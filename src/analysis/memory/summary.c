#include "analysis/memory/summary.h"

#include "analysis/memory/levels.h"
#include "base/units.h"

static void start_device(struct device_summary *summary, const struct trace *trace, uint32_t number,
                         struct level level, const struct levels *levels)
{
    const struct device *device = &trace->devices.items[number];
    *summary = (struct device_summary){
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
    memcpy(summary->name, device->name, sizeof summary->name);
    for (size_t i = 0; i < SPARK_LENGTH; i++)
        summary->spark[i] = UNKNOWN;
}

/* Parts of the sparkline without an event keep the level from before. */
static void carry_spark(struct device_summary *device, size_t part)
{
    for (size_t i = part + 1; i > 0 && device->spark[i - 1] == UNKNOWN; i--)
        device->spark[i - 1] = device->end;
}

static inline void apply(struct device_summary *device, const struct change *change, int64_t time,
                         size_t part, uint64_t position)
{
    if (change->kind == CHANGE_FAILED) {
        device->failures++;
        return;
    }
    if (!device->events++)
        device->peak_time = time;
    if (change->kind == CHANGE_STRAY) {
        device->strays++;
        return;
    }
    device->jumps += change->after != change->before + change->event.memory.bytes;
    if (change->after > device->peak) {
        device->peak = change->after;
        device->peak_time = time;
        device->peak_position = position;
        device->peak_held = UNKNOWN;
    } else if (device->peak_held == UNKNOWN && change->after < device->peak) {
        device->peak_held = time - device->peak_time;
    }
    if (device->first_reserved == UNKNOWN)
        device->first_reserved = change->event.memory.reserved;
    device->peak_reserved = MAXIMUM(device->peak_reserved, change->event.memory.reserved);
    carry_spark(device, part);
    device->spark[part] = MAXIMUM(device->spark[part], change->after);
    device->end = change->after;
}

static int compare_devices(const void *a, const void *b)
{
    const struct device_key *first = &((const struct device_summary *)a)->key,
                            *second = &((const struct device_summary *)b)->key;
    /* Less one, the CPU's type wraps round to the largest. */
    int by_type = ORDER((uint32_t)first->type - 1, (uint32_t)second->type - 1);
    return by_type ? by_type : ORDER(first->id, second->id);
}

void summary_measure(struct trace *trace, struct window window, const char *devices, struct summary *summary)
{
    struct levels levels;
    levels_open(&levels, trace);
    levels_skip_to(&levels, window.from);
    struct device_summary *all = alloc_zeroed(trace->devices.count, sizeof *all);
    for (uint32_t i = 0; i < trace->devices.count; i++)
        start_device(&all[i], trace, i, levels.now[i], &levels);

    int64_t origin = trace_origin(trace), start = MAXIMUM(window.from, trace->memory.start);
    int64_t part_length = MAXIMUM(MINIMUM(window.to, trace->memory.end) - start, 0) / SPARK_LENGTH + 1;
    struct extent seen = {0};
    size_t part = 0;
    for (struct change change; levels_step(&levels, window.to, &change);) {
        int64_t time = change.event.time;
        while (part + 1 < SPARK_LENGTH && time - start >= (int64_t)(part + 1) * part_length)
            part++;
        if (change.kind != CHANGE_FAILED)
            extent_add(&seen, time, time);
        apply(&all[change.event.device], &change, time - origin, part, levels.applied);
    }
    levels_close(&levels);

    *summary = (struct summary){.duration = seen.end - seen.start};
    for (size_t i = 0; i < trace->devices.count; i++) {
        const struct device *device = &trace->devices.items[i];
        carry_spark(&all[i], SPARK_LENGTH - 1);
        if (all[i].peak_time == UNKNOWN)
            all[i].peak_time = start - origin;
        if (all[i].peak_reserved <= 0)
            all[i].peak_reserved = UNKNOWN;
        if ((device->events || device->has_failure) && window_selects_device(devices, device))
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

void summary_describe(const struct summary *summary, finding_list *notes)
{
    bool summed = false;
    ARRAY_EACH (device, summary->devices) {
        summed |= !device->absolute;
        if (device->strays)
            findings_add_joined(
                notes, SEVERITY_NOTE,
                "%s: %s from another allocator (a total of 0 in mid-run) did not change the level",
                device->name, units_amount(device->strays, "stray event").text);
        if (device->jumps)
            findings_add_joined(
                notes, SEVERITY_NOTE,
                "%s: at %s of %s the total is not the one before plus Bytes; levels follow the totals",
                device->name, units_count(device->jumps).text, units_amount(device->events, "event").text);
    }
    if (summed)
        findings_add_joined(
            notes, SEVERITY_WARNING,
            "it has no totals, so levels are sums from 0 and leave out what was allocated before; a "
            "current PyTorch records totals");
}

const struct device_summary *summary_leader(const struct summary *summary)
{
    const struct device_summary *leader = NULL;
    ARRAY_EACH (device, summary->devices)
        if (!leader || (device->key.type && device->peak > leader->peak))
            leader = device;
    return leader;
}

const struct device_summary *summary_counterpart(const struct summary *summary, const struct summary *other,
                                                 const struct device_summary *device)
{
    size_t place = device->key.type ? (size_t)(device - other->devices.items) : summary->devices.count - 1;
    if (place >= summary->devices.count || !summary->devices.items[place].key.type != !device->key.type)
        return NULL;
    return &summary->devices.items[place];
}
