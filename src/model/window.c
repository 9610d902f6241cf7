#include "model/window.h"

#include "base/alloc.h"
#include "base/names.h"
#include "base/order.h"
#include "base/text_match.h"
#include "base/units.h"
#include "model/extent.h"
#include "model/phase_outline.h"
#include "model/pytorch.h"
#include "model/wants.h"
#include "store/cursor.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The request */

bool window_is_requested(const struct window_request *request)
{
    return request->from != UNKNOWN || request->to != UNKNOWN || request->step != UNKNOWN || request->within;
}

unsigned window_wants(const struct window_request *request)
{
    unsigned wants = 0;
    if (window_is_requested(request))
        wants |= WANT_LOOP;
    if (request->within)
        wants |= WANT_HOST;
    return wants;
}

void window_write_request(struct buffer *out, const struct window_request *request)
{
    const char *separator = "";
    if (request->step != UNKNOWN) {
        buffer_printf(out, "step %" PRId64, request->step);
        separator = ", ";
    }
    if (request->within) {
        buffer_printf(out, "%swithin %s", separator, request->within);
        separator = ", ";
    }
    if (request->from != UNKNOWN) {
        buffer_printf(out, "%sfrom %" PRId64 "ns", separator, request->from);
        separator = ", ";
    }
    if (request->to != UNKNOWN)
        buffer_printf(out, "%sto %" PRId64 "ns", separator, request->to);
}

const char *window_advice_on_steps(const struct trace *trace)
{
    if (trace->is_snapshot)
        return "record a history in which an optimizer of torch.optim takes its steps";
    return "record the steps of an optimizer of torch.optim, or with schedule= and call prof.step()";
}

const char *window_advice_on_names(const struct trace *trace)
{
    if (trace->is_snapshot)
        return "`tracepeak explain` lists its phases";
    return "`tracepeak time` lists the names";
}

/* Finding spans by name */

typedef bool span_test(const struct record *span);

static bool is_frame(const struct record *span)
{
    return span->kind == RECORD_FRAME;
}

static bool is_work_but_no_frame(const struct record *span)
{
    return span->kind != RECORD_FRAME && span->kind != RECORD_IGNORED;
}

/* Appends the wanted host spans that start in the window. `matches` says of each name, by its number, whether
 * it fits. */
static void find_matches(struct trace *trace, struct window window, const bool *matches, span_test *is_wanted,
                         size_t most, record_list *spans)
{
    struct cursor *cursor = trace_open_host_spans(trace);
    const struct record *span;
    while ((span = cursor_next(cursor))) {
        if (spans->count == most || span->time > window.to)
            break;
        if (matches[span->span.name] && span->time >= window.from && is_wanted(span))
            *ARRAY_PUSH(*spans) = *span;
    }
    cursor_close(cursor);
}

/* The search for a phase that is no span of the trace. */
struct implied_search {
    const char *name;
    struct window window;
    size_t most;
    record_list *spans;
};

static void add_implied_phase(void *context, const struct phase_interval *stretch)
{
    struct implied_search *search = context;
    if (!slice_is(stretch->name, search->name) || search->spans->count == search->most)
        return;
    if (stretch->from < search->window.from || stretch->from > search->window.to)
        return;
    *ARRAY_PUSH(*search->spans) = (struct record){
        .kind = RECORD_ANNOTATION,
        .time = stretch->from,
        .span = {.end = stretch->to, .correlation = UNKNOWN, .shapes = NAME_NONE},
    };
}

static void find_by_printed_name(struct trace *trace, struct window window, const char *name, size_t most,
                                 record_list *spans)
{
    if (strcmp(name, PHASE_BACKWARD) == 0 || strcmp(name, PHASE_FORWARD) == 0) {
        struct implied_search search = {.name = name, .window = window, .most = most, .spans = spans};
        phase_outline_sweep(trace, add_implied_phase, &search);
    } else if (pytorch_is_wrapper_phase(name)) {
        bool *matches = alloc_zeroed(names_count(&trace->names), sizeof *matches);
        for (uint32_t i = 0; i < names_count(&trace->names); i++)
            matches[i] = slice_is(pytorch_phase_name(names_text(&trace->names, i)), name);
        find_matches(trace, window, matches, is_work_but_no_frame, most, spans);
        free(matches);
    }
    ARRAY_EACH (span, *spans)
        span->span.name = names_add(&trace->names, slice_of(name));
}

/* `matches` is NULL for all of them. */
static void find_steps(const struct trace *trace, struct window window, const bool *matches, size_t most,
                       record_list *spans)
{
    ARRAY_EACH (step, trace->steps) {
        if (spans->count == most)
            break;
        if (step->time >= window.from && step->time <= window.to && (!matches || matches[step->span.name]))
            *ARRAY_PUSH(*spans) = *step;
    }
}

void window_find_spans(struct trace *trace, struct window window, const char *pattern, size_t most,
                       record_list *spans)
{
    if (!pattern) {
        find_steps(trace, window, NULL, most, spans);
        return;
    }
    bool *matches = alloc_zeroed(names_count(&trace->names), sizeof *matches);
    for (uint32_t i = 0; i < names_count(&trace->names); i++)
        matches[i] = text_matches(pattern, names_text(&trace->names, i));
    /* A pattern such as *ward is meant for the annotations, not for every Python method called forward. */
    find_matches(trace, window, matches, is_work_but_no_frame, most, spans);
    if (spans->count == 0 && trace->has.implied_steps)
        find_steps(trace, window, matches, most, spans);
    if (spans->count == 0)
        find_by_printed_name(trace, window, pattern, most, spans);
    if (spans->count == 0 && trace->has.frames)
        find_matches(trace, window, matches, is_frame, most, spans);
    free(matches);
}

/* From the request to the window */

/* Returns false, and leaves the window as it is, if no span that starts in it matches. */
static bool narrow_to_first_match(struct trace *trace, const char *pattern, struct window *window)
{
    record_list found = {0};
    window_find_spans(trace, *window, pattern, 1, &found);
    if (found.count == 0)
        return false;
    const struct record *span = &found.items[0];
    window->from = span->time;
    /* A window includes its end, and a span does not. */
    window->to = MINIMUM(window->to, span->span.end - 1);
    free(found.items);
    return true;
}

static bool narrow_to_step(struct trace *trace, int64_t step, struct window *window, struct error *error)
{
    char *name = alloc_printf("%s%" PRId64, trace->has.implied_steps ? IMPLIED_STEP : "ProfilerStep#", step);
    bool found = narrow_to_first_match(trace, name, window);
    if (!found && trace->steps.count == 0) {
        error_set(error, "it has no steps for --step");
        error_advise(error, "%s", window_advice_on_steps(trace));
    } else if (!found) {
        const char *first = trace_span_name(trace, &trace->steps.items[0]);
        const char *last = trace_span_name(trace, &ARRAY_LAST(trace->steps));
        error_set(error, "it has no %s", name);
        error_advise(error, "its steps run from %s to %s", first, last);
    }
    free(name);
    return found;
}

static bool narrow_to_times(const struct trace *trace, const struct window_request *request,
                            struct window *window, struct error *error)
{
    int64_t origin = trace_origin(trace);
    struct window chosen = *window;
    if (request->from != UNKNOWN)
        window->from = MAXIMUM(window->from, origin + request->from);
    if (request->to != UNKNOWN)
        window->to = MINIMUM(window->to, origin + request->to);

    bool has_span = request->step != UNKNOWN || request->within;
    if (has_span && chosen.from <= chosen.to && window->from > window->to) {
        const char *option = request->within ? "--within" : "--step";
        error_set(error, "nothing lies in that window: %s selects the %s that end at %s", option,
                  units_time(chosen.to + 1 - chosen.from).text, units_time(chosen.to + 1 - origin).text);
        error_advise(error, "change --from or --to, or leave out %s", option);
        return false;
    }
    struct extent run = trace->memory;
    extent_merge(&run, trace->work);
    if (window->from > window->to || window->from > run.end || window->to < run.start) {
        error_set(error, "nothing lies in that window: the run ends at %s",
                  units_time(run.end - origin).text);
        error_advise(error, "change --from or --to");
        return false;
    }
    return true;
}

bool window_resolve(struct trace *trace, const struct window_request *request, struct window *window,
                    struct error *error)
{
    *window = WINDOW_WHOLE;
    /* The step comes first, so that --within finds its span in that step. */
    if (request->step != UNKNOWN && !narrow_to_step(trace, request->step, window, error))
        return false;
    if (request->within && !narrow_to_first_match(trace, request->within, window)) {
        error_set(error, "no host span matches --within '%s'", request->within);
        error_advise(error, "%s%s", window_advice_on_names(trace), text_advice_on_brackets(request->within));
        return false;
    }
    if (request->from == UNKNOWN && request->to == UNKNOWN)
        return true;
    if (!trace_require_clock(trace, "--from or --to", error))
        return false;
    return narrow_to_times(trace, request, window, error);
}

/* What lies in a window */

struct window window_around_memory(const struct trace *trace, struct window window)
{
    int64_t from = MAXIMUM(window.from, trace->memory.start);
    int64_t to = MINIMUM(window.to, trace->memory.end);
    return (struct window){.from = from, .to = MAXIMUM(from, to)};
}

bool window_cuts_memory(const struct trace *trace, struct window window)
{
    return window.from > trace->memory.start || window.to < trace->memory.end;
}

unsigned window_adjust_lacks(const struct trace *trace, const struct window_request *request,
                             struct window window, unsigned lacks)
{
    if (request->step == UNKNOWN)
        return lacks;
    int64_t count = 0;
    ARRAY_EACH (step, trace->steps)
        if (trace_step_number(trace, step) == request->step)
            count++;
    if (count > 1)
        lacks |= LACK_UNIQUE_STEP;
    bool is_step_whole = true;
    ARRAY_EACH (step, trace->steps)
        if (step->time <= trace->cut_until && step->span.end > window.from)
            is_step_whole = false;
    return is_step_whole ? lacks & ~(unsigned)LACK_START : lacks;
}
