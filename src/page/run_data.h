/* run_data.h - all that a page knows of one run, as JSON of a bounded size. script/data.d.ts describes it. */
#ifndef TRACEPEAK_PAGE_RUN_DATA_H
#define TRACEPEAK_PAGE_RUN_DATA_H

#include "blocks/sites.h"
#include "jobs/reading.h"
#include "model/trace.h"
#include "model/window.h"
#include "json/writer.h"

/* The most bytes for each run of a page that has that many. */
size_t run_data_budget(size_t run_count);

/* Fills the empty `page_data` of a run that has its summary; call trace_check before using it. The trace must
 * have been read with samples_wants. Returns false and fills `error` if its log of blocks fails. */
bool run_data_make(struct reading *reading, struct frame_skips skips, size_t budget, struct error *error);

/* Sets `out` to as much of a text from a trace as a page keeps. */
void run_data_shorten(struct buffer *out, const char *text);

/* Writes which of a run's owners are which of its reference's, or null if they are of different kinds. */
void run_data_write_owner_pairs(struct json_writer *json, const struct page_data *run,
                                const struct page_data *reference);

#endif
