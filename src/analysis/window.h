/* window.h - the part of a run that a command looks at: a stretch of time, spans by name, and devices. */
#ifndef TRACEPEAK_ANALYSIS_WINDOW_H
#define TRACEPEAK_ANALYSIS_WINDOW_H

#include "base/decimal.h"
#include "model/trace.h"

/* Each part is UNKNOWN or NULL when it was not given. The parts narrow one another. */
struct window_request {
    int64_t from, to; /* since time zero */
    int64_t step;
    const char *within;
};

/* On the trace's clock, both ends included. */
struct window {
    int64_t from, to;
};

bool window_is_requested(const struct window_request *request);
/* What must be read for the request to be resolved. */
unsigned window_wants(const struct window_request *request);
bool window_resolve(struct trace *trace, const struct window_request *request, struct window *window,
                    struct error *error);

/* Fills an empty list with the host spans that start in the window and match, or the steps if `pattern`
 * is NULL, up to `most` of them. Python frames match only if nothing else does. */
void window_find_spans(struct trace *trace, struct window window, const char *pattern, size_t most,
                       record_list *spans);

/* `list` is the argument of --device; NULL selects all. */
bool window_selects_device(const char *list, const struct device *device);
/* Whether the list names any accelerator. */
bool window_selects_gpus(const char *list);
bool window_check_devices(const char *list, struct error *error);

#endif
