/* phase_outline.h - the phases of a run, one after another: what its main thread works for at each time.
 * That is its innermost annotation, or outside all of them a backward pass or other operators. Each such pass
 * is one stretch, from its first operator to its last. An optimizer's closure counts as outside them.
 * One sweep over the host spans; memory follows the depth of the annotations and the optimizers' steps. */
#ifndef TRACEPEAK_MODEL_PHASE_OUTLINE_H
#define TRACEPEAK_MODEL_PHASE_OUTLINE_H

#include "base/buffer.h"
#include "model/trace.h"

#include <stdint.h>

/* One unbroken period of a phase, in nanoseconds on the trace's clock. The name is borrowed from the
 * trace. */
struct phase_interval {
    struct slice name;
    int64_t from;
    int64_t to; /* excluded */
};

typedef void phase_visitor(void *context, const struct phase_interval *stretch);

/* Calls `visit` for each stretch, in order; none overlap. The trace must have been read with its steps,
 * phases and operators. */
void phase_outline_sweep(struct trace *trace, phase_visitor *visit, void *context);

#endif
