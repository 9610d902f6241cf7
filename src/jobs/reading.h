/* reading.h - one run while it is open, and the policy on what is refused: damage under --strict, a missing
 * cycle, a trace without memory events, and an option that does not fit the kind of file.
 * A reading lives on one thread, which may be any, and prints nothing. It loads one of the run's processes at
 * a time, each for a result of its own. A function that fails returns false and fills `error`, which does not
 * name the run. */
#ifndef TRACEPEAK_JOBS_READING_H
#define TRACEPEAK_JOBS_READING_H

#include "base/error.h"
#include "jobs/run_result.h"
#include "jobs/worker_reader.h"
#include "model/trace.h"
#include "model/window.h"
#include "time/timing.h"

/* What the user has asked of every run. The texts are borrowed. */
struct reading_options {
    struct window_request window;
    const char *devices; /* --device; NULL for all */
    struct counter_choice counters;
    bool cycle_chosen; /* --cycle was given */
    bool strict;
    scan_function *scan; /* NULL sends every event through yajl */
};

struct reading {
    struct reading_options options;
    struct run_result *result;   /* gets all that is to outlive the trace */
    struct worker_reader reader; /* a command may change its options before the first load */
    bool keeps_only_last;        /* of several recordings; a command may set it likewise */

    /* Each load fills these. */
    struct trace trace;
    struct window window;
};

/* The reading opens no file yet. `bytes_read`, which may be NULL, gains each byte of the run's files. */
struct reading reading_open(const struct reading_options *options, struct run_result *result, size_t threads,
                            _Atomic uint64_t *bytes_read);

/* Sets `is_log` to whether the run is a log rather than a trace. Call it before a load. */
bool reading_sniff(struct reading *reading, bool *is_log, struct error *error);

/* Reads what `wants` names and what the window needs, and resolves the window. Under --strict, it refuses a
 * damaged trace. */
bool reading_load(struct reading *reading, unsigned wants, struct error *error);

/* Does the same, but refuses a trace without memory events, and gives the result its summary. */
bool reading_load_memory(struct reading *reading, unsigned wants, struct error *error);

/* Reads a run that reading_sniff took for a log into the result's timing, which must be fresh from
 * timing_open. */
bool reading_load_log(struct reading *reading, const struct timing_request *request, struct error *error);

/* Frees the trace. Returns whether a load has left a further process of the run for the next. */
bool reading_unload(struct reading *reading);

void reading_close(struct reading *reading);

#endif
