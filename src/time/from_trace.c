#include "time/from_trace.h"

#include "base/unknown.h"
#include "model/time_range.h"
#include "time/gpu_time.h"
#include "time/phase_shares.h"
#include "time/section_times.h"
#include "time/self_time.h"
#include "time/shape_times.h"
#include "time/span_names.h"

/* The parts that share the one sweep. They point at one another, so it must not be moved once it is open. */
struct sweep {
    struct span_names names;
    struct section_times sections;
    struct phase_shares shares;
    struct self_time self;
    struct shape_times shapes;
    struct gpu_time gpu;
};

static void open_sweep(struct sweep *sweep, struct timing *timing, struct trace *trace, struct window window,
                       const struct timing_request *request)
{
    struct time_range range = time_range_in_window(trace->work, window);
    enum gpu_naming naming = request->kernels ? GPU_BY_KERNEL : GPU_BY_OPERATOR;

    span_names_open(&sweep->names, trace, timing);
    section_times_open(&sweep->sections, timing, trace, range);
    phase_shares_open(&sweep->shares, trace, &sweep->sections);
    self_time_open(&sweep->self, trace, timing, &sweep->sections);
    shape_times_open(&sweep->shapes, trace, timing, range);
    gpu_time_open(&sweep->gpu, trace, timing, &sweep->sections, &sweep->names, naming);
}

static void close_sweep(struct sweep *sweep)
{
    gpu_time_close(&sweep->gpu);
    shape_times_close(&sweep->shapes);
    self_time_close(&sweep->self);
    phase_shares_close(&sweep->shares);
    /* Only now have the others added all their time to the sections. */
    section_times_close(&sweep->sections);
    span_names_close(&sweep->names);
}

/* A launch only says whose the GPU's work is. Its own time stays with the operator around it. */
static void take_launch(struct sweep *sweep, const struct record *launch)
{
    if (launch->span.correlation == UNKNOWN)
        return;
    const struct span_name *name = span_names_of(&sweep->names, launch);
    if (name->launches_nothing)
        return;

    gpu_time_expect_launch(&sweep->gpu, launch);
    uint32_t operator_name = self_time_operator_at(&sweep->self, launch->thread, launch->time);
    struct placement placement = phase_shares_place_instant(&sweep->shares, launch->thread, launch->time);
    gpu_time_take_launch(&sweep->gpu, launch, operator_name, placement);
}

static void take_span(struct sweep *sweep, const struct trace *trace, const struct record *span)
{
    /* Python frames are not ranked, nor are spans of no known category beside PyTorch's operators. */
    bool is_operator = trace_is_operator(trace, span);
    if (!is_operator && !(span->flags & (RECORD_STEP | RECORD_PHASE)))
        return;

    const struct span_name *name = span_names_of(&sweep->names, span);
    if (span->flags & RECORD_BACKWARD)
        phase_shares_start_backward(&sweep->shares, span);
    struct placement placement = phase_shares_take_span(&sweep->shares, span);
    section_times_add_host_span(&sweep->sections, placement, span);

    struct host_call call = {
        .span = span,
        .name = name->number,
        .placement = placement,
        .is_operator = is_operator,
    };
    /* An operator that hands on to itself, as aten::sum does, has been called once. */
    bool is_nested = self_time_take_call(&sweep->self, &call);
    if (is_operator && span->span.shapes != NAME_NONE && !is_nested)
        shape_times_take_call(&sweep->shapes, span, name->number);
}

void timing_from_trace(struct timing *timing, struct trace *trace, struct window window,
                       const struct timing_request *request)
{
    struct sweep sweep;
    open_sweep(&sweep, timing, trace, window, request);

    /* Spans outside the window are swept too: they launch work inside it, and make later calls warm. */
    struct cursor *host = trace_open_host_spans(trace);
    const struct record *span;
    while ((span = cursor_next(host))) {
        gpu_time_advance(&sweep.gpu, span->time);
        if (span->kind == RECORD_LAUNCH)
            take_launch(&sweep, span);
        else
            take_span(&sweep, trace, span);
    }
    cursor_close(host);

    close_sweep(&sweep);
}
