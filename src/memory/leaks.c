#include "memory/leaks.h"

#include "base/order.h"
#include "base/text_match.h"
#include "base/units.h"
#include "memory/growth.h"
#include "memory/periods.h"
#include "memory/slack.h"
#include "model/limits.h"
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

/* A run while it is measured. All is borrowed. */
struct leak_search {
    struct trace *trace;
    struct window window;
    const struct summary *summary;
    const struct leaks_request *request;
    const record_list *spans;
    struct step_history *history;
};

static void judge_devices(const struct leak_search *search)
{
    for (size_t i = 0; i < search->history->devices.count; i++) {
        struct device_history *device = &search->history->devices.items[i];
        struct step_levels *levels = step_history_requested_levels(search->history, device);
        growth_judge(search->history, &search->summary->devices.items[i], levels, device);
        free(levels);
    }
}

/* Judges the device again, without what builds up. */
static void set_build_up_aside(const struct leak_search *search, struct block_log *log, size_t place,
                               const struct build_up_sites *sites)
{
    struct device_history *device = &search->history->devices.items[place];
    const struct device_summary *summary = &search->summary->devices.items[place];
    struct step_levels *levels = step_history_requested_levels(search->history, device);
    device->build_up = build_up_measure(log, summary->number, sites, levels);
    device->leaves_out_build_up = true;
    device->promoted = sites->promoted;
    growth_judge(search->history, summary, levels, device);
    free(levels);
}

static void measure_tails(const struct leak_search *search)
{
    struct trace *trace = search->trace;
    if (!trace->has.implied_steps || search->history->by_span || search->spans->count == 0)
        return;
    int64_t start = ARRAY_LAST(*search->spans).span.end;
    if (start > MINIMUM(search->window.to, trace->memory.end))
        return;
    struct tail *tails = tail_measure(trace, search->summary, search->spans, search->window.to);
    for (size_t i = 0; i < search->history->devices.count; i++)
        search->history->devices.items[i].tail = tails[i];
    free(tails);
}

/* Owners */

struct chosen_blocks {
    uint32_t device;
    const struct build_up_sites *sites;
};

static int64_t keep_unless_built_up(const struct block *block, uint32_t device, void *context)
{
    const struct chosen_blocks *chosen = context;
    if (device != chosen->device || build_up_has_bounded(chosen->sites, block))
        return 0;
    return slack_requested_size(block);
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
    record_list earlier = {0};
    if (log->steps->count == 0)
        *ARRAY_PUSH(earlier) = (struct record){.time = search->window.from, .span.end = LATEST_TIME};
    for (size_t i = 0; i + 1 < log->steps->count; i++)
        *ARRAY_PUSH(earlier) = log->steps->items[i];
    if (log->steps->count > 1 && ARRAY_LAST(search->history->steps).is_stub)
        earlier.count--;

    struct device_history *device = &search->history->devices.items[place];
    device->survivors_lack_first_step = search->request->leaves_out_first_step && earlier.count > 1;
    /* No block is born in a step that starts so late. */
    if (device->survivors_lack_first_step)
        earlier.items[0].time = LATEST_TIME;
    struct moment_request request = {
        .at = {.kind = AT_END}, .allocated_in = &earlier, .edit = keep_unless_built_up};
    device->survivors = explain_device(search, log, place, sites, request);
    free(earlier.items);
}

static void find_tail_owners(const struct leak_search *search, struct block_log *log, size_t place)
{
    /* No block is born in a span that starts so late, so only the one after the steps has any. */
    record_list spans = {0};
    for (size_t i = 0; i < log->steps->count; i++)
        *ARRAY_PUSH(spans) = (struct record){.time = LATEST_TIME};
    *ARRAY_PUSH(spans) = (struct record){.time = ARRAY_LAST(*log->steps).span.end};

    struct device_history *device = &search->history->devices.items[place];
    struct moment_request request = {
        .at = {.kind = AT_TIME, .time = device->tail.time - trace_origin(search->trace)},
        .allocated_in = &spans};
    device->tail_owners = explain_device(search, log, place, NULL, request);
    free(spans.items);
}

static void find_growers(const struct leak_search *search, struct block_log *log, size_t place,
                         const struct build_up_sites *sites)
{
    const struct step_history *history = search->history;
    struct device_history *device = &history->devices.items[place];
    /* Across a gap no block is known, so nor is whose memory grew. */
    bool *counts = alloc_zeroed(history->steps.count, sizeof *counts);
    size_t last = 0;
    for (size_t i = 1; i < history->steps.count; i++) {
        counts[i] = !history->steps.items[i].after_gap && !history->steps.items[i].is_stub;
        if (counts[i])
            last = i;
    }
    if (last > 0)
        counts[last] = !device->growth.ends_in_clean_up;
    periods_keep_whole(history, device->period, counts);
    struct growers_request request = {
        .device = search->summary->devices.items[place].number,
        .by = history->by,
        .counts = counts,
        .period = device->period,
        .levels = device->levels,
        .left_out = sites,
    };
    growers_measure(log, request, &device->growers);
    free(counts);
}

static bool needs_blocks(const struct step_history *history, const struct device_history *device)
{
    return device->growth.verdict != GROWTH_STEADY || device->tail.rate > 0 ||
           build_up_is_possible(device->levels, history->steps.count, &device->growth);
}

static void examine_blocks(const struct leak_search *search, struct block_log *log, size_t place)
{
    const struct device_history *device = &search->history->devices.items[place];
    struct build_up_sites sites = {0};
    if (device->growth.verdict != GROWTH_TOO_FEW &&
        build_up_find(log, search->summary->devices.items[place].number, &sites))
        set_build_up_aside(search, log, place, &sites);
    if (device->build_up.added > 0)
        find_waiting(search, log, place, &sites);
    if (device->growth.verdict != GROWTH_STEADY) {
        find_survivors(search, log, place, &sites);
        find_growers(search, log, place, &sites);
    }
    if (device->tail.rate > 0)
        find_tail_owners(search, log, place);
    build_up_sites_free(&sites);
}

/* Makes the log of blocks, if any device needs it. */
static bool find_owners(const struct leak_search *search, finding_list *findings, struct error *error)
{
    struct trace *trace = search->trace;
    struct step_history *history = search->history;
    size_t unsteady = 0;
    ARRAY_EACH (device, history->devices)
        if (needs_blocks(history, device))
            unsteady++;
    if (unsteady == 0 || search->summary->of_reserved || trace->has.counters)
        return true;
    if (unsteady > run_limits.unsteady_devices) {
        error_set(error, "more than %zu of its devices may be growing, which is the limit for finding owners",
                  run_limits.unsteady_devices);
        error_advise(error, "choose fewer with --device");
        return false;
    }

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
            if (device->survivors || device->waiting || device->tail_owners)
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
        if (trace->recorded_steps >= FEWEST_STEPS_TO_JUDGE)
            findings_advise(findings, "look at three or more");
        else if (trace->recorded_steps > 0)
            findings_advise(findings, "record three or more, with `record --steps 5`");
        else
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
        int64_t period = (int64_t)history->devices.items[i].period;
        findings_add(findings, SEVERITY_WARNING, "%s grew by %s, but in only %" PRId64 " of %" PRId64 " %s",
                     summary->devices.items[i].name, units_bytes(growth->net).text, growth->rising / period,
                     growth->steps / period, period > 1 ? "periods" : "steps");
        const struct step_levels *levels = history->devices.items[i].levels;
        bool hides_slack = device_is_accelerator(summary->devices.items[i].key) && !trace->is_snapshot &&
                           !summary->of_reserved;
        if (hides_slack && levels[history->steps.count - 1].blocks <= levels[0].blocks)
            findings_advise(findings, "it has no more blocks than before, so record a snapshot, which tells "
                                      "a leak from the allocator's slack");
        else if (growth->steps / period >= FEWEST_STEPS_OF_A_LONG_RUN)
            findings_advise(findings, "find those steps with --top 0, and see what the program did in them");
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
    step_history_measure(trace, summary, &spans, request->pattern != NULL, history);
    struct leak_search search = {.trace = trace,
                                 .window = window,
                                 .summary = summary,
                                 .request = request,
                                 .spans = &spans,
                                 .history = history};
    judge_devices(&search);
    measure_tails(&search);
    bool is_measured = find_owners(&search, findings, error);
    warn_of_few_steps(trace, history, findings);
    warn_of_uneven_growth(trace, summary, history, findings);
    warn_of_unseen_growth(summary, history, findings);
    free(spans.items);
    return is_measured;
}
