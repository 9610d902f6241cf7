/* explain.h - all that `explain` finds in one run: for each device, who holds the memory at one
 * moment, what each would save, and for a picture who holds it over time. */
#ifndef TRACEPEAK_MEMORY_EXPLAIN_H
#define TRACEPEAK_MEMORY_EXPLAIN_H

#include "base/error.h"
#include "base/finding.h"
#include "blocks/functions.h"
#include "memory/holdings.h"
#include "memory/layers.h"
#include "memory/moment.h"
#include "memory/summary.h"

struct explain_request {
    struct moment at;
    enum grouping by;
    struct frame_skips skips;
    bool tries_remedies; /* only sentences tell of them */
    bool list_blocks;
    bool list_pieces;     /* of the layout, which the trace must then have */
    enum axis_kind axis;  /* of the layers, which are roles unless a grouping is chosen */
    size_t layer_columns; /* the resolution of the layers; 0 if there is no picture to draw */
    size_t threads;       /* that may work at once; it bears only on speed */
};

/* Empty when zeroed. The lists are in the order of the summary's devices. */
struct run_explanation {
    enum grouping by; /* the one that was asked for, or the nearest that the trace can serve */
    bool has_operators;
    bool has_backward;
    bool is_cut_in_backward;
    enum weights weights; /* as in struct run_roles */
    struct functions functions;

    size_t device_count;
    struct explanation *devices;
    struct holdings *holdings;
    struct layers *layers; /* NULL without a picture */
    enum grouping layers_by;
};

/* The WANT_ flags with which the trace must be read. */
unsigned explain_wants(const struct explain_request *request);

/* Fills the empty `result`; call trace_check before using it. Returns false and fills `error` if the moment
 * is a time outside the run or the window, if the trace cannot be put on the axis, or if its log fails. */
bool explain_run(struct trace *trace, struct window window, const struct summary *summary,
                 const struct explain_request *request, struct run_explanation *result,
                 finding_list *findings, struct error *error);

/* The same in two parts, for a caller that has a further use for the log. The first checks the request and
 * makes the log, which the caller frees in either case. */
bool explain_make_log(struct trace *trace, struct window window, const struct summary *summary,
                      const struct explain_request *request, struct block_log *log, struct error *error);
bool explain_replay(struct block_log *log, struct window window, const struct summary *summary,
                    const struct explain_request *request, struct run_explanation *result,
                    finding_list *findings, struct error *error);

/* One device of a run. All is borrowed. */
struct explained_side {
    const struct run_explanation *run;
    const struct explanation *device;
};

/* Fills the empty `changes` with a row for each owner of either side: its `bytes` now, and its
 * `reference_bytes` before, ranked by the size of the change. Blocks are not counted. Returns the grouping of
 * the rows: that of both runs, or else the finest that both can serve. */
enum grouping owner_changes_find(struct explained_side now, struct explained_side before,
                                 struct owners *changes);

/* The same for their roles. */
void owner_changes_find_roles(struct explained_side now, struct explained_side before,
                              struct owners *changes);

/* Leaves the result empty. */
void run_explanation_free(struct run_explanation *result);

#endif
