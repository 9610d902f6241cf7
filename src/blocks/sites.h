/* sites.h - what was running when a block was allocated or freed: its frames.
 * Here a frame is any call or annotation, and a Python call is one kind. frames_at is the only source of
 * them, whether they come from spans or from a stack that the event carries. One sweep over the host spans;
 * memory follows the number of spans that are open at once. */
#ifndef TRACEPEAK_BLOCKS_SITES_H
#define TRACEPEAK_BLOCKS_SITES_H

#include "base/alloc.h"
#include "blocks/pairing.h"
#include "model/trace.h"

#include <stdbool.h>
#include <stdint.h>

enum stack_frame_kind {
    STACK_FRAME_OPERATOR,  /* aten::mm */
    STACK_FRAME_HELPER,    /* an operator that only fetches memory, such as aten::empty */
    STACK_FRAME_NODE,      /* an operator that is the autograd engine at work */
    STACK_FRAME_USER_CALL, /* train.py(41): step */
    STACK_FRAME_INTERNAL,  /* one within PyTorch or the interpreter */
    STACK_FRAME_SKIPPED,   /* one in generated code, or that the user skips */
    STACK_FRAME_MODULE,    /* nn.Module: Linear_3 */
    STACK_FRAME_LAUNCH,    /* cudaMalloc */
    STACK_FRAME_STEP,      /* ProfilerStep#7 */
    STACK_FRAME_OTHER,     /* an annotation, or a span of no known category */
};

enum phase_claim {
    PHASE_CLAIM_NONE,
    PHASE_CLAIM_WEAK,   /* it is a phase only outside any other; see pytorch_is_wrapper_phase */
    PHASE_CLAIM_STRONG, /* an annotation, or an operator that serves as one, such as Optimizer.step#SGD.step
                         */
};

/* The texts are borrowed from the trace. */
struct stack_frame {
    const char *name;
    const char *shapes; /* of an operator's inputs; NULL if the trace does not give them */
    enum stack_frame_kind kind;
    enum phase_claim phase;

    /* Of a node: the innermost module and user's call around its forward operator. Each may be NULL. */
    const char *forward_module;
    const char *forward_call;

    /* For frames.c alone. */
    int64_t end;       /* when it returns */
    int64_t first_end; /* the earliest of that and the ends of the frames under it */
};

/* Shell patterns, which are borrowed, for Python frames that are to count as PyTorch's own. */
struct frame_skips {
    char *const *patterns;
    size_t count;
};

/* Outermost first. */
typedef ARRAY(struct stack_frame) frame_stack;

/* All that is known of who caused an event. */
struct frames {
    const frame_stack *own;         /* on the event's thread */
    const frame_stack *main_thread; /* at the same time, on the thread that runs the steps; may be `own` */
    bool are_carried;               /* the event has a stack, which follows the annotations in `own` */
    bool are_older;                 /* so has a block from before the history, and it has no annotations */
};

struct frame_finder;

/* The trace must have been read with WANT_BLOCKS, and must outlive the finder. Only the kinds of span that
 * were read become frames, and nodes know their forward operators only with WANT_SEQUENCES. If the trace's
 * store fails, frames go missing and trace_check says why. */
struct frame_finder *frames_open(struct trace *trace, struct frame_skips skips);

/* The frames that had started by that time and had not ended. They are borrowed until the next call.
 * Times must not fall from one call to the next. */
struct frames frames_at(struct frame_finder *finder, struct occasion occasion);

/* Frees the finder. */
void frames_close(struct frame_finder *finder);

#endif
