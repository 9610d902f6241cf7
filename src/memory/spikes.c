#include "memory/spikes.h"

#include "base/map.h"
#include "base/order.h"
#include "blocks/owners.h"
#include "model/levels.h"

#include <assert.h>
#include <stdlib.h>

enum { PARTS_OF_THE_RISE = 10 };

/* The phase is a number in the sites' texts, and the owner one in the sweep's `owners`. */
struct summit {
    int64_t time;
    int64_t level;
    uint32_t phase;
    uint32_t owner;
};

struct device_spikes {
    bool followed;
    int64_t least_swing;
    bool is_rising; /* the level has risen by that much from `valley`, and not yet fallen by it from `top` */
    int64_t valley;
    struct summit top;
    ARRAY(struct summit) summits;
    struct map places; /* from a phase and an owner */
};

struct spike_sweep {
    enum grouping by;
    struct sites sites;
    struct site_finder *finder;
    struct names owners;
    struct buffer scratch;
};

static void keep_top(struct device_spikes *device)
{
    uint64_t key = map_pair(device->top.phase, device->top.owner);
    uint32_t place = map_get(&device->places, key);
    if (place == MAP_NONE) {
        map_put(&device->places, key, (uint32_t)device->summits.count);
        *ARRAY_PUSH(device->summits) = device->top;
    } else if (device->top.level > device->summits.items[place].level) {
        device->summits.items[place] = device->top;
    }
}

static struct summit name_summit(struct spike_sweep *sweep, const struct change *change)
{
    struct location location = site_finder_location(sweep->finder, &change->event);
    struct summit summit = {.time = change->event.time, .level = change->after, .phase = location.phase};
    /* Frames and operators do not depend on the role. */
    summit.owner = names_add(
        &sweep->owners, grouping_owner(sweep->by, &sweep->sites, location, ROLE_PERSISTENT, &sweep->scratch));
    return summit;
}

static void follow_level(struct spike_sweep *sweep, struct device_spikes *device, const struct change *change)
{
    int64_t level = change->after;
    if (device->is_rising && level <= device->top.level - device->least_swing) {
        keep_top(device);
        device->is_rising = false;
        device->valley = level;
    }
    device->valley = MINIMUM(device->valley, level);
    if (change->kind != CHANGE_REAL || change->event.memory.bytes <= 0)
        return;
    bool is_new_top =
        device->is_rising ? level > device->top.level : level >= device->valley + device->least_swing;
    if (!is_new_top)
        return;
    device->is_rising = true;
    device->top = name_summit(sweep, change);
}

static int compare_summits(const void *a, const void *b)
{
    const struct summit *first = a;
    const struct summit *second = b;
    if (first->level != second->level)
        return ORDER(second->level, first->level);
    return ORDER(first->time, second->time);
}

static void close_device(const struct spike_sweep *sweep, struct device_spikes *device, size_t most,
                         spike_list *spikes)
{
    if (device->is_rising)
        keep_top(device);
    ARRAY_SORT(device->summits, compare_summits);
    for (size_t i = 0; i < MINIMUM(device->summits.count, most); i++) {
        const struct summit *summit = &device->summits.items[i];
        assert(sweep->owners.entries.items);
        *ARRAY_PUSH(*spikes) = (struct spike){
            .time = summit->time,
            .level = summit->level,
            .phase = alloc_text(names_text(&sweep->sites.texts, summit->phase)),
            .owner = alloc_text(names_text(&sweep->owners, summit->owner)),
        };
    }
    free(device->summits.items);
    map_free(&device->places);
}

void spikes_measure(struct trace *trace, struct window window, const struct summary *summary,
                    struct frame_skips skips, size_t most, spike_list *spikes, finding_list *findings)
{
    struct spike_sweep sweep = {.by = grouping_settle(trace, BY_DEFAULT, skips, findings)};
    sweep.finder = site_finder_open(trace, skips, false, &sweep.sites);
    struct device_spikes *devices = alloc_zeroed(trace->devices.count, sizeof *devices);
    ARRAY_EACH (device, summary->devices) {
        devices[device->number] = (struct device_spikes){
            .followed = true,
            .least_swing = MAXIMUM(summary_rise(device) / PARTS_OF_THE_RISE, 1),
            .valley = device->baseline,
        };
    }

    struct levels levels;
    levels_open(&levels, trace);
    levels_skip_to(&levels, window.from);
    struct change change;
    while (levels_step(&levels, window.to, &change))
        if (devices[change.event.device].followed)
            follow_level(&sweep, &devices[change.event.device], &change);
    levels_close(&levels);

    for (size_t i = 0; i < summary->devices.count; i++)
        close_device(&sweep, &devices[summary->devices.items[i].number], most, &spikes[i]);
    free(devices);
    site_finder_close(sweep.finder);
    sites_free(&sweep.sites);
    names_free(&sweep.owners);
    buffer_free(&sweep.scratch);
}

void spikes_free(spike_list *spikes)
{
    ARRAY_EACH (spike, *spikes) {
        free(spike->phase);
        free(spike->owner);
    }
    free(spikes->items);
    *spikes = (spike_list){0};
}
