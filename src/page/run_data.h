/* run_data.h - all that a page knows of one run, as JSON of a bounded size. script/data.d.ts describes it. */
#ifndef TRACEPEAK_PAGE_RUN_DATA_H
#define TRACEPEAK_PAGE_RUN_DATA_H

#include "base/buffer.h"
#include "base/finding.h"
#include "blocks/sites.h"
#include "memory/summary.h"
#include "model/trace.h"
#include "model/window.h"

/* The most bytes for each run of a page that has that many. */
size_t run_data_budget(size_t run_count);

/* Fills the empty `out`; call trace_check before using it. The trace must have been read with atlas_wants. */
void run_data_make(struct trace *trace, struct window window, const struct summary *summary,
                   struct frame_skips skips, size_t budget, struct buffer *out, finding_list *findings);

#endif
