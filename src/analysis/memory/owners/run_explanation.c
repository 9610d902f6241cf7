#include "analysis/memory/owners/run_explanation.h"

#include "base/alloc.h"
#include "base/order.h"
#include "base/units.h"
#include "model/wants.h"

#include <stdlib.h>

unsigned run_explanation_wants(const struct run_explanation_request *request)
{
    /* The stack that set the peak needs the frames, whatever the grouping. */
    unsigned wants = WANT_MEMORY | grouping_wants(BY_STACK);
    if (request->list_blocks)
        wants |= WANT_SHAPES;
    return wants;
}

static bool check_moment(const struct trace *trace, struct window window, struct moment at,
                         struct error *error)
{
    if (at.kind != AT_TIME)
        return true;
    int64_t time = trace_origin(trace) + at.time;
    int64_t end_of_run = MAXIMUM(trace->memory.end, trace->work.end);
    if (time >= window.from && time <= window.to && time <= end_of_run)
        return true;
    error_set(error, "--at lies outside the run or its window");
    error_advise(error, "the last memory event is at %s",
                 units_time(trace->memory.end - trace_origin(trace)).text);
    return false;
}

bool run_explanation_measure(struct trace *trace, struct window window, const struct summary *summary,
                             const struct run_explanation_request *request, struct run_explanation *result,
                             finding_list *findings, struct error *error)
{
    if (!check_moment(trace, window, request->at, error))
        return false;
    if (request->list_blocks && !trace->has.shapes) {
        findings_add(findings, SEVERITY_NOTE, "it has no input shapes");
        findings_advise(findings, "record with record_shapes=True to see them");
    }

    result->by = grouping_settle(trace, request->by, findings);
    result->device_count = summary->devices.count;
    result->devices = alloc_zeroed(result->device_count, sizeof *result->devices);
    struct explain_request question = {
        .at = request->at, .by = result->by, .list_blocks = request->list_blocks};
    explain_devices(trace, window, summary, &question, result->devices, findings);
    if (request->layer_columns == 0)
        return true;

    result->layers = alloc_zeroed(result->device_count, sizeof *result->layers);
    for (size_t i = 0; i < result->device_count; i++)
        layers_measure(trace, window, summary->devices.items[i].number, result->by,
                       &result->devices[i].owners, request->layer_columns, &result->layers[i]);
    return true;
}

void run_explanation_free(struct run_explanation *result)
{
    for (size_t i = 0; i < result->device_count; i++) {
        explain_free(&result->devices[i]);
        if (result->layers)
            layers_free(&result->layers[i]);
    }
    free(result->devices);
    free(result->layers);
    *result = (struct run_explanation){0};
}
