#include "memory/run_explanation.h"

#include "base/alloc.h"
#include "base/order.h"
#include "base/text.h"
#include "base/threads.h"
#include "base/units.h"
#include "model/pytorch.h"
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
        char *pattern = alloc_printf("%.*s/*", length, folder.data);
        struct buffer word = {0};
        text_shell_word(&word, pattern);
        findings_advise(findings, "--skip %s names its caller", buffer_text(&word));
        buffer_free(&word);
        free(pattern);
        return;
    }
}

/* The sweeps that follow that for the roles. */
struct later_sweeps {
    struct trace *trace;
    struct window window;
    const struct summary *summary;
    const struct run_explanation_request *request;
    struct naming naming;
    struct run_explanation *result;
    finding_list *findings;
};

static void explain_moments(const struct later_sweeps *sweeps)
{
    struct explain_request question = {
        .at = sweeps->request->at,
        .naming = sweeps->naming,
        .list_blocks = sweeps->request->list_blocks,
        .list_pieces = sweeps->request->list_pieces,
    };
    explain_devices(sweeps->trace, sweeps->window, sweeps->summary, &question, sweeps->result->devices,
                    sweeps->findings);
}

static void add_layers(const struct later_sweeps *sweeps)
{
    if (sweeps->request->layer_columns > 0)
        measure_layers(sweeps->trace, sweeps->window, sweeps->summary, sweeps->request, sweeps->naming,
                       sweeps->result);
}

/* `only_in` is as for holdings_measure. */
static void add_holdings(const struct later_sweeps *sweeps, const struct explanation *only_in)
{
    holdings_measure(sweeps->trace, sweeps->window, sweeps->summary, &sweeps->naming, only_in,
                     sweeps->result->holdings);
}

/* Such layers are chosen by what each owner ever holds. */
static bool draws_owners(const struct run_explanation_request *request)
{
    return request->layer_columns > 0 && request->by != BY_DEFAULT;
}

static void sweep_in_turn(const struct later_sweeps *sweeps)
{
    explain_moments(sweeps);
    /* Only a picture by owner needs those that hold nothing at the moment, and stacks can be very many. */
    add_holdings(sweeps, draws_owners(sweeps->request) ? NULL : sweeps->result->devices);
    add_layers(sweeps);
}

static void sweep_one_side(void *context, size_t side)
{
    const struct later_sweeps *sweeps = context;
    if (side == 0) {
        add_holdings(sweeps, NULL);
        return;
    }
    explain_moments(sweeps);
    if (!draws_owners(sweeps->request))
        add_layers(sweeps);
}

/* The holdings take about as long as the rest. Side by side they must follow every owner, and the live blocks
 * are held twice. */
static void sweep_later(struct later_sweeps *sweeps)
{
    enum { SIDES = 2, MOST_BLOCKS_TO_HOLD_TWICE = 200000, MOST_OWNERS_TO_FOLLOW = 50000 };
    bool has_many_owners =
        sweeps->naming.by == BY_STACK || names_count(&sweeps->trace->names) > MOST_OWNERS_TO_FOLLOW;
    bool has_many_blocks = sweeps->naming.roles->most_live_blocks > MOST_BLOCKS_TO_HOLD_TWICE;
    if (sweeps->request->threads < SIDES || has_many_owners || has_many_blocks) {
        sweep_in_turn(sweeps);
        return;
    }
    threads_for_each(SIDES, SIDES, sweep_one_side, sweeps);
    if (draws_owners(sweeps->request))
        add_layers(sweeps);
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
    if (!trace_check(trace, error)) {
        roles_free(&roles);
        return false;
    }
    roles_describe(&roles, findings);
    result->by = grouping_settle(trace, request->by, request->skips, findings);
    result->has_operators = trace->has.operators;
    result->has_backward = roles.has_backward;
    result->ends_in_mid_step = roles.ends_in_mid_step;
    result->weights = roles.weights;
    if (result->by == BY_FRAME || result->by == BY_STACK)
        list_functions(trace, &result->functions);

    result->device_count = summary->devices.count;
    result->devices = alloc_zeroed(result->device_count, sizeof *result->devices);
    result->holdings = alloc_zeroed(result->device_count, sizeof *result->holdings);
    sweep_later(&(struct later_sweeps){
        .trace = trace,
        .window = window,
        .summary = summary,
        .request = request,
        .naming = {.by = result->by, .skips = request->skips, .roles = &roles},
        .result = result,
        .findings = findings,
    });
    if (result->by == BY_FRAME && result->device_count > 0)
        suggest_skip(trace, &result->devices[summary_leader(summary) - summary->devices.items], findings);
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
