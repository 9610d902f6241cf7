#include "analysis/memory/completeness.h"

#include "analysis/memory/levels.h"
#include "base/order.h"
#include "base/units.h"

#include <stdlib.h>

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
static bool follows_doubt(struct loss_search *search, const struct record *event)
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

static void take_jump(struct loss_search *search, struct trace *trace, const struct record *event)
{
    search->has_jump = true;
    if (!follows_doubt(search, event))
        return;
    char *cause = alloc_printf("the total of %s jumps across damaged text, at %s",
                               trace->devices.items[event->device].name,
                               units_time(event->time - trace_origin(trace)).text);
    damage_add(&trace->damage, DAMAGE_LOSES_MEMORY, cause,
               "memory events were lost there and the true peak may be higher, so copy or record it again");
    free(cause);
}

static bool all_have_totals(const struct trace *trace)
{
    ARRAY_EACH (device, trace->devices)
        if (device_has_records(device) && !device_has_totals(device))
            return false;
    return true;
}

void completeness_check(struct trace *trace)
{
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
            take_jump(&search, trace, &change.event);
        } else if (levels_jump(&change) != 0) {
            take_jump(&search, trace, &change.event);
        }
        if (change.kind != CHANGE_FAILED)
            search.last_times[change.event.device] = change.event.time;
    }
    levels_close(&levels);
    free(search.last_times);

    if (!search.has_jump && !damage->beyond_totals && trace->memory.any && all_have_totals(trace))
        damage_vouch(damage);
}
