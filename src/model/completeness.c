#include "model/completeness.h"

#include "base/order.h"
#include "base/units.h"
#include "model/levels.h"

#include <stdlib.h>

#define HOUR (3600 * SECOND)
/* Threads that write their events out of turn do so within this. */
#define LONGEST_RACE (SECOND / 10000)

/* Totals that jump across damaged text */

struct loss_search {
    const struct trace *trace;
    size_t doubts_started;
    int64_t doubted_until; /* the latest end among those */
    int64_t *last_times;   /* by device: of its latest change */
    bool has_jump;
};

static int compare_starts(const void *a, const void *b)
{
    const struct extent *first = a;
    const struct extent *second = b;
    return ORDER(first->start, second->start);
}

/* Whether events of the same device may have been lost just before this one. Times must not fall. */
static bool follows_damage(struct loss_search *search, const struct record *event)
{
    const struct damage *damage = &search->trace->damage;
    while (search->doubts_started < damage->doubts.count) {
        const struct extent *doubt = &damage->doubts.items[search->doubts_started];
        if (doubt->start > event->time)
            break;
        search->doubted_until = MAXIMUM(search->doubted_until, doubt->end);
        search->doubts_started++;
    }
    return search->doubted_until >= search->last_times[event->device];
}

/* Where the CPU's allocation is lost, a free that leaves it empty passes for one of the second allocator. */
static bool frees_unknown_shared(const struct trace *trace, const struct change *change)
{
    bool is_shared = device_is_shared(trace->devices.items[change->event.device].key);
    return is_shared && change->kind == CHANGE_REAL && change->event.memory.bytes < 0 && change->after < 0;
}

static void report_jump(struct loss_search *search, struct trace *trace, const struct record *event)
{
    search->has_jump = true;
    if (!follows_damage(search, event))
        return;
    char *cause = alloc_printf("the total of %s jumps across damaged text, at %s",
                               trace->devices.items[event->device].name,
                               units_time(event->time - trace_origin(trace)).text);
    damage_add(&trace->damage, DAMAGE_LOSES_MEMORY, cause,
               "memory events were lost there and the true peak may be higher, so copy or record it again");
    free(cause);
}

/* Stray times. A changed digit leaves valid JSON, and moves its event to an end of the trace. There the event
 * would set time zero and the baseline. */

struct first_event {
    int64_t events; /* of its device so far */
    struct change change;
    bool is_apart; /* its total does not lead to the second's, which is well later */
};

static void report_stray_time(struct trace *trace, const char *sign)
{
    char *cause = alloc_printf("a memory event has a damaged time: it %s", sign);
    damage_add(&trace->damage, DAMAGE_LOSES_MEMORY, cause,
               "times and the baseline may be wrong, so copy or record the trace again");
    free(cause);
}

/* Whether a gap of hours before this event comes from a damaged time. A program may pause for as long, as in
 * a notebook, but then it has events on both sides, and its totals go on. */
static bool follows_stray_events(const struct trace *trace, const struct levels *levels,
                                 const struct change *change, int64_t previous_time)
{
    int64_t gap = change->event.time - previous_time;
    if (gap <= HOUR ||
        cycles_find(&trace->cycles, previous_time) != cycles_find(&trace->cycles, change->event.time))
        return false;
    int64_t rest = trace->memory.end - trace->memory.start - gap;
    bool has_lone_side = levels->applied == 2 ? levels->next != NULL : !levels->next;
    return gap / 100 > rest && (has_lone_side || levels_jump(change) != 0);
}

/* Returns whether the device's first event is what is missing just before this one. */
static bool follow_first_event(struct first_event *first, const struct change *change)
{
    first->events++;
    if (first->events == 1)
        first->change = *change;
    if (first->events == 2)
        first->is_apart =
            levels_jump(change) != 0 && change->event.time - first->change.event.time > LONGEST_RACE;
    return first->is_apart && first->events > 2 && change->before == first->change.before &&
           levels_jump(change) == first->change.event.memory.bytes;
}

static void look_for_stray_times(struct trace *trace)
{
    /* A snapshot's order is that of its entries, and an export starts from levels of its own. */
    size_t devices_to_meet = 0;
    ARRAY_EACH (device, trace->devices) {
        if (device->has_opening || device_is_counter(device->key))
            return;
        if (device->events > 1)
            devices_to_meet++;
    }
    bool needs_all = trace->memory.end - trace->memory.start > HOUR;
    struct first_event *firsts = alloc_zeroed(trace->devices.count, sizeof *firsts);
    int64_t previous_time = trace->memory.start;
    struct levels levels;
    levels_open(&levels, trace);
    struct change change;
    while (!trace->damage.incomplete && (needs_all || devices_to_meet > 0) &&
           levels_step(&levels, LATEST_TIME, &change)) {
        if (change.kind != CHANGE_REAL)
            continue;
        if (follows_stray_events(trace, &levels, &change, previous_time))
            report_stray_time(trace, "lies hours from the others");
        previous_time = change.event.time;
        struct first_event *first = &firsts[change.event.device];
        if (follow_first_event(first, &change))
            report_stray_time(trace, "comes first, but by its total belongs later");
        if (first->events == 2 && devices_to_meet > 0 &&
            !device_is_shared(trace->devices.items[change.event.device].key))
            devices_to_meet--;
        if (first->is_apart)
            needs_all = true;
    }
    levels_close(&levels);
    free(firsts);
}

/* Both checks */

void completeness_check(struct trace *trace)
{
    look_for_stray_times(trace);
    struct damage *damage = &trace->damage;
    if (!damage->faulty || damage->incomplete)
        return;
    ARRAY_SORT(damage->doubts, compare_starts);
    struct loss_search search = {
        .trace = trace,
        .doubted_until = INT64_MIN,
        .last_times = alloc_zeroed(trace->devices.count, sizeof *search.last_times),
    };
    for (size_t i = 0; i < trace->devices.count; i++)
        search.last_times[i] = -LATEST_TIME;

    struct levels levels;
    levels_open(&levels, trace);
    struct change change;
    while (!damage->incomplete && levels_step(&levels, LATEST_TIME, &change)) {
        if (frees_unknown_shared(trace, &change)) {
            change.event.device = (uint16_t)(trace_find_cpu(trace) - trace->devices.items);
            report_jump(&search, trace, &change.event);
        } else if (levels_jump(&change) != 0) {
            report_jump(&search, trace, &change.event);
        }
        if (change.kind != CHANGE_FAILED)
            search.last_times[change.event.device] = change.event.time;
    }
    levels_close(&levels);
    free(search.last_times);

    if (search.has_jump || damage->beyond_totals || !trace->memory.any)
        return;
    ARRAY_EACH (device, trace->devices)
        if (device_has_records(device) && !device_has_totals(device))
            return;
    damage_confirm_no_loss(damage);
}
