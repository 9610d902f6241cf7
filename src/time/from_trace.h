/* from_trace.h - fills a timing from a trace, in one sweep over the host's spans with the GPU's work
 * alongside. Memory follows the number of distinct names and shapes, and the depth of nesting, not the length
 * of the trace. */
#ifndef TRACEPEAK_TIME_FROM_TRACE_H
#define TRACEPEAK_TIME_FROM_TRACE_H

#include "model/trace.h"
#include "model/window.h"
#include "time/timing.h"

/* This name stands for the operator of work whose launch is not found. */
#define GPU_TIME_NO_LAUNCH "(launched before the trace)"

/* Fills `timing`, fresh from timing_open, with the part of the trace's work that lies in `window`. The trace
 * must have some work. Call timing_rank next, and trace_check before the result is used. */
void timing_from_trace(struct timing *timing, struct trace *trace, struct window window,
                       const struct timing_request *request);

#endif
