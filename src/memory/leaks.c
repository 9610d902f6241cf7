#include "memory/leaks.h"

#include "base/order.h"
#include "base/text_match.h"
#include "base/units.h"
#include "blocks/replay.h"
#include "model/wants.h"

#include <inttypes.h>
#include <stdlib.h>

/* Growers */

struct owner_history {
    int64_t held_before;    /* at the end of the last step */
    bool is_touched;        /* since then */
    ARRAY(int64_t) changes; /* in the steps that count, if not 0 */
};

struct owner_histories {
    ARRAY(struct owner_history) owners; /* by the replay's number */
    ARRAY(uint32_t) touched;
};

/* No step's end sees a block that dies in its own step. Those are nearly all, and need no owner. */
static int64_t keep_if_lasting(const struct block *block, uint32_t device, void *context)
{
    const uint32_t *wanted_device = context;
    return device == *wanted_device && block->death != DEATH_IN_ITS_STEP ? block->size : 0;
}

static void touch_owner(struct owner_histories *histories, uint32_t number)
{
    while (histories->owners.count <= number)
        *ARRAY_PUSH(histories->owners) = (struct owner_history){0};
    if (!histories->owners.items[number].is_touched)
        *ARRAY_PUSH(histories->touched) = number;
    histories->owners.items[number].is_touched = true;
}

/* The owner has `step_count` changes, and all that are not listed are 0. This sorts the list. */
static int64_t lower_median(struct owner_history *owner, size_t step_count)
{
    ARRAY_SORT(owner->changes, order_compare_int64);
    size_t falls = 0;
    while (falls < owner->changes.count && owner->changes.items[falls] < 0)
        falls++;
    size_t zeros = step_count - owner->changes.count;
    size_t middle = (step_count - 1) / 2;
    if (middle < falls)
        return owner->changes.items[middle];
    if (middle < falls + zeros)
        return 0;
    return owner->changes.items[middle - zeros];
}

static int compare_growers(const void *a, const void *b)
{
    const struct grower *first = a;
    const struct grower *second = b;
    if (first->net != second->net)
        return ORDER(second->net, first->net);
    return ORDER(first->name, second->name);
}

void growers_measure(struct block_log *log, uint32_t device, enum grouping by, const bool *counts,
                     struct growers *growers)
{
    struct replay replay;
    replay_open(&replay, log, (struct replay_options){.by = by, .edit = keep_if_lasting, .context = &device});
    struct device_totals *totals = &replay.devices[device];
    struct owner_histories histories = {0};
    size_t counted = 0;
    for (size_t step = 0; step < log->steps->count; step++) {
        while (replay_step(&replay, log->steps->items[step].span.end - 1)) {
            ARRAY_EACH (block, replay.died)
                touch_owner(&histories, block->owner);
            if (replay.born)
                touch_owner(&histories, replay.born->owner);
        }
        uint32_t older = replay_add_owner(&replay, device, slice_of(OWNER_OLDER));
        touch_owner(&histories, older);

        ARRAY_EACH (number, histories.touched) {
            struct owner_history *owner = &histories.owners.items[*number];
            int64_t held = *number == older ? totals->older : totals->owners.items[*number];
            if (counts[step] && held != owner->held_before)
                *ARRAY_PUSH(owner->changes) = held - owner->held_before;
            owner->held_before = held;
            owner->is_touched = false;
        }
        histories.touched.count = 0;
        if (counts[step])
            counted++;
    }

    for (uint32_t number = 0; number < histories.owners.count; number++) {
        struct owner_history *owner = &histories.owners.items[number];
        if (owner->changes.count == 0)
            continue;
        struct grower grower = {.name = number, .median = lower_median(owner, counted)};
        ARRAY_EACH (change, owner->changes)
            grower.net += *change;
        *ARRAY_PUSH(growers->rows) = grower;
        free(owner->changes.items);
    }
    ARRAY_SORT(growers->rows, compare_growers);
    growers->names = totals->owner_names;
    totals->owner_names = (struct names){0};

    replay_close(&replay);
    free(histories.owners.items);
    free(histories.touched.items);
}

void growers_free(struct growers *growers)
{
    names_free(&growers->names);
    free(growers->rows.items);
    *growers = (struct growers){0};
}

/* A run's steps */

unsigned leaks_wants(const struct leaks_request *request)
{
    /* The stack that the survivors share needs the frames, whatever the grouping. */
    unsigned wants = WANT_MEMORY | grouping_wants(BY_STACK);
    if (request->pattern)
        wants |= WANT_HOST;
    return wants;
}

/* Where spans overlap, growth would count twice. A span inside another is dropped, and one that starts inside
 * another, as on a second thread, starts where that ends. */
static void part_spans(record_list *spans)
{
    size_t kept = 0;
    ARRAY_EACH (span, *spans) {
        if (kept > 0 && span->time < spans->items[kept - 1].span.end) {
            int64_t earlier_end = spans->items[kept - 1].span.end;
            if (span->span.end <= earlier_end)
                continue;
            span->time = earlier_end;
        }
        spans->items[kept] = *span;
        kept++;
    }
    spans->count = kept;
}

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

static int64_t growth_between_cycles(const struct step_history *history, const struct step_levels *levels,
                                     const struct device_summary *device)
{
    if (!device_is_accelerator(device->key) || !device->absolute)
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

/* What is allocated or freed between two steps counts with the later one. Where memory does not grow by
 * either reckoning, the figures stay those of the steps' own rows. */
static void look_between_steps(const struct step_history *history, const bool *counts,
                               struct device_history *device)
{
    struct growth own = device->growth;
    struct growth joined = growth_from_end_to_end(history, device->levels, NULL, counts);
    bool is_same = joined.net == own.net && joined.median == own.median && joined.rising == own.rising;
    if (is_same || (steps_growth_rate(&own) <= 0 && steps_growth_rate(&joined) <= 0))
        return;
    /* Something that is freed once between two steps does not undo a leak in each. */
    if (own.verdict == GROWTH_GROWING && joined.median > 0)
        joined.verdict = GROWTH_GROWING;
    device->growth = joined;
    device->counts_between = true;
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
static void look_between_spans(const struct step_history *history, struct device_history *device)
{
    size_t count = history->steps.count;
    bool grows_outside = false;
    for (size_t i = 0; i + 1 < count; i++)
        if (device->levels[i + 1].start > device->levels[i].end)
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
    struct growth between = growth_from_end_to_end(history, device->levels, is_chosen, counts);
    free(is_chosen);
    free(counts);

    if (between.steps == 0 || steps_growth_rate(&between) <= MAXIMUM(steps_growth_rate(&device->growth), 0))
        return;
    if (between.verdict == GROWTH_TOO_FEW)
        between.verdict = GROWTH_UNEVEN;
    device->growth = between;
    device->counts_between = true;
}

static void measure_devices(struct trace *trace, const struct summary *summary, const record_list *spans,
                            bool are_steps, struct step_history *history)
{
    bool *has_events = alloc_zeroed(spans->count, sizeof *has_events);
    history->all_levels = steps_measure(trace, summary, spans, has_events);
    find_stubs(history, has_events);
    free(has_events);

    bool *counts = alloc_zeroed(spans->count, sizeof *counts);
    for (size_t i = 0; i < summary->devices.count; i++) {
        for (size_t place = 0; place < spans->count; place++)
            counts[place] = counts_for_growth(history, place, &summary->devices.items[i]);
        struct device_history device = {.levels = history->all_levels + i * spans->count};
        device.between_cycles = growth_between_cycles(history, device.levels, &summary->devices.items[i]);
        device.growth = steps_growth(device.levels, counts, spans->count);
        if (device.growth.verdict != GROWTH_TOO_FEW && are_steps)
            look_between_steps(history, counts, &device);
        else if (device.growth.verdict != GROWTH_TOO_FEW)
            look_between_spans(history, &device);
        *ARRAY_PUSH(history->devices) = device;
    }
    free(counts);
}

static bool is_steady(const struct step_history *history)
{
    ARRAY_EACH (device, history->devices)
        if (device->growth.verdict != GROWTH_STEADY)
            return false;
    return true;
}

static void find_survivors(struct block_log *log, struct window window, const struct summary *summary,
                           struct step_history *history)
{
    /* What the last step allocated has had no chance to be freed. Without steps, the whole run counts. */
    struct record whole_run = {.time = window.from, .span.end = LATEST_TIME};
    record_list earlier = {.items = &whole_run, .count = 1};
    if (log->steps->count > 0)
        earlier = (record_list){.items = log->steps->items, .count = log->steps->count - 1};
    if (log->steps->count > 1 && ARRAY_LAST(history->steps).is_stub)
        earlier.count--;

    struct moment_request request = {.at = {.kind = AT_END}, .by = history->by, .allocated_in = &earlier};
    history->explanations = alloc_zeroed(history->devices.count, sizeof *history->explanations);
    moment_explain(log, window, summary, &request, history->explanations);
    for (size_t i = 0; i < history->devices.count; i++) {
        struct device_history *device = &history->devices.items[i];
        if (device->growth.verdict != GROWTH_STEADY)
            device->survivors = &history->explanations[i];
    }
}

static void find_growers(struct block_log *log, const struct summary *summary, struct step_history *history)
{
    /* Across a gap no block is known, so nor is whose memory grew. */
    bool *counts = alloc_zeroed(history->steps.count, sizeof *counts);
    size_t last = 0;
    for (size_t i = 1; i < history->steps.count; i++) {
        counts[i] = !history->steps.items[i].after_gap && !history->steps.items[i].is_stub;
        if (counts[i])
            last = i;
    }
    for (size_t i = 0; i < history->devices.count; i++) {
        struct device_history *device = &history->devices.items[i];
        if (last > 0)
            counts[last] = !device->growth.ends_in_clean_up;
        if (device->growth.verdict != GROWTH_STEADY)
            growers_measure(log, summary->devices.items[i].number, history->by, counts, &device->growers);
    }
    free(counts);
}

static bool find_owners(struct trace *trace, struct window window, const struct summary *summary,
                        const struct leaks_request *request, const record_list *spans,
                        struct step_history *history, finding_list *findings, struct error *error)
{
    history->by = grouping_settle(trace, request->by, request->skips, findings);
    struct log_options options = {
        .detail = history->by == BY_STACK ? LOG_WHOLE_STACKS : LOG_SITES,
        .skips = request->skips,
        .steps = spans,
        .threads = request->threads,
    };
    struct block_log log;
    if (summary_log_blocks(summary, trace, options, &log, error)) {
        if (history->by == BY_ROLE)
            roles_describe(&log.roles, trace, findings);
        summary_warn_of_guesses(summary, trace, findings);
        find_survivors(&log, window, summary, history);
        find_growers(&log, summary, history);
    }
    bool is_whole = block_log_check(&log, error);
    block_log_free(&log);
    return is_whole;
}

static bool has_too_few(const struct step_history *history)
{
    ARRAY_EACH (device, history->devices)
        if (device->growth.verdict == GROWTH_TOO_FEW)
            return true;
    return false;
}

static void warn_of_few_steps(const struct trace *trace, const struct step_history *history,
                              finding_list *findings)
{
    size_t count = history->steps.count;
    if (trace->is_snapshot && has_too_few(history)) {
        findings_add(findings, SEVERITY_WARNING, "its history has %s, too few to show growth",
                     units_amount((int64_t)count, "step").text);
        findings_advise(findings,
                        "record three or more of an optimizer's steps, or name other spans with --span");
    } else if (count == 0) {
        findings_add(findings, SEVERITY_WARNING, "it has no steps, so growth cannot be judged");
        findings_advise(findings,
                        "record with schedule=torch.profiler.schedule(...) and call prof.step(), or "
                        "name other spans with --span");
    } else if (count < FEWEST_STEPS_TO_JUDGE) {
        findings_add(findings, SEVERITY_WARNING, "%s cannot show growth",
                     units_amount((int64_t)count, "step").text);
        findings_advise(findings, "record three or more, with schedule(active=5) and prof.step()");
    } else if (has_too_few(history)) {
        findings_add(findings, SEVERITY_WARNING, "too few of its %zu steps can show growth", count);
        findings_advise(findings, "a first step is warm-up, on the CPU in each cycle, and an empty last one "
                                  "does not count, so record more in a row, with schedule(active=5)");
    }
}

static void warn_of_uneven_growth(const struct summary *summary, const struct step_history *history,
                                  finding_list *findings)
{
    for (size_t i = 0; i < history->devices.count; i++) {
        const struct growth *growth = &history->devices.items[i].growth;
        if (growth->verdict != GROWTH_UNEVEN)
            continue;
        findings_add(
            findings, SEVERITY_WARNING, "%s grew by %s, but in only %" PRId64 " of %" PRId64 " steps",
            summary->devices.items[i].name, units_bytes(growth->net).text, growth->rising, growth->steps);
        findings_advise(findings, "record more steps to tell a leak from late warm-up");
    }
}

static void warn_of_unseen_growth(const struct summary *summary, const struct step_history *history,
                                  finding_list *findings)
{
    for (size_t i = 0; i < history->devices.count; i++) {
        const struct device_history *device = &history->devices.items[i];
        if (!leaks_grows_unseen(device))
            continue;
        findings_add(findings, SEVERITY_WARNING,
                     "%s grew by %s between its cycles, in %s that the profiler skipped",
                     summary->devices.items[i].name, units_bytes(device->between_cycles).text,
                     units_amount(history->unseen_steps, "step").text);
        findings_advise(findings, "record those too, with schedule(wait=0), to find the owner");
    }
}

bool leaks_grows_unseen(const struct device_history *device)
{
    /* What the recorded steps give back is no growth. */
    int64_t given_back = device->growth.net == UNKNOWN ? 0 : MINIMUM(device->growth.net, 0);
    return device->between_cycles + given_back >= MIB;
}

bool leaks_measure(struct trace *trace, struct window window, const struct summary *summary,
                   const struct leaks_request *request, struct step_history *history, finding_list *findings,
                   struct error *error)
{
    record_list spans = {0};
    window_find_spans(trace, window, request->pattern, SIZE_MAX, &spans);
    if (request->pattern && spans.count == 0) {
        free(spans.items);
        error_set(error, "no host span matches --span '%s'", request->pattern);
        error_advise(error, "%s, and record_function adds your own%s", window_advice_on_names(trace),
                     text_advice_on_brackets(request->pattern));
        return false;
    }

    if (request->pattern)
        part_spans(&spans);
    if (!steps_check_count(summary, spans.count, error)) {
        free(spans.items);
        return false;
    }
    list_steps(trace, &spans, history);
    history->unseen_steps = count_unseen_steps(trace, &spans, history);
    measure_devices(trace, summary, &spans, !request->pattern, history);
    bool needs_owners = !is_steady(history) && !summary->of_reserved && !trace->has.counters;
    bool is_measured =
        !needs_owners || find_owners(trace, window, summary, request, &spans, history, findings, error);
    warn_of_few_steps(trace, history, findings);
    warn_of_uneven_growth(summary, history, findings);
    warn_of_unseen_growth(summary, history, findings);
    free(spans.items);
    return is_measured;
}

void step_history_free(struct step_history *history)
{
    if (history->explanations)
        for (size_t i = 0; i < history->devices.count; i++)
            explanation_free(&history->explanations[i]);
    ARRAY_EACH (device, history->devices)
        growers_free(&device->growers);
    free(history->explanations);
    free(history->all_levels);
    free(history->devices.items);
    free(history->steps.items);
    names_free(&history->names);
    *history = (struct step_history){0};
}
