/* reading.h - one run while it is open. A reading lives on one thread, any one, and prints nothing.
 * It loads one of the run's processes at a time, each for a result of its own.
 * Each function that can fail returns false and fills `error`, which does not name the run. */
#ifndef TRACEPEAK_CLI_READING_H
#define TRACEPEAK_CLI_READING_H

#include "base/error.h"
#include "cli/session.h"
#include "jobs/run_result.h"
#include "jobs/worker_reader.h"
#include "model/trace.h"
#include "model/window.h"
#include "time/timing.h"

struct reading {
    const struct session *session;
    struct run_result *result;   /* where all goes that is to outlive the trace */
    struct worker_reader reader; /* a command may change its options before the first load */
    bool keeps_only_last;        /* likewise: of several recordings, the others are passed over */

    /* Filled by each load. */
    struct trace trace;
    struct window window;
};

/* Opens nothing yet. `bytes_read` gains each byte of the run's files. */
struct reading reading_open(const struct session *session, struct run_result *result, size_t threads,
                            _Atomic uint64_t *bytes_read);

/* Sets `is_log` to whether the run is a log, and no trace. It is for before a load. */
bool reading_sniff(struct reading *reading, bool *is_log, struct error *error);

/* Reads what `wants` names and what the window needs, and resolves the window. Under --strict, it refuses a
 * damaged trace. */
bool reading_load(struct reading *reading, unsigned wants, struct error *error);

/* The same, but it refuses a trace without memory events, and gives the result its summary. */
bool reading_load_memory(struct reading *reading, unsigned wants, struct error *error);

/* Reads a run that reading_sniff took for a log into the result's timing, which must be fresh from
 * timing_open. */
bool reading_load_log(struct reading *reading, const struct timing_request *request, struct error *error);

/* Frees the trace. Returns whether a load has left a further process of the run for the next. */
bool reading_unload(struct reading *reading);

void reading_close(struct reading *reading);

#endif
