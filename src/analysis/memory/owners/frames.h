/* frames.h - what was running when a block was allocated or freed: its frames.
 * Here a frame is any call or annotation, and a Python call is one kind. frames_at is the only source of
 * them, so nothing that names owners knows that they come from spans. One sweep over the host spans; memory
 * follows the number of spans that are open at once. */
#ifndef TRACEPEAK_ANALYSIS_MEMORY_OWNERS_FRAMES_H
#define TRACEPEAK_ANALYSIS_MEMORY_OWNERS_FRAMES_H

#include "analysis/memory/owners/lifetimes.h"
#include "base/alloc.h"
#include "model/trace.h"

#include <stdbool.h>
#include <stdint.h>

enum stack_frame_kind {
    STACK_FRAME_OPERATOR, /* aten::mm */
    STACK_FRAME_PYTHON,   /* train.py(41): step, or nn.Module: Linear_3 */
    STACK_FRAME_LAUNCH,   /* cudaMalloc */
    STACK_FRAME_OTHER,    /* a step, an annotation, or a span of no known category */
};

/* The texts are borrowed from the trace. */
struct stack_frame {
    const char *name;
    const char *shapes; /* of an operator's inputs; NULL if the trace does not give them */
    enum stack_frame_kind kind;
    bool is_phase; /* an annotation, or an operator that serves as one, such as Optimizer.step#SGD.step */
    int64_t end;   /* for frames.c alone: when it returns */
};

/* Outermost first. */
typedef ARRAY(struct stack_frame) frame_stack;

/* All that is known of who caused an event. */
struct frames {
    const frame_stack *own;         /* on the event's thread */
    const frame_stack *main_thread; /* at the same time, on the thread that runs the steps; may be `own` */
};

struct frame_finder;

/* The trace must have been read with WANT_BLOCKS, and must outlive the finder. Only the kinds of span that
 * were read become frames. If the trace's store fails, frames go missing and trace_check says why. */
struct frame_finder *frames_open(struct trace *trace);

/* The frames that had started by that time and had not ended. They are borrowed until the next call.
 * Times must not fall from one call to the next. */
struct frames frames_at(struct frame_finder *finder, struct occasion occasion);

/* Frees the finder. */
void frames_close(struct frame_finder *finder);

#endif
