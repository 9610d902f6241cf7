#include "analysis/time/phase_shares.h"

#include "analysis/memory/owners/stacks.h"

static uint32_t section_for(struct wall *wall, const char *name)
{
    uint32_t section = timing_section(wall->timing, name);
    while (wall->sections.count <= section)
        *ARRAY_PUSH(wall->sections) = (struct section_account){0};
    return section;
}

void wall_open(struct wall *wall, struct timing *timing, const struct trace *trace, struct window window)
{
    *wall = (struct wall){.timing = timing, .has_steps = trace->steps.count};
    wall->clock = wall->from = MAXIMUM(window.from, trace->work.start);
    wall->to = MAXIMUM(wall->from, MINIMUM(window.to + 1, trace->work.end));
    ARRAY_EACH (step, trace->steps) {
        if (wall->cold_from == wall->cold_to && strcmp(trace_span_name(trace, step), "ProfilerStep#0") == 0) {
            wall->cold_from = step->time;
            wall->cold_to = step->span.end;
        }
    }
    wall->forward = (struct claim){{section_for(wall, PHASE_FORWARD), false}, -LATEST_TIME, false};
    wall->backward = (struct claim){{section_for(wall, PHASE_BACKWARD), false}, -LATEST_TIME, false};
}

static bool is_cold(const struct wall *wall, int64_t time)
{
    return time >= wall->cold_from && time < wall->cold_to;
}

static const struct claim *strongest_claim(struct wall *wall)
{
    const struct claim *best = NULL;
    size_t kept = 0;
    ARRAY_EACH (claim, wall->claims)
        if (claim->until > wall->clock)
            wall->claims.items[kept++] = *claim;
    wall->claims.count = kept;
    ARRAY_EACH (claim, wall->claims)
        if (!best || claim->main)
            best = claim;
    if (best)
        return best;
    return wall->backward.until > wall->clock  ? &wall->backward
           : wall->forward.until > wall->clock ? &wall->forward
                                               : NULL;
}

static void share_until(struct wall *wall, int64_t time)
{
    time = MINIMUM(time, wall->to);
    while (wall->clock < time) {
        const struct claim *claim = strongest_claim(wall);
        int64_t next = claim ? MINIMUM(time, claim->until) : time;
        if (wall->cold_from < wall->cold_to && wall->clock < wall->cold_to)
            next = MINIMUM(next, wall->clock < wall->cold_from ? wall->cold_from : wall->cold_to);
        if (claim) {
            struct context context = {claim->context.section,
                                      wall->has_steps ? is_cold(wall, wall->clock) : claim->context.early};
            wall_account(wall, context)->wall_share += next - wall->clock;
        }
        wall->clock = next;
    }
}

struct context wall_claim_unnamed(struct wall *wall, struct claim *claim, const struct record *span)
{
    if (claim && span->span.end > claim->until) {
        share_until(wall, span->time);
        claim->until = span->span.end;
    }
    return (struct context){claim ? claim->context.section : SECTION_ALL, is_cold(wall, span->time)};
}

struct context wall_claim_phase(struct wall *wall, const char *name, const struct record *span, bool main)
{
    uint32_t section = section_for(wall, name);
    bool first = !wall->sections.items[section].calls_ever++;
    struct context context = {section, wall->has_steps ? is_cold(wall, span->time) : first};
    share_until(wall, span->time);
    if (wall_sees(wall, span)) {
        wall_account(wall, context)->calls++;
        *ARRAY_PUSH(wall->claims) = (struct claim){context, span->span.end, main};
    }
    return context;
}

/* Returns how much the union grew. */
static int64_t cover(const struct wall *wall, struct coverage *coverage, const struct record *span)
{
    if (coverage->any && span->span.end <= coverage->until)
        return 0;
    int64_t added =
        wall_clip(wall, coverage->any ? MAXIMUM(span->time, coverage->until) : span->time, span->span.end);
    *coverage = (struct coverage){true, span->span.end, coverage->length + added};
    return added;
}

void wall_cover_host(struct wall *wall, struct context context, const struct record *span)
{
    cover(wall, &wall_account(wall, context)->host, span);
}

void wall_cover_gpu(struct wall *wall, struct context context, const struct record *work)
{
    struct account *account = wall_account(wall, context);
    cover(wall, &account->gpu, work);
    account->gpu_share += cover(wall, &wall->gpu, work);
}

/* Without steps, the only call of a phase is not cold. */
static void warm_single_calls(struct wall *wall)
{
    ARRAY_EACH (section, wall->sections) {
        if (!wall->has_steps && section->calls_ever == 1) {
            section->by_earliness[false] = section->by_earliness[true];
            section->by_earliness[true] = (struct account){0};
        }
    }
}

static void write_state(struct wall *wall, enum timing_state state, int64_t length, bool has_gpu)
{
    struct timing *timing = wall->timing;
    size_t first_phase = timing->phases.count, whole = timing->totals.count;
    *ARRAY_PUSH(timing->totals) =
        (struct total_time){SECTION_ALL, state, UNKNOWN, length, 0, has_gpu ? 0 : UNKNOWN, NAME_NONE};
    for (uint32_t i = 0; i < wall->sections.count; i++) {
        const struct account *account = wall_account(wall, (struct context){i, state == STATE_COLD});
        timing->totals.items[whole].cpu += account->cpu;
        timing->totals.items[whole].gpu_busy += account->gpu_share;
        if (i != SECTION_ALL && (account->host.length || account->gpu.length))
            *ARRAY_PUSH(timing->totals) = (struct total_time){i,
                                                              state,
                                                              UNKNOWN,
                                                              account->host.length,
                                                              account->cpu,
                                                              has_gpu ? account->gpu.length : UNKNOWN,
                                                              NAME_NONE};
        if (account->wall_share || account->calls) {
            uint32_t name = names_add(&timing->names, names_slice(&timing->sections, i));
            int64_t calls = wall->sections.items[i].calls_ever ? account->calls : UNKNOWN;
            *ARRAY_PUSH(timing->phases) =
                (struct phase_time){state, UNKNOWN, name, .count = calls, .total = account->wall_share};
        }
    }
    timing_close_phases(timing, first_phase, state, UNKNOWN, length);
}

void wall_close(struct wall *wall, bool has_gpu)
{
    share_until(wall, wall->to);
    warm_single_calls(wall);
    int64_t cold = wall_clip(wall, wall->cold_from, wall->cold_to), warm = wall->to - wall->from;
    for (size_t i = 0; !wall->has_steps && i < wall->sections.count; i++)
        cold += wall->sections.items[i].by_earliness[true].wall_share;
    warm -= cold;
    if (cold)
        write_state(wall, STATE_COLD, cold, has_gpu);
    if (warm || !cold)
        write_state(wall, STATE_WARM, warm, has_gpu);
    free(wall->sections.items);
    free(wall->claims.items);
}
