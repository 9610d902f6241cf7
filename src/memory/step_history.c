#include "memory/step_history.h"

#include "base/order.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_PERIOD = 16 };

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

/* A first step is warm-up. On the host that holds after each gap too: the frees of what was allocated unseen
 * are not reported, so the level rises whatever the program does. */
static bool counts_for_growth(const struct step_history *history, size_t place,
                              const struct device_summary *device)
{
    const struct history_step *step = &history->steps.items[place];
    if (place == 0 || step->is_cut || step->is_stub)
        return false;
    return !step->after_gap || device_is_accelerator(device->key);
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

/* Whether the device's levels take in what happened between cycles. */
static bool shows_gaps(const struct device_summary *device)
{
    return device_is_accelerator(device->key) && device->absolute;
}

static int64_t growth_between_cycles(const struct step_history *history, const struct step_levels *levels,
                                     const struct device_summary *device)
{
    if (!shows_gaps(device))
        return 0;
    int64_t net = 0;
    for (size_t i = 1; i < history->steps.count; i++)
        if (history->steps.items[i].after_gap)
            net += levels[i].start - levels[i - 1].end;
    return net;
}

/* The growth of each chosen step that counts, from the end of the one chosen before it, so that what lies
 * between them counts too. What lies between cycles does not. */
static struct growth growth_from_end_to_end(const struct step_history *history,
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

/* What is allocated or freed between two steps counts with the later one. If memory grows by neither
 * reckoning and the two are within 1 KiB, the figures stay those of the steps' own rows. */
static void look_between_steps(const struct step_history *history, const struct step_levels *levels,
                               const bool *counts, struct device_history *device)
{
    struct growth own = device->growth;
    struct growth joined = growth_from_end_to_end(history, levels, NULL, counts);
    bool is_same = joined.net == own.net && joined.median == own.median && joined.rising == own.rising;
    bool grows = steps_growth_rate(&own) > 0 || steps_growth_rate(&joined) > 0;
    bool is_near = llabs(joined.net - own.net) < KIB && llabs(joined.median - own.median) < KIB;
    if (is_same || (!grows && is_near))
        return;
    /* Something that is freed once between two steps does not undo a leak in each. */
    if (own.verdict == GROWTH_GROWING && joined.median > 0)
        joined.verdict = GROWTH_GROWING;
    device->growth = joined;
    device->counts_between = true;
}

void step_history_keep_periods(const struct step_history *history, size_t period, bool *counts)
{
    size_t in_a_row = 0;
    for (size_t i = history->steps.count; i-- > 0;) {
        counts[i] = counts[i] && i >= period;
        if (counts[i])
            in_a_row++;
        if (counts[i] && !history->steps.items[i].after_gap)
            continue;
        size_t first = counts[i] ? i : i + 1;
        memset(counts + first, false, in_a_row % period * sizeof *counts);
        in_a_row = 0;
    }
}

/* The level from which a step's growth counts, if what lies between steps does. It must not be the first. */
static int64_t level_before(const struct step_history *history, const struct step_levels *levels,
                            size_t place)
{
    return history->steps.items[place].after_gap ? levels[place].start : levels[place - 1].end;
}

/* Whether the steps that count differ, and each rises, falls or stays as the one a period before it did. A
 * change of under an eighth of the largest is none. */
static bool repeats(const struct step_history *history, const struct step_levels *levels, const bool *counts,
                    size_t period)
{
    size_t count = history->steps.count;
    int64_t largest = 0;
    for (size_t i = 1; i < count; i++)
        if (counts[i])
            largest = MAXIMUM(largest, llabs(levels[i].end - level_before(history, levels, i)));

    int directions[LONGEST_PERIOD] = {0};
    size_t in_a_row = 0;
    bool has_repeated = false;
    bool differs = false;
    for (size_t i = 1; i < count; i++) {
        if (!counts[i] || history->steps.items[i].after_gap)
            in_a_row = 0;
        if (!counts[i])
            continue;
        int64_t change = levels[i].end - level_before(history, levels, i);
        int direction = llabs(change) < largest / 8 ? 0 : ORDER(change, 0);
        if (in_a_row >= period && direction != directions[in_a_row % period])
            return false;
        directions[in_a_row % period] = direction;
        has_repeated = has_repeated || in_a_row >= period;
        differs = differs || direction != directions[0];
        in_a_row++;
    }
    return has_repeated && differs;
}

static void judge_periods(const struct step_history *history, const struct step_levels *levels,
                          const bool *counts, size_t period, struct device_history *device)
{
    size_t count = history->steps.count;
    struct step_levels *periods = alloc_zeroed(count, sizeof *periods);
    bool *ends_period = alloc_zeroed(count, sizeof *ends_period);
    size_t counted = 0;
    for (size_t i = 0; i < count; i++) {
        if (!counts[i])
            continue;
        counted++;
        ends_period[i] = counted % period == 0;
        if (ends_period[i])
            periods[i] = (struct step_levels){.start = level_before(history, levels, i + 1 - period),
                                              .end = levels[i].end};
    }
    struct growth growth = steps_growth(periods, ends_period, count);
    free(periods);
    free(ends_period);

    /* Where memory does not grow by either reckoning, the figures stay those of the steps' own rows. */
    if (steps_growth_rate(&growth) <= 0 && steps_growth_rate(&device->growth) <= 0)
        return;
    growth.steps *= (int64_t)period;
    growth.rising *= (int64_t)period;
    growth.median /= (int64_t)period;
    growth.ends_in_clean_up = growth.ends_in_clean_up || device->growth.ends_in_clean_up;
    device->growth = growth;
    device->period = period;
}

/* A GAN's two optimizers make two steps of each pass through the loop, and gradient accumulation makes
 * several. Only the ends of whole passes can be compared. */
static void look_for_period(const struct step_history *history, const struct device_summary *summary,
                            const struct step_levels *levels, const bool *counts,
                            struct device_history *device)
{
    size_t end = history->steps.count;
    while (!counts[end - 1])
        end--;
    if (device->growth.ends_in_clean_up)
        end--;
    bool *in_period = alloc_zeroed(history->steps.count, sizeof *in_period);
    for (size_t period = 2; period <= LONGEST_PERIOD; period++) {
        memcpy(in_period, counts, end * sizeof *counts);
        step_history_keep_periods(history, period, in_period);
        if (repeats(history, levels, in_period, period)) {
            judge_periods(history, levels, in_period, period, device);
            break;
        }
    }

    /* The steps from a gap to the first whole period count with the gap. */
    if (device->period > 1)
        device->between_cycles = growth_between_cycles(history, levels, summary);
    bool is_later_cycle = false;
    for (size_t i = 1; i < end && device->period > 1 && shows_gaps(summary); i++) {
        is_later_cycle = is_later_cycle || history->steps.items[i].after_gap;
        if (is_later_cycle && counts[i] && !in_period[i])
            device->between_cycles += levels[i].end - level_before(history, levels, i);
    }
    free(in_period);
}

/* Of several that are as common, the one that ends a pass through the loop. NAME_NONE if no name repeats. */
static uint32_t commonest_name(const struct step_history *history)
{
    size_t *uses = alloc_zeroed(names_count(&history->names), sizeof *uses);
    uint32_t commonest = NAME_NONE;
    size_t most = 2;
    ARRAY_EACH (step, history->steps) {
        uses[step->name]++;
        if (uses[step->name] >= most) {
            most = uses[step->name];
            commonest = step->name;
        }
    }
    free(uses);
    return commonest;
}

/* The spans that --span matches need not cover the loop, so a leak may lie between them. To see it, like is
 * compared with like: the spans of the commonest name. The rest of the first pass through the loop lies
 * before the second of those, and is warm-up, as it is in each later cycle. */
static void look_between_spans(const struct step_history *history, const struct step_levels *levels,
                               struct device_history *device)
{
    size_t count = history->steps.count;
    bool grows_outside = false;
    for (size_t i = 0; i + 1 < count; i++)
        if (levels[i + 1].start > levels[i].end && !history->steps.items[i + 1].after_gap)
            grows_outside = true;
    if (!grows_outside)
        return;

    uint32_t name = commonest_name(history);
    bool *is_chosen = alloc_zeroed(count, sizeof *is_chosen);
    bool *counts = alloc_zeroed(count, sizeof *counts);
    size_t chosen_before = 0;
    for (size_t i = 0; i < count; i++) {
        if (history->steps.items[i].after_gap)
            chosen_before = 0;
        is_chosen[i] = name == NAME_NONE || history->steps.items[i].name == name;
        counts[i] = is_chosen[i] && chosen_before >= 2;
        if (is_chosen[i])
            chosen_before++;
    }
    struct growth between = growth_from_end_to_end(history, levels, is_chosen, counts);
    free(is_chosen);
    free(counts);

    /* With nothing to compare, the spans' own rows can show a leak, but not rule one out. */
    int64_t own_rate = MAXIMUM(steps_growth_rate(&device->growth), 0);
    if (between.steps == 0 ? own_rate > 0 : steps_growth_rate(&between) <= own_rate)
        return;
    if (between.steps == 1)
        between.verdict = GROWTH_UNEVEN;
    device->growth = between;
    device->counts_between = true;
}

#define NO_SPAN SIZE_MAX

/* For each span, the place of the one before it that has the same name and cycle, or NO_SPAN. If no name
 * repeats, all count as the same. The caller frees the result. */
static size_t *link_like_spans(const struct step_history *history)
{
    size_t name_count = names_count(&history->names);
    bool names_repeat = name_count < history->steps.count;
    size_t *previous = alloc_zeroed(history->steps.count, sizeof *previous);
    size_t *after_latest = alloc_zeroed(name_count, sizeof *after_latest);
    size_t cycle_start = 0;
    for (size_t i = 0; i < history->steps.count; i++) {
        if (history->steps.items[i].after_gap)
            cycle_start = i;
        size_t *after = &after_latest[names_repeat ? history->steps.items[i].name : 0];
        previous[i] = *after > cycle_start ? *after - 1 : NO_SPAN;
        *after = i + 1;
    }
    free(after_latest);
    return previous;
}

/* Whether the rest of the loop mostly undoes what the spans add or free, as backward undoes forward. Their
 * own rows then say nothing of a leak. */
static bool spans_are_undone(const struct step_history *history, const struct step_levels *levels,
                             const size_t *previous)
{
    double undone = 0;
    double kept = 0;
    for (size_t i = 0; i < history->steps.count; i++) {
        if (previous[i] == NO_SPAN)
            continue;
        const struct step_levels *span = &levels[previous[i]];
        double own = (double)llabs(span->end - span->start);
        if ((double)llabs(levels[i].start - span->start) < 0.99 * own)
            undone += own;
        else
            kept += own;
    }
    return undone > kept;
}

/* The growth of the passes of that name which grows fastest. */
static struct growth fastest_of_names(const struct step_history *history, const struct step_levels *passes,
                                      const bool *counts)
{
    size_t name_count = names_count(&history->names);
    ARRAY(struct step_levels) *by_name = alloc_zeroed(name_count, sizeof *by_name);
    for (size_t i = 0; i < history->steps.count; i++)
        if (counts[i])
            *ARRAY_PUSH(by_name[history->steps.items[i].name]) = passes[i];
    struct growth fastest = steps_growth(NULL, NULL, 0);
    for (size_t name = 0; name < name_count; name++) {
        struct growth growth = steps_growth(by_name[name].items, NULL, by_name[name].count);
        if (growth.steps > 0 &&
            (fastest.steps == 0 || steps_growth_rate(&growth) > steps_growth_rate(&fastest)))
            fastest = growth;
        free(by_name[name].items);
    }
    free(by_name);
    return fastest;
}

/* Judges the passes through the loop, from each span to the next of its name. A span's level is the lower of
 * its start and its end, since the higher one varies with the batch. The first pass of a cycle is warm-up. */
static void judge_passes(const struct step_history *history, const struct device_summary *summary,
                         const struct step_levels *levels, const size_t *previous,
                         struct device_history *device)
{
    size_t count = history->steps.count;
    struct step_levels *passes = alloc_zeroed(count, sizeof *passes);
    bool *counts = alloc_zeroed(count, sizeof *counts);
    bool are_alike = true;
    for (size_t i = 0; i < count; i++) {
        int64_t level = MINIMUM(levels[i].start, levels[i].end);
        passes[i] = (struct step_levels){.start = level, .end = level};
        size_t before = previous[i];
        if (before != NO_SPAN) {
            passes[before].end = level;
            counts[before] = previous[before] != NO_SPAN;
        }
        if (i > 0 && !history->steps.items[i].after_gap && before != i - 1)
            are_alike = false;
    }
    device->between_cycles = growth_between_cycles(history, passes, summary);
    device->counts_between = true;
    device->growth =
        are_alike ? steps_growth(passes, counts, count) : fastest_of_names(history, passes, counts);
    if (device->growth.steps == 1)
        device->growth.verdict = device->growth.net > 0 ? GROWTH_UNEVEN : GROWTH_STEADY;
    else if (device->growth.steps > 1 && are_alike)
        look_for_period(history, summary, passes, counts, device);
    free(counts);
    free(passes);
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

/* What a cycle's first step frees may have been allocated just before it, as the other steps' batches are.
 * That is neither growth between the cycles nor a loss in the step, which is taken to rise as the next one
 * does. Returns a copy of the levels without it. */
static struct step_levels *settle_cycle_starts(const struct step_history *history,
                                               const struct device_summary *summary,
                                               const struct step_levels *levels)
{
    size_t count = history->steps.count;
    struct step_levels *settled = alloc_zeroed(count, sizeof *settled);
    for (size_t i = 0; i < count; i++) {
        settled[i] = levels[i];
        bool shows_loss = levels[i].end < levels[i].start;
        if (!history->steps.items[i].after_gap || !shows_loss || !shows_gaps(summary) || history->by_span)
            continue;
        bool has_next = i + 1 < count && !history->steps.items[i + 1].after_gap;
        int64_t rise = has_next ? MAXIMUM(levels[i + 1].end - levels[i].end, 0) : 0;
        settled[i].start = MINIMUM(levels[i].start, MAXIMUM(levels[i - 1].end, levels[i].end - rise));
    }
    return settled;
}

void step_history_judge(const struct step_history *history, const struct device_summary *summary,
                        const struct step_levels *measured, struct device_history *device)
{
    struct step_levels *levels = settle_cycle_starts(history, summary, measured);
    bool *counts = alloc_zeroed(history->steps.count, sizeof *counts);
    for (size_t i = 0; i < history->steps.count; i++)
        counts[i] = counts_for_growth(history, i, summary);
    device->between_cycles = growth_between_cycles(history, levels, summary);
    device->growth = steps_growth(levels, counts, history->steps.count);
    device->counts_between = false;
    device->period = 1;
    if (device->growth.verdict != GROWTH_TOO_FEW && history->by_span) {
        size_t *previous = link_like_spans(history);
        if (spans_are_undone(history, levels, previous))
            judge_passes(history, summary, levels, previous, device);
        else
            look_between_spans(history, levels, device);
        free(previous);
    } else if (device->growth.verdict != GROWTH_TOO_FEW) {
        look_between_steps(history, levels, counts, device);
        /* The collector's rhythm is no period of the loop. Within a period, a first step's loss is real. */
        if (device->promoted <= device->growth.net / 2 || device->promoted == 0)
            look_for_period(history, summary, measured, counts, device);
    }
    free(counts);
    free(levels);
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

    for (size_t i = 0; i < summary->devices.count; i++) {
        struct device_history device = {.levels = history->all_levels + i * spans->count};
        struct step_levels *levels = step_history_requested_levels(history, &device);
        step_history_judge(history, &summary->devices.items[i], levels, &device);
        free(levels);
        *ARRAY_PUSH(history->devices) = device;
    }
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
