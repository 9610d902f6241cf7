#include "model/join.h"

#include "base/order.h"
#include "model/transfer.h"

#include <inttypes.h>
#include <string.h>

struct join join_open(struct trace *trace)
{
    return (struct join){.trace = trace, .builder = builder_new(trace), .last_step = UNKNOWN};
}

bool join_fits(struct join *join, const struct trace *cycle)
{
    const struct trace *so_far = builder_peek(join->builder);
    if (so_far->rank != UNKNOWN && cycle->rank != UNKNOWN && so_far->rank != cycle->rank)
        return false;
    /* In containers, every launch of a program gets the same process number. */
    if (so_far->host && cycle->host && strcmp(so_far->host, cycle->host) != 0)
        return false;
    struct slice process = trace_process(cycle);
    if (process.length == 0 || names_count(&so_far->threads) == 0)
        return true;
    for (uint32_t i = 0; i < names_count(&so_far->threads); i++)
        if (slice_equals(trace_thread_name(so_far, i).process, process))
            return true;
    return false;
}

/* Returns the cycle's core: the times that must not mix with another cycle's. Other work may reach beyond
 * them, since the GPU's clock is not quite the host's. The end is that of a span, and so lies after the last
 * memory event. */
static struct extent find_core(const struct trace *cycle)
{
    struct extent core = {0};
    if (cycle->memory.any)
        extent_add(&core, cycle->memory.start, cycle->memory.end + 1);
    ARRAY_EACH (device, cycle->devices)
        if (device->has_failure)
            extent_add(&core, device->first_failure.time, device->first_failure.time + 1);
    if (trace_has_step_spans(cycle))
        ARRAY_EACH (step, cycle->steps)
            extent_add(&core, step->time, step->span.end);
    return core.any ? core : cycle->work;
}

static void warn(struct join *join, const char *path, const char *cause, const char *consequence)
{
    char *text = alloc_printf("%s: %s", path, cause);
    builder_add_damage(join->builder, DAMAGE_SUSPECTED, text, consequence);
    free(text);
}

/* Sets `shift` to what must be added to the times of a cycle that has any. Returns false if they would leave
 * their range. */
static bool choose_shift(struct join *join, const struct trace *cycle, struct extent core, const char *path,
                         int64_t *shift)
{
    __int128 wanted = (__int128)cycle->clock_base - join->trace->clock_base;
    if (join->trace->cycles.count > 0 && core.start + wanted < join->last_end) {
        wanted = (__int128)join->last_end - core.start;
        warn(join, path, "it starts before the cycle before it ends",
             "it is placed after that one, so check that it is no copy");
    }
    /* Python frames may lie anywhere around the rest, and every time must keep within 64 bits. */
    if (wanted < -LATEST_TIME || wanted > LATEST_TIME)
        return false;
    *shift = (int64_t)wanted;
    struct extent all = core;
    extent_merge(&all, cycle->work);
    return all.start + *shift >= -LATEST_TIME && all.end + *shift <= LATEST_TIME;
}

/* Returns whether the cycle's steps go on from the last one's. */
static bool follow_steps(struct join *join, const struct trace *cycle, const char *path)
{
    int64_t previous = join->last_step;
    join->last_step = UNKNOWN;
    if (!trace_has_step_spans(cycle))
        return false;
    join->last_step = trace_step_number(cycle, &ARRAY_LAST(cycle->steps));
    int64_t first = trace_step_number(cycle, &cycle->steps.items[0]);
    if (previous == UNKNOWN || first == UNKNOWN)
        return false;
    if (first <= previous)
        warn(join, path, "its step numbers start again",
             "it counts as a later cycle, so if it is a rerun, keep each recording in a folder of its own");
    return first - 1 == previous;
}

bool join_add(struct join *join, struct trace *cycle, int64_t number, const char *path, struct error *error)
{
    if (cycle->is_snapshot) {
        error_set(error, "%s is a memory snapshot, whose history may overlap the others', and not a cycle",
                  path);
        error_advise(error, "name one snapshot of each worker");
        return false;
    }
    struct trace *trace = join->trace;
    /* The first cycle gives the clock, and with it the extras, so that an export gets that file's header. */
    if (trace->cycles.count == 0) {
        builder_set_clock_base(join->builder, cycle->clock_base);
        if (trace->extras)
            trace->extras->release(trace->extras);
        builder_set_extras(join->builder, cycle->extras);
        cycle->extras = NULL;
    }
    if (trace->rank == UNKNOWN)
        builder_set_rank(join->builder, cycle->rank, cycle->world_size);
    if (!trace->host && cycle->host)
        builder_set_host(join->builder, cycle->host);
    damage_add_all(&trace->damage, path, &cycle->damage);

    struct extent core = find_core(cycle);
    if (!core.any) {
        builder_add_lacks(join->builder, cycle->lacks);
        builder_count_events(join->builder, (uint64_t)cycle->event_count);
        join->last_step = UNKNOWN;
        return true;
    }

    struct cycle added = {.number = number, .event_count = cycle->event_count, .extent = core};
    if (!choose_shift(join, cycle, core, path, &added.shift)) {
        error_set(error, "the times of %s lie too far from those of the first cycle", path);
        error_advise(error, "check its baseTimeNanoseconds, or choose one cycle with --cycle");
        return false;
    }
    added.continues = follow_steps(join, cycle, path);
    extent_merge(&added.extent, cycle->work);
    added.extent = extent_shifted(added.extent, added.shift);
    if (trace->cycles.count > 0)
        added.extent.start = MAXIMUM(added.extent.start, join->last_end);
    join->last_end = core.end + added.shift;

    builder_add_cycle(join->builder, added);
    ARRAY_EACH (doubt, cycle->damage.doubts)
        builder_add_doubt(join->builder, MAXIMUM(doubt->start, core.start) + added.shift,
                          MINIMUM(doubt->end, core.end) + added.shift);
    return transfer_records(join->builder, cycle, transfer_everything(cycle, added.shift), error);
}

void join_leave_out(struct join *join, const char *path, const struct error *cause)
{
    struct damage *damage = &join->trace->damage;
    findings_add_error(&damage->warnings, SEVERITY_ERROR, path, cause);
    damage->faulty = true;
    damage->incomplete = true;
    join->last_step = UNKNOWN;
}

bool join_finish(struct join *join, struct error *error)
{
    return builder_finish(join->builder, error);
}

void join_close(struct join *join)
{
    builder_free(join->builder);
}
