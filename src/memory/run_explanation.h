/* run_explanation.h - all that `explain` finds in one run: for each device, who holds the memory at one
 * moment, what each would save, and for a picture who holds it over time. */
#ifndef TRACEPEAK_MEMORY_RUN_EXPLANATION_H
#define TRACEPEAK_MEMORY_RUN_EXPLANATION_H

#include "base/error.h"
#include "base/finding.h"
#include "memory/explain.h"
#include "memory/holdings.h"
#include "memory/layers.h"
#include "memory/summary.h"

struct run_explanation_request {
    struct moment at;
    enum grouping by;
    struct frame_skips skips;
    bool list_blocks;
    bool list_pieces;     /* of the layout, which the trace must then have */
    enum axis_kind axis;  /* of the layers, which are roles unless a grouping is chosen */
    size_t layer_columns; /* the resolution of the layers; 0 if there is no picture to draw */
    size_t threads;       /* that may sweep at once; it bears only on speed */
};

/* Empty when zeroed. The lists are in the order of the summary's devices. */
struct run_explanation {
    enum grouping by; /* the one that was asked for, or the nearest that the trace can serve */
    bool has_operators;
    bool has_backward;
    bool ends_in_mid_step;
    enum weights weights; /* as in struct block_roles */
    /* Under BY_FRAME and BY_STACK: every Python frame of the trace that could be an owner. */
    struct names functions;
    size_t device_count;
    struct explanation *devices;
    struct holdings *holdings;
    struct layers *layers; /* NULL without a picture */
    enum grouping layers_by;
};

/* The WANT_ flags with which the trace must be read. */
unsigned run_explanation_wants(const struct run_explanation_request *request);

/* Fills the empty `result`; call trace_check before using it. Returns false and fills `error` if the moment
 * is a time outside the run or the window, or if the trace cannot be put on the axis. */
bool run_explanation_measure(struct trace *trace, struct window window, const struct summary *summary,
                             const struct run_explanation_request *request, struct run_explanation *result,
                             finding_list *findings, struct error *error);

/* Leaves the result empty. */
void run_explanation_free(struct run_explanation *result);

#endif
