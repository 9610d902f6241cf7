#include "analysis/window.h"

#include "base/text.h"
#include "base/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

bool window_is_requested(const struct window_request *request)
{
    return request->from != UNKNOWN || request->to != UNKNOWN || request->step != UNKNOWN || request->within;
}

unsigned window_wants(const struct window_request *request)
{
    return (window_is_requested(request) ? WANT_STEPS : 0) | (request->within ? WANT_HOST : 0);
}

void window_find_spans(struct trace *trace, struct window window, const char *pattern, size_t most,
                       record_list *spans)
{
    if (!pattern) {
        ARRAY_EACH (step, trace->steps)
            if (step->time >= window.from && step->time <= window.to && spans->count < most)
                *ARRAY_PUSH(*spans) = *step;
        return;
    }
    bool *matches = alloc_zeroed(names_count(&trace->names), sizeof *matches);
    for (uint32_t i = 0; i < names_count(&trace->names); i++)
        matches[i] = text_matches(pattern, names_text(&trace->names, i));
    /* A pattern such as *ward is meant for the annotations, not for every Python method called forward. */
    for (int frames = 0; frames <= trace->has.frames && !spans->count; frames++) {
        struct cursor *cursor = trace_open_host_spans(trace);
        for (const struct record *span;
             spans->count < most && (span = cursor_next(cursor)) && span->time <= window.to;)
            if (matches[span->span.name] && span->time >= window.from && span->kind != RECORD_IGNORED &&
                (span->kind == RECORD_FRAME) == frames)
                *ARRAY_PUSH(*spans) = *span;
        cursor_close(cursor);
    }
    free(matches);
}

static bool narrow_to_span(struct trace *trace, const char *pattern, struct window *window)
{
    record_list found = {0};
    window_find_spans(trace, *window, pattern, 1, &found);
    ARRAY_EACH (span, found) {
        window->from = span->time;
        window->to = MINIMUM(window->to, span->span.end - 1);
    }
    free(found.items);
    return found.count;
}

static bool narrow_to_step(struct trace *trace, int64_t step, struct window *window, struct error *error)
{
    char name[48];
    snprintf(name, sizeof name, "ProfilerStep#%" PRId64, step);
    if (narrow_to_span(trace, name, window))
        return true;
    if (!trace->steps.count)
        return error_set_joined(error,
                                "it has no steps for --step; record with schedule= and call prof.step()");
    return error_set_joined(error, "it has no %s; its steps run from %s to %s", name,
                            trace_span_name(trace, trace->steps.items),
                            trace_span_name(trace, &ARRAY_LAST(trace->steps)));
}

bool window_resolve(struct trace *trace, const struct window_request *request, struct window *window,
                    struct error *error)
{
    *window = (struct window){-LATEST_TIME, LATEST_TIME};
    if (request->step != UNKNOWN && !narrow_to_step(trace, request->step, window, error))
        return false;
    if (request->within && !narrow_to_span(trace, request->within, window))
        return error_set_joined(error, "no host span matches --within '%s'; `tracepeak time` lists the names",
                                request->within);
    if (request->from == UNKNOWN && request->to == UNKNOWN)
        return true;
    int64_t origin = trace_origin(trace);
    if (request->from != UNKNOWN)
        window->from = MAXIMUM(window->from, origin + request->from);
    if (request->to != UNKNOWN)
        window->to = MINIMUM(window->to, origin + request->to);
    struct extent all = trace->memory;
    extent_merge(&all, trace->work);
    if (window->from > window->to || window->from > all.end || window->to < all.start)
        return error_set_joined(error,
                                "nothing lies in that window: the run ends at %s; change --from or --to",
                                units_time(all.end - origin).text);
    return true;
}

static bool token_selects(struct slice token, const char *name)
{
    if (token.length == 3 && strncasecmp(token.data, "gpu", 3) == 0)
        return strcmp(name, "cpu") != 0;
    return strncasecmp(token.data, name, token.length) == 0 &&
           (!name[token.length] || name[token.length] == ':');
}

static struct slice next_token(const char **list)
{
    struct slice token = {*list, strcspn(*list, ",")};
    *list = token.data[token.length] ? token.data + token.length + 1 : NULL;
    return text_trim(token);
}

bool window_selects_device(const char *list, const struct device *device)
{
    bool selected = !list;
    while (list && !selected)
        selected = token_selects(next_token(&list), device->name);
    return selected;
}

bool window_selects_gpus(const char *list)
{
    bool selected = !list;
    while (list && !selected)
        selected = !token_selects(next_token(&list), "cpu");
    return selected;
}

static bool is_device_name(struct slice token)
{
    enum { FIRST_UNNAMED_TYPE = 21 };
    const char *colon = memchr(token.data, ':', token.length), *end = token.data + token.length;
    int64_t id = 0;
    if (colon && !decimal_integer(slice_between(colon + 1, end), &id))
        return false;
    for (int32_t type = 0; type < FIRST_UNNAMED_TYPE; type++) {
        char name[32];
        trace_name_device((struct device_key){type, (int32_t)id}, name, sizeof name);
        if (token_selects(token, name))
            return true;
    }
    return slice_starts(token, "type") &&
           decimal_integer(slice_between(token.data + 4, colon ? colon : end), &id);
}

bool window_check_devices(const char *list, struct error *error)
{
    while (list) {
        struct slice token = next_token(&list);
        if (!is_device_name(token))
            return error_set_joined(
                error, "--device: '%.*s' is no device; use names such as cpu, gpu, cuda, cuda:1 or hip:0",
                (int)token.length, token.data);
    }
    return true;
}
