#include "memory/leaks.h"

#include "base/order.h"
#include "base/text_match.h"
#include "base/units.h"
#include "memory/slack.h"
#include "model/wants.h"

#include <inttypes.h>
#include <stdlib.h>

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
static void look_between_steps(const struct step_history *history, const struct step_levels *levels,
                               const bool *counts, struct device_history *device)
{
    struct growth own = device->growth;
    struct growth joined = growth_from_end_to_end(history, levels, NULL, counts);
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
static void look_between_spans(const struct step_history *history, const struct step_levels *levels,
                               struct device_history *device)
{
    size_t count = history->steps.count;
    bool grows_outside = false;
    for (size_t i = 0; i + 1 < count; i++)
        if (levels[i + 1].start > levels[i].end)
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

    if (between.steps == 0 || steps_growth_rate(&between) <= MAXIMUM(steps_growth_rate(&device->growth), 0))
        return;
    if (between.verdict == GROWTH_TOO_FEW)
        between.verdict = GROWTH_UNEVEN;
    device->growth = between;
    device->counts_between = true;
}

/* A run while it is measured. All is borrowed. */
struct leak_search {
    struct trace *trace;
    struct window window;
    const struct summary *summary;
    const struct leaks_request *request;
    const record_list *spans;
    struct step_history *history;
};

/* Returns the device's levels without their slack, which the caller frees. Their peaks stay as they are. */
static struct step_levels *requested_levels(const struct step_history *history,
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

/* Sets the growth of the device at that place in the summary, from the first `step_count` of `levels`. */
static void judge_device(const struct leak_search *search, size_t place, const struct step_levels *levels,
                         size_t step_count)
{
    const struct step_history *history = search->history;
    const struct device_summary *summary = &search->summary->devices.items[place];
    struct device_history *device = &history->devices.items[place];
    bool *counts = alloc_zeroed(history->steps.count, sizeof *counts);
    for (size_t i = 0; i < step_count; i++)
        counts[i] = counts_for_growth(history, i, summary);
    device->between_cycles = growth_between_cycles(history, levels, summary);
    device->growth = steps_growth(levels, counts, step_count);
    device->counts_between = false;
    if (device->growth.verdict != GROWTH_TOO_FEW && search->request->pattern)
        look_between_spans(history, levels, device);
    else if (device->growth.verdict != GROWTH_TOO_FEW)
        look_between_steps(history, levels, counts, device);
    free(counts);
}

static void measure_devices(const struct leak_search *search)
{
    struct step_history *history = search->history;
    size_t step_count = history->steps.count;
    bool *has_events = alloc_zeroed(step_count, sizeof *has_events);
    history->all_levels = steps_measure(search->trace, search->summary, search->spans, has_events);
    find_stubs(history, has_events);
    free(has_events);

    for (size_t i = 0; i < search->summary->devices.count; i++) {
        *ARRAY_PUSH(history->devices) =
            (struct device_history){.levels = history->all_levels + i * step_count};
        struct step_levels *levels = requested_levels(history, &history->devices.items[i]);
        judge_device(search, i, levels, step_count);
        free(levels);
    }
}

/* Judges the device again, without what builds up. Returns how many of the steps that verdict is about. */
static size_t set_build_up_aside(const struct leak_search *search, struct block_log *log, size_t place,
                                 const struct build_up_sites *sites)
{
    struct device_history *device = &search->history->devices.items[place];
    struct step_levels *levels = requested_levels(search->history, device);
    device->build_up = build_up_measure(log, search->summary->devices.items[place].number, sites, levels);
    device->leaves_out_build_up = true;

    size_t step_count = search->history->steps.count;
    judge_device(search, place, levels, step_count);
    /* A site that builds up may also leak. That shows only in the steps whose blocks have had their turn. */
    if (device->growth.verdict != GROWTH_GROWING) {
        struct device_history of_all_steps = *device;
        judge_device(search, place, levels, sites->first_open_step);
        if (device->growth.verdict == GROWTH_GROWING)
            step_count = sites->first_open_step;
        else
            *device = of_all_steps;
    }
    free(levels);
    return step_count;
}

/* Owners */

struct chosen_blocks {
    uint32_t device;
    const struct build_up_sites *sites;
};

static int64_t keep_unless_built_up(const struct block *block, uint32_t device, void *context)
{
    const struct chosen_blocks *chosen = context;
    if (device != chosen->device || build_up_has(chosen->sites, block))
        return 0;
    return block->size - slack_of_block(block->size, block->requested);
}

static int64_t keep_if_idle(const struct block *block, uint32_t device, void *context)
{
    const struct chosen_blocks *chosen = context;
    return device == chosen->device && build_up_has_idle(chosen->sites, block) ? block->size : 0;
}

/* The request's edit gets the chosen blocks as its context. The caller frees the result. */
static struct explanation *explain_device(const struct leak_search *search, struct block_log *log,
                                          size_t place, const struct build_up_sites *sites,
                                          struct moment_request request)
{
    struct summary alone = {.devices = {.items = &search->summary->devices.items[place], .count = 1}};
    struct chosen_blocks chosen = {.device = alone.devices.items[0].number, .sites = sites};
    request.by = search->history->by;
    request.context = &chosen;
    struct explanation *explanation = alloc_zeroed(1, sizeof *explanation);
    moment_explain(log, search->window, &alone, &request, explanation);
    return explanation;
}

static void find_waiting(const struct leak_search *search, struct block_log *log, size_t place,
                         const struct build_up_sites *sites)
{
    struct device_history *device = &search->history->devices.items[place];
    record_list earlier = {.items = log->steps->items, .count = device->build_up.step};
    struct moment_request request = {
        .at = {.kind = AT_TIME, .time = search->history->steps.items[device->build_up.step].start - 1},
        .allocated_in = &earlier,
        .edit = keep_if_idle,
    };
    device->waiting = explain_device(search, log, place, sites, request);
}

static void find_survivors(const struct leak_search *search, struct block_log *log, size_t place,
                           const struct build_up_sites *sites)
{
    /* What the last step allocated has had no chance to be freed. Without steps, the whole run counts. */
    struct record whole_run = {.time = search->window.from, .span.end = LATEST_TIME};
    record_list earlier = {.items = &whole_run, .count = 1};
    if (log->steps->count > 0)
        earlier = (record_list){.items = log->steps->items, .count = log->steps->count - 1};
    if (log->steps->count > 1 && ARRAY_LAST(search->history->steps).is_stub)
        earlier.count--;

    struct moment_request request = {
        .at = {.kind = AT_END}, .allocated_in = &earlier, .edit = keep_unless_built_up};
    search->history->devices.items[place].survivors = explain_device(search, log, place, sites, request);
}

static void find_growers(const struct leak_search *search, struct block_log *log, size_t place,
                         const struct build_up_sites *sites, size_t step_count)
{
    const struct step_history *history = search->history;
    struct device_history *device = &history->devices.items[place];
    /* Across a gap no block is known, so nor is whose memory grew. */
    bool *counts = alloc_zeroed(history->steps.count, sizeof *counts);
    size_t last = 0;
    for (size_t i = 1; i < step_count; i++) {
        counts[i] = !history->steps.items[i].after_gap && !history->steps.items[i].is_stub;
        if (counts[i])
            last = i;
    }
    if (last > 0)
        counts[last] = !device->growth.ends_in_clean_up;
    struct growers_request request = {
        .device = search->summary->devices.items[place].number,
        .by = history->by,
        .counts = counts,
        .levels = device->levels,
        .left_out = sites,
    };
    growers_measure(log, request, &device->growers);
    free(counts);
}

static bool needs_blocks(const struct step_history *history, const struct device_history *device)
{
    return device->growth.verdict != GROWTH_STEADY ||
           build_up_is_possible(device->levels, history->steps.count, &device->growth);
}

static void examine_blocks(const struct leak_search *search, struct block_log *log, size_t place)
{
    const struct device_history *device = &search->history->devices.items[place];
    size_t step_count = search->history->steps.count;
    struct build_up_sites sites = {0};
    if (device->growth.verdict != GROWTH_TOO_FEW &&
        build_up_find(log, search->summary->devices.items[place].number, &sites))
        step_count = set_build_up_aside(search, log, place, &sites);
    if (device->build_up.added > 0)
        find_waiting(search, log, place, &sites);
    if (device->growth.verdict != GROWTH_STEADY) {
        find_survivors(search, log, place, &sites);
        find_growers(search, log, place, &sites, step_count);
    }
    build_up_sites_free(&sites);
}

/* Makes the log of blocks, if any device needs it. */
static bool find_owners(const struct leak_search *search, finding_list *findings, struct error *error)
{
    struct trace *trace = search->trace;
    struct step_history *history = search->history;
    bool needs_log = false;
    ARRAY_EACH (device, history->devices)
        if (needs_blocks(history, device))
            needs_log = true;
    if (!needs_log || search->summary->of_reserved || trace->has.counters)
        return true;

    finding_list about_owners = {0};
    history->by = grouping_settle(trace, search->request->by, search->request->skips, &about_owners);
    struct log_options options = {
        .detail = history->by == BY_STACK ? LOG_WHOLE_STACKS : LOG_SITES,
        .skips = search->request->skips,
        .steps = search->spans,
        .threads = search->request->threads,
    };
    struct block_log log;
    bool has_owners = false;
    if (summary_log_blocks(search->summary, trace, options, &log, error)) {
        if (history->by == BY_ROLE)
            roles_describe(&log.roles, trace, &about_owners);
        summary_warn_of_guesses(search->summary, trace, &about_owners);
        for (size_t i = 0; i < history->devices.count; i++) {
            const struct device_history *device = &history->devices.items[i];
            if (needs_blocks(history, device))
                examine_blocks(search, &log, i);
            if (device->survivors || device->waiting)
                has_owners = true;
        }
    }
    if (has_owners)
        ARRAY_EACH (finding, about_owners)
            findings_add_copy(findings, NULL, finding);
    findings_free(&about_owners);
    bool is_whole = block_log_check(&log, error);
    block_log_free(&log);
    return is_whole;
}

/* Warnings */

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

static void warn_of_uneven_growth(const struct trace *trace, const struct summary *summary,
                                  const struct step_history *history, finding_list *findings)
{
    for (size_t i = 0; i < history->devices.count; i++) {
        const struct growth *growth = &history->devices.items[i].growth;
        if (growth->verdict != GROWTH_UNEVEN)
            continue;
        findings_add(
            findings, SEVERITY_WARNING, "%s grew by %s, but in only %" PRId64 " of %" PRId64 " steps",
            summary->devices.items[i].name, units_bytes(growth->net).text, growth->rising, growth->steps);
        const struct step_levels *levels = history->devices.items[i].levels;
        bool hides_slack = device_is_accelerator(summary->devices.items[i].key) && !trace->is_snapshot &&
                           !summary->of_reserved;
        if (hides_slack && levels[history->steps.count - 1].blocks <= levels[0].blocks)
            findings_advise(findings, "it has no more blocks than before, so record a snapshot, which tells "
                                      "a leak from the allocator's slack");
        else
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
    struct leak_search search = {.trace = trace,
                                 .window = window,
                                 .summary = summary,
                                 .request = request,
                                 .spans = &spans,
                                 .history = history};
    measure_devices(&search);
    bool is_measured = find_owners(&search, findings, error);
    warn_of_few_steps(trace, history, findings);
    warn_of_uneven_growth(trace, summary, history, findings);
    warn_of_unseen_growth(summary, history, findings);
    free(spans.items);
    return is_measured;
}

void step_history_free(struct step_history *history)
{
    ARRAY_EACH (device, history->devices) {
        if (device->survivors)
            explanation_free(device->survivors);
        if (device->waiting)
            explanation_free(device->waiting);
        free(device->survivors);
        free(device->waiting);
        growers_free(&device->growers);
    }
    free(history->all_levels);
    free(history->devices.items);
    free(history->steps.items);
    names_free(&history->names);
    *history = (struct step_history){0};
}
