/* reading.h - one run while it is open. A reading lives on one thread, any one, and prints nothing.
 * Each function that can fail returns false and fills `error`, which does not name the run. */
#ifndef TRACEPEAK_CLI_READING_H
#define TRACEPEAK_CLI_READING_H

#include "analysis/results/run_result.h"
#include "analysis/time/timing.h"
#include "analysis/window.h"
#include "base/error.h"
#include "cli/session.h"
#include "input/source.h"
#include "model/trace.h"
#include "read/formats.h"

struct reading {
    /* The runner sets these. */
    const struct session *session;
    struct run_result *result; /* where all goes that is to outlive the reading */
    size_t threads;
    _Atomic uint64_t *bytes_read;

    /* These start zeroed, and are filled by the functions below. */
    struct source *source;
    struct read_options options;
    struct trace trace;
    struct window window;
};

/* Each opens the source. The second lets it be read twice, also if it is a pipe. */
bool reading_open(struct reading *reading, struct error *error);
bool reading_open_rewindable(struct reading *reading, struct error *error);

/* Reads what `wants` names and what the window needs, and resolves the window. Under --strict, it refuses a
 * damaged trace. The source must be open. */
bool reading_load(struct reading *reading, unsigned wants, struct error *error);

/* The same, but it refuses a trace without memory events, and gives the result its summary. */
bool reading_load_memory(struct reading *reading, unsigned wants, struct error *error);

/* Reads the open source as a log, into the result's timing, which must be fresh from timing_open. */
bool reading_load_log(struct reading *reading, const struct timing_request *request, struct error *error);

/* Frees the trace and closes the source, if there are any. */
void reading_close(struct reading *reading);

#endif
