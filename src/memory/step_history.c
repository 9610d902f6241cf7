#include "memory/step_history.h"

#include <stdlib.h>

/* Whether steps ran unseen between the two times. */
static bool spans_a_gap(const cycle_list *cycles, int64_t from, int64_t to)
{
    for (size_t place = cycles_find(cycles, to); place > cycles_find(cycles, from); place--)
        if (!cycles->items[place].continues)
            return true;
    return false;
}

/* The history outlives the trace, so it copies the names. */
static void list_steps(const struct trace *trace, const record_list *spans, struct step_history *history)
{
    ARRAY_EACH (span, *spans) {
        bool is_cut = span->time <= trace->cut_until;
        *ARRAY_PUSH(history->steps) = (struct history_step){
            .name = names_add(&history->names, names_slice(&trace->names, span->span.name)),
            .start = span->time - trace_origin(trace),
            .duration = is_cut && (trace->lacks & LACK_START) ? UNKNOWN : span->span.end - span->time,
            .is_cut = is_cut,
            .cycle = trace_cycle_number(trace, span->time),
            .after_gap = span != spans->items && spans_a_gap(&trace->cycles, span[-1].time, span->time),
        };
    }
}

/* The last prof.step() of a loop opens one more step, in which the program does nothing but stop. */
static void find_stubs(struct step_history *history, const bool *has_events)
{
    for (size_t i = 0; i < history->steps.count; i++) {
        struct history_step *step = &history->steps.items[i];
        bool is_last = i + 1 == history->steps.count || step[1].after_gap;
        step->is_stub = is_last && !has_events[i];
    }
}

static int64_t count_unseen_steps(const struct trace *trace, const record_list *spans,
                                  const struct step_history *history)
{
    int64_t gaps = 0;
    ARRAY_EACH (step, history->steps)
        if (step->after_gap)
            gaps++;
    if (gaps == 0)
        return 0;

    int64_t skipped = 0;
    for (size_t i = 1; i < trace->steps.count; i++) {
        const struct record *step = &trace->steps.items[i];
        int64_t before = trace_step_number(trace, step - 1);
        int64_t number = trace_step_number(trace, step);
        bool is_among_spans = step->time > spans->items[0].time && step->time <= ARRAY_LAST(*spans).time;
        if (is_among_spans && before != UNKNOWN && number > before)
            skipped += MINIMUM(number - before - 1, INT32_MAX);
    }
    return MAXIMUM(gaps, skipped);
}

bool step_history_shows_gaps(const struct device_summary *device)
{
    return device_is_accelerator(device->key) && device->absolute;
}

int64_t step_history_growth_between_cycles(const struct step_history *history,
                                           const struct step_levels *levels,
                                           const struct device_summary *device)
{
    if (!step_history_shows_gaps(device))
        return 0;
    int64_t net = 0;
    for (size_t i = 1; i < history->steps.count; i++)
        if (history->steps.items[i].after_gap)
            net += levels[i].start - levels[i - 1].end;
    return net;
}

struct growth step_history_growth_from_end_to_end(const struct step_history *history,
                                                  const struct step_levels *levels, const bool *is_chosen,
                                                  const bool *counts)
{
    struct step_levels *joined = alloc_zeroed(history->steps.count, sizeof *joined);
    const struct step_levels *previous = NULL;
    for (size_t i = 0; i < history->steps.count; i++) {
        if (history->steps.items[i].after_gap)
            previous = NULL;
        if (is_chosen && !is_chosen[i])
            continue;
        joined[i] = levels[i];
        if (previous)
            joined[i].start = previous->end;
        previous = &levels[i];
    }
    struct growth growth = steps_growth(joined, counts, history->steps.count);
    free(joined);
    return growth;
}

struct step_levels *step_history_requested_levels(const struct step_history *history,
                                                  const struct device_history *device)
{
    struct step_levels *levels = alloc_zeroed(history->steps.count, sizeof *levels);
    for (size_t i = 0; i < history->steps.count; i++) {
        const struct step_levels *step = &device->levels[i];
        levels[i] = (struct step_levels){
            .start = step->start - step->start_slack, .peak = step->peak, .end = step->end - step->end_slack};
    }
    return levels;
}

void step_history_measure(struct trace *trace, const struct summary *summary, const record_list *spans,
                          bool by_span, struct step_history *history)
{
    history->by_span = by_span;
    list_steps(trace, spans, history);
    history->unseen_steps = count_unseen_steps(trace, spans, history);
    bool *has_events = alloc_zeroed(spans->count, sizeof *has_events);
    history->all_levels = steps_measure(trace, summary, spans, has_events);
    find_stubs(history, has_events);
    free(has_events);

    for (size_t i = 0; i < summary->devices.count; i++)
        *ARRAY_PUSH(history->devices) =
            (struct device_history){.levels = history->all_levels + i * spans->count};
}

static void free_owners(struct explanation *owners)
{
    if (owners)
        explanation_free(owners);
    free(owners);
}

void step_history_free(struct step_history *history)
{
    ARRAY_EACH (device, history->devices) {
        free_owners(device->survivors);
        free_owners(device->waiting);
        free_owners(device->tail_owners);
        growers_free(&device->growers);
    }
    free(history->all_levels);
    free(history->devices.items);
    free(history->steps.items);
    names_free(&history->names);
    *history = (struct step_history){0};
}
