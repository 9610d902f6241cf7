/* export.h - writes a run's events out again, as CSV or as a Chrome trace. Memory stays flat. */
#ifndef TRACEPEAK_REPORT_EXPORT_EXPORT_H
#define TRACEPEAK_REPORT_EXPORT_EXPORT_H

#include "analysis/memory/summary.h"
#include "base/outfile.h"

struct export_job {
    struct trace *trace;
    struct window window;
    const struct summary *summary; /* its devices are the ones written */
    struct outfile *file;
    bool gzip;
};

/* What must have been read for a trace export, with or without a window. */
unsigned export_wants(bool windowed);

/* A failed write shows in outfile_commit. */
void export_csv(const struct export_job *job);
/* The header, memory events, steps, annotations and counters. */
void export_slim_trace(const struct export_job *job);
/* Every event that overlaps the window, for which it reads `source` again, and the counters. */
bool export_window(const struct export_job *job, struct source *source, const struct read_options *options,
                   struct error *error);

#endif
