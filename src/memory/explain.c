#include "memory/explain.h"

#include "base/alloc.h"
#include "base/order.h"
#include "base/text.h"
#include "base/threads.h"
#include "base/units.h"
#include "blocks/match.h"
#include "memory/remedies.h"
#include "model/wants.h"

#include <stdlib.h>

unsigned explain_wants(const struct explain_request *request)
{
    /* The stack that set the peak needs the frames, whatever the grouping. */
    unsigned wants = WANT_MEMORY | WANT_LAYOUT | grouping_wants(BY_STACK);
    if (request->list_blocks)
        wants |= WANT_SHAPES;
    return wants;
}

static bool check_moment(const struct trace *trace, struct window window, struct moment at,
                         struct error *error)
{
    if (at.kind != AT_TIME)
        return true;
    if (!trace_require_clock(trace, "--at with a time", error))
        return false;
    int64_t time = trace_origin(trace) + at.time;
    int64_t end_of_run = MAXIMUM(trace->memory.end, trace->work.end);
    if (time >= window.from && time <= window.to && time <= end_of_run)
        return true;
    error_set(error, "--at lies outside the run or its window");
    error_advise(error, "the last memory event is at %s",
                 units_time(trace->memory.end - trace_origin(trace)).text);
    return false;
}

/* A line deep in a library says less than the user's line that called it. */
static void suggest_skip(const struct trace *trace, const struct explanation *device, finding_list *findings)
{
    ARRAY_EACH (owner, device->owners.rows) {
        if (owner->name[0] == '(')
            continue;
        struct slice folder = {.data = owner->name, .length = strcspn(owner->name, "/")};
        if (names_find(&trace->stacks.packages, folder) == NAME_NONE)
            return;
        int length = (int)folder.length;
        findings_add(findings, SEVERITY_NOTE, "the top owner lies in the installed package %.*s", length,
                     folder.data);
        char *pattern = alloc_printf("%.*s/*", length, folder.data);
        struct buffer word = {0};
        text_shell_word(&word, pattern);
        findings_advise(findings, "--skip %s names its caller", buffer_text(&word));
        buffer_free(&word);
        free(pattern);
        return;
    }
}

bool explain_make_log(struct trace *trace, struct window window, const struct summary *summary,
                      const struct explain_request *request, struct block_log *log, struct error *error)
{
    *log = (struct block_log){0};
    if (!trace_require_blocks(trace, "owners and roles come from", error))
        return false;
    if (!check_moment(trace, window, request->at, error))
        return false;
    if (request->layer_columns > 0 && !x_axis_check(trace, request->axis, error))
        return false;
    if (request->list_pieces && !trace->has.layout) {
        error_set(error, "a profiler's trace does not say where segments lie, which --segments draws");
        error_advise(error, "give a snapshot from torch.cuda.memory._dump_snapshot");
        return false;
    }
    struct log_options options = {.detail = request->by == BY_STACK ? LOG_WHOLE_STACKS : LOG_SITES,
                                  .skips = request->skips,
                                  .threads = request->threads};
    if (request->tries_remedies && request->at.kind == AT_PEAK)
        options.calls = remedies_choose_step(trace, window, summary);
    return summary_log_blocks(summary, trace, options, log, error);
}

static bool draws_owners(const struct explain_request *request)
{
    return request->layer_columns > 0 && request->by != BY_DEFAULT;
}

/* What the two replays of the whole window share. */
struct timelines {
    struct block_log *log;
    struct window window;
    const struct summary *summary;
    const struct explain_request *request;
    struct run_explanation *result;
};

/* Replay 0 finds the holdings, and replay 1 the picture's layers. */
static void replay_timeline(void *context, size_t place)
{
    const struct timelines *work = context;
    struct run_explanation *result = work->result;
    if (place == 0) {
        /* Only a picture by owner needs the owners that hold nothing at the moment, and stacks can be very
         * many.
         */
        const struct explanation *only_in = draws_owners(work->request) ? NULL : result->devices;
        holdings_measure(work->log, work->window, work->summary, result->by, only_in, result->holdings);
        return;
    }
    if (work->request->layer_columns == 0)
        return;
    result->layers = alloc_zeroed(result->device_count, sizeof *result->layers);
    for (size_t i = 0; i < result->device_count; i++) {
        struct layer_request layers = {
            .device = work->summary->devices.items[i].number,
            .by = result->layers_by,
            .explanation = &result->devices[i],
            .holdings = &result->holdings[i],
            .axis = x_axis_settle(work->log->trace, work->request->axis),
            .columns = work->request->layer_columns,
        };
        layers_measure(work->log, work->window, &layers, &result->layers[i]);
    }
}

bool explain_replay(struct block_log *log, struct window window, const struct summary *summary,
                    const struct explain_request *request, struct run_explanation *result,
                    finding_list *findings, struct error *error)
{
    struct trace *trace = log->trace;
    if (request->list_blocks && !trace->has.shapes && !trace->is_snapshot) {
        findings_add(findings, SEVERITY_NOTE, "it has no input shapes");
        findings_advise(findings, "%s with record_shapes=True to see them",
                        trace->producer == PRODUCER_RECORD ? "use torch.profiler" : "record");
    }
    roles_describe(&log->roles, trace, findings);
    result->by = grouping_settle(trace, request->by, request->skips, findings);
    summary_warn_of_guesses(summary, trace, findings);
    result->has_operators = trace->has.operators;
    result->has_backward = log->roles.has_backward;
    result->is_cut_in_backward = log->roles.is_cut_in_backward;
    result->weights = log->roles.weights;
    functions_list(&log->sites, result->by, &result->functions);

    result->device_count = summary->devices.count;
    result->devices = alloc_zeroed(result->device_count, sizeof *result->devices);
    result->holdings = alloc_zeroed(result->device_count, sizeof *result->holdings);
    struct moment_request at_moment = {
        .at = request->at,
        .by = result->by,
        .list_blocks = request->list_blocks,
        .list_pieces = request->list_pieces,
    };
    moment_explain(log, window, summary, &at_moment, result->devices);
    if (!block_log_check(log, error))
        return false;
    /* A part of a step says nothing of another. */
    if (!window_cuts_memory(trace, window))
        for (size_t i = 0; i < result->device_count; i++)
            result->devices[i].next_step_adds = log->roles.next_step_adds[summary->devices.items[i].number];
    if (result->by == BY_FRAME && result->device_count > 0)
        suggest_skip(trace, &result->devices[summary_leader(summary) - summary->devices.items], findings);

    result->layers_by = draws_owners(request) ? result->by : BY_ROLE;
    /* Layers of owners are chosen by their holdings, so those must come first. Layers of roles need not wait,
     * but two replays at once hold the live blocks twice. */
    enum { MOST_BLOCKS_TO_HOLD_TWICE = 100000 };
    bool is_side_by_side =
        request->layer_columns > 0 && !draws_owners(request) && log->most_live <= MOST_BLOCKS_TO_HOLD_TWICE;
    struct timelines timelines = {
        .log = log, .window = window, .summary = summary, .request = request, .result = result};
    threads_for_each(2, is_side_by_side ? MAXIMUM(request->threads, 1) : 1, replay_timeline, &timelines);

    for (size_t i = 0; i < result->device_count && request->tries_remedies; i++) {
        const struct device_summary *device = &summary->devices.items[i];
        if (request->at.kind == AT_PEAK)
            result->devices[i].checkpoint = remedies_try_checkpointing(
                log, window, remedies_choose_step(trace, window, summary), device, &result->holdings[i]);
        else if (request->at.kind == AT_FAILURE)
            result->devices[i].expanding = remedies_try_expanding(log, window, device, &result->devices[i]);
    }
    return block_log_check(log, error);
}

bool explain_run(struct trace *trace, struct window window, const struct summary *summary,
                 const struct explain_request *request, struct run_explanation *result,
                 finding_list *findings, struct error *error)
{
    struct block_log log;
    bool is_measured = explain_make_log(trace, window, summary, request, &log, error) &&
                       explain_replay(&log, window, summary, request, result, findings, error);
    block_log_free(&log);
    return is_measured;
}

/* Changes between two runs */

/* Fills `changes` with both lists' bytes under their common names, and frees the match. */
static void subtract(struct match *match, const struct owners *now, const struct owners *before,
                     struct owners *changes)
{
    ARRAY_EACH (row, now->rows)
        owners_row(changes, match_common_name(match, SIDE_NOW, row->name))->bytes += row->bytes;
    ARRAY_EACH (row, before->rows)
        owners_row(changes, match_common_name(match, SIDE_BEFORE, row->name))->reference_bytes += row->bytes;
    owners_rank_changes(changes);
    match_free(match);
}

static const struct functions no_functions;

enum grouping owner_changes_find(struct explained_side now, struct explained_side before,
                                 struct owners *changes)
{
    if (now.run->by == before.run->by) {
        subtract(match_new(&now.run->functions, &before.run->functions), &now.device->owners,
                 &before.device->owners, changes);
        return now.run->by;
    }
    struct match *match = match_new(&no_functions, &no_functions);
    if (now.run->has_operators && before.run->has_operators) {
        subtract(match, &now.device->operators, &before.device->operators, changes);
        return BY_OP;
    }
    subtract(match, &now.device->phases, &before.device->phases, changes);
    return BY_PHASE;
}

void owner_changes_find_roles(struct explained_side now, struct explained_side before, struct owners *changes)
{
    subtract(match_new(&no_functions, &no_functions), &now.device->roles, &before.device->roles, changes);
}

void run_explanation_free(struct run_explanation *result)
{
    for (size_t i = 0; i < result->device_count; i++) {
        explanation_free(&result->devices[i]);
        holdings_free(&result->holdings[i]);
        if (result->layers)
            layers_free(&result->layers[i]);
    }
    functions_free(&result->functions);
    free(result->devices);
    free(result->holdings);
    free(result->layers);
    *result = (struct run_explanation){0};
}
