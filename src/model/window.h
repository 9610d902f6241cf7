/* window.h - the part of a run's time that a command looks at, and the spans that start in it. Times are
 * nanoseconds. Looking for spans by name costs a sweep over the host spans, or two. */
#ifndef TRACEPEAK_MODEL_WINDOW_H
#define TRACEPEAK_MODEL_WINDOW_H

#include "base/error.h"
#include "base/unknown.h"
#include "model/time_range.h"
#include "model/trace.h"
#include "store/record.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What the user asked for. Each part is UNKNOWN or NULL if not given. The parts narrow one another. */
struct window_request {
    int64_t from;       /* since time zero */
    int64_t to;         /* likewise */
    int64_t step;       /* the N of ProfilerStep#N, or of a snapshot's Step#N */
    const char *within; /* a shell pattern, for the first host span that matches it */
};

/* A window is on the trace's clock, and includes both its ends. */
struct window {
    int64_t from;
    int64_t to;
};

/* The window that holds all of any run. */
#define WINDOW_WHOLE ((struct window){.from = -LATEST_TIME, .to = LATEST_TIME})

/* Whether any part of the request was given. */
bool window_is_requested(const struct window_request *request);

/* The WANT_ flags with which a trace must be read for window_resolve. */
unsigned window_wants(const struct window_request *request);

/* Sets `window` to what the request means in this trace: WINDOW_WHOLE if it asks for nothing.
 * Returns false and fills `error` if the trace has no such step or span, or nothing at those times. */
bool window_resolve(struct trace *trace, const struct window_request *request, struct window *window,
                    struct error *error);

/* What to tell a user whose trace has no steps, and one whose pattern matches no span. */
const char *window_advice_on_steps(const struct trace *trace);
const char *window_advice_on_names(const struct trace *trace);

/* Narrows the window to the time from the trace's first memory event to its last. If the two do not meet, the
 * result is the one instant at which the later starts. */
struct window window_around_memory(const struct trace *trace, struct window window);

/* Fills the empty list `spans`, whose items the caller frees, with the first `most` host spans that start in
 * the window and match the shell pattern, or with the steps if `pattern` is NULL. They are ordered by start.
 * Only if no span matches is the pattern tried on the names that tables give phases, and failing that on
 * Python frames. The trace may gain such a name. */
void window_find_spans(struct trace *trace, struct window window, const char *pattern, size_t most,
                       record_list *spans);

/* Whether some of the trace's memory events lie outside the window. */
bool window_cuts_memory(const struct trace *trace, struct window window);

/* Returns a run's `lacks` as they are within the window that the request has led to. A step that survives
 * whole has not lost its start, and several steps may have its number, as in Lightning's traces. */
unsigned window_adjust_lacks(const struct trace *trace, const struct window_request *request,
                             struct window window, unsigned lacks);

/* Appends the request as saved summaries store it: "step 2, from 5000ns"; nothing for the whole run. */
void window_write_request(struct buffer *out, const struct window_request *request);

/* The part of `extent` in the window. It is empty, never negative, if they do not meet. */
static inline struct time_range time_range_in_window(struct extent extent, struct window window)
{
    int64_t from = MAXIMUM(extent.start, window.from);
    int64_t to = MINIMUM(extent.end, window.to + 1);
    return (struct time_range){.from = from, .to = MAXIMUM(from, to)};
}

#endif
