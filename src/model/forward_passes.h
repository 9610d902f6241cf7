/* forward_passes.h - when a model ran forward: each call of it, and each recomputation in a backward pass.
 *
 * PyTorch marks no such pass, so the best sign that the trace has is taken:
 *
 *     a call            an outermost module, or a function or an annotation named `forward`
 *     without those     from the first operator that applies weights to the last, until a backward pass, a
 *                       step, the data loader, the optimizer or a new look-up of tokens begins
 *     a recomputation   within a node, such a call, or operators that autograd records
 *
 * It is shown the host spans in order. Memory follows the number of passes. Empty when zeroed. */
#ifndef TRACEPEAK_MODEL_FORWARD_PASSES_H
#define TRACEPEAK_MODEL_FORWARD_PASSES_H

#include "model/open_nodes.h"
#include "model/trace.h"
#include "model/wants.h"

/* A span of this name stands for a pass in a trace that has neither frames nor operators as spans: a snapshot
 * or a small export. It reads as a module's call, and so is no phase. It is stored, and must not change. */
#define FORWARD_PASS_NAME "nn.Module: (forward pass)"

/* The same for a pass under no_grad, in a run that has others. */
#define FORWARD_PASS_WITHOUT_GRAPH_NAME "nn.Module: (forward pass, no graph)"

enum { FORWARD_PASS_WANTS = WANT_LOOP | WANT_OPERATORS | WANT_FRAMES | WANT_SEQUENCES };

struct forward_pass {
    int64_t from;
    int64_t to;     /* excluded */
    uint32_t name;  /* of its first span */
    bool has_graph; /* autograd is seen to record it */
};

/* Callers may read `list`. */
struct forward_passes {
    /* In order, and none overlap. The last one may yet grow. */
    ARRAY(struct forward_pass) list;

    uint8_t *signs;      /* by the number of the name */
    open_nodes *threads; /* by the number of the thread */
    uint32_t thread_count;
    int64_t optimizer_until;
    bool names_calls;
    bool has_any_graph;
    bool can_grow;
    bool has_applied_weights; /* in the last pass */
};

/* The trace must have been read with FORWARD_PASS_WANTS for all passes to be found. */
void forward_passes_open(struct forward_passes *passes, const struct trace *trace);

void forward_passes_add(struct forward_passes *passes, const struct trace *trace, const struct record *span);

/* Opens them, and adds all of the trace's spans. */
void forward_passes_find(struct forward_passes *passes, struct trace *trace);

/* Fills one zeroed item of `by_process` for each of the trace's processes, and at least one, with the passes
 * of that process alone. They take no further spans. */
void forward_passes_find_by_process(struct forward_passes *by_process, struct trace *trace);

/* Brings a copy, which starts zeroed and takes no spans itself, up to date. */
void forward_passes_copy(struct forward_passes *copy, const struct forward_passes *passes);

/* Whether a span of that name only marks a pass. */
bool forward_passes_is_mark(const char *name);

/* Whether the pass is known to have run under no_grad. */
static inline bool forward_passes_lacks_graph(const struct forward_passes *passes,
                                              const struct forward_pass *pass)
{
    return passes->has_any_graph && !pass->has_graph;
}

/* How many have begun by that time. */
size_t forward_passes_begun(const struct forward_passes *passes, int64_t time);

/* Leaves them empty. */
void forward_passes_free(struct forward_passes *passes);

#endif
