/* run_explanation.h - all that `explain` finds in one run: for each device, who holds the memory at one
 * moment, and for a picture also over time. */
#ifndef TRACEPEAK_ANALYSIS_MEMORY_OWNERS_RUN_EXPLANATION_H
#define TRACEPEAK_ANALYSIS_MEMORY_OWNERS_RUN_EXPLANATION_H

#include "analysis/memory/owners/explain.h"
#include "analysis/memory/owners/layers.h"
#include "analysis/memory/summary.h"
#include "base/error.h"
#include "base/finding.h"

struct run_explanation_request {
    struct moment at;
    enum grouping by;
    bool list_blocks;
    size_t layer_columns; /* the resolution of the layers; 0 if there is no picture to draw */
};

/* Empty when zeroed. Both lists are in the order of the summary's devices. */
struct run_explanation {
    enum grouping by; /* the one that was asked for, or the nearest that the trace can serve */
    size_t device_count;
    struct explanation *devices;
    struct layers *layers; /* NULL without a picture */
};

/* The WANT_ flags with which the trace must be read. */
unsigned run_explanation_wants(const struct run_explanation_request *request);

/* Fills the empty `result`; call trace_check before using it. Returns false and fills `error` if the moment
 * is a time outside the run or the window. */
bool run_explanation_measure(struct trace *trace, struct window window, const struct summary *summary,
                             const struct run_explanation_request *request, struct run_explanation *result,
                             finding_list *findings, struct error *error);

/* Leaves the result empty. */
void run_explanation_free(struct run_explanation *result);

#endif
