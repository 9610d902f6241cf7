#include "analysis/memory/explain/run_explanation.h"

#include "analysis/pytorch.h"
#include "base/alloc.h"
#include "base/order.h"
#include "base/units.h"
#include "model/wants.h"

#include <stdlib.h>

unsigned run_explanation_wants(const struct run_explanation_request *request)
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

static void list_functions(const struct trace *trace, struct names *functions)
{
    for (uint32_t i = 0; i < names_count(&trace->names); i++) {
        const char *name = names_text(&trace->names, i);
        if (!pytorch_is_internal_frame(name) && pytorch_line_of_frame(name) != UNKNOWN)
            names_add(functions, slice_of(name));
    }
}

static void measure_layers(struct trace *trace, struct window window, const struct summary *summary,
                           const struct run_explanation_request *request, struct naming naming,
                           struct run_explanation *result)
{
    if (request->by == BY_DEFAULT)
        naming.by = BY_ROLE;
    result->layers_by = naming.by;
    result->layers = alloc_zeroed(result->device_count, sizeof *result->layers);
    for (size_t i = 0; i < result->device_count; i++) {
        struct layer_request layers = {
            .device = summary->devices.items[i].number,
            .naming = naming,
            .explanation = &result->devices[i],
            .holdings = &result->holdings[i],
            .axis = ruler_settle(trace, request->axis),
            .columns = request->layer_columns,
        };
        layers_measure(trace, window, &layers, &result->layers[i]);
    }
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
        findings_advise(findings, "--skip '%.*s/*' names its caller", length, folder.data);
        return;
    }
}

bool run_explanation_measure(struct trace *trace, struct window window, const struct summary *summary,
                             const struct run_explanation_request *request, struct run_explanation *result,
                             finding_list *findings, struct error *error)
{
    if (!trace_require_blocks(trace, "owners and roles come from", error))
        return false;
    if (!check_moment(trace, window, request->at, error))
        return false;
    if (request->layer_columns > 0 && !ruler_check(trace, request->axis, error))
        return false;
    if (request->list_pieces && !trace->has.layout) {
        error_set(error, "a profiler's trace does not say where segments lie, which --segments draws");
        error_advise(error, "give a snapshot from torch.cuda.memory._dump_snapshot");
        return false;
    }
    if (request->list_blocks && !trace->has.shapes && !trace->has.stacks) {
        findings_add(findings, SEVERITY_NOTE, "it has no input shapes");
        findings_advise(findings, "record with record_shapes=True to see them");
    }

    struct block_roles roles;
    roles_measure(trace, summary, &roles);
    roles_describe(&roles, findings);
    result->by = grouping_settle(trace, request->by, request->skips, findings);
    result->has_operators = trace->has.operators;
    result->has_backward = roles.has_backward;
    result->ends_in_mid_step = roles.ends_in_mid_step;
    result->early_cpu_bytes = roles.early_cpu_bytes;
    if (result->by == BY_FRAME || result->by == BY_STACK)
        list_functions(trace, &result->functions);

    struct naming naming = {.by = result->by, .skips = request->skips, .roles = &roles};
    struct explain_request question = {
        .at = request->at,
        .naming = naming,
        .list_blocks = request->list_blocks,
        .list_pieces = request->list_pieces,
    };
    result->device_count = summary->devices.count;
    result->devices = alloc_zeroed(result->device_count, sizeof *result->devices);
    result->holdings = alloc_zeroed(result->device_count, sizeof *result->holdings);
    explain_devices(trace, window, summary, &question, result->devices, findings);
    if (result->by == BY_FRAME && result->device_count > 0)
        suggest_skip(trace, &result->devices[summary_leader(summary) - summary->devices.items], findings);
    /* Only a picture by owner needs those that hold nothing at the moment, and stacks can be very many. */
    bool draws_owners = request->layer_columns > 0 && request->by != BY_DEFAULT;
    holdings_measure(trace, window, summary, &naming, draws_owners ? NULL : result->devices,
                     result->holdings);
    if (request->layer_columns > 0)
        measure_layers(trace, window, summary, request, naming, result);
    roles_free(&roles);
    return true;
}

void run_explanation_free(struct run_explanation *result)
{
    for (size_t i = 0; i < result->device_count; i++) {
        explain_free(&result->devices[i]);
        holdings_free(&result->holdings[i]);
        if (result->layers)
            layers_free(&result->layers[i]);
    }
    names_free(&result->functions);
    free(result->devices);
    free(result->holdings);
    free(result->layers);
    *result = (struct run_explanation){0};
}
