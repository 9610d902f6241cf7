/* join.h - joins the cycles of one worker into one trace, on the clock of the first.
 * Each cycle is copied and can then be freed, so memory does not follow their number. */
#ifndef TRACEPEAK_MODEL_JOIN_H
#define TRACEPEAK_MODEL_JOIN_H

#include "base/error.h"
#include "model/builder.h"
#include "model/trace.h"

#include <stdbool.h>
#include <stdint.h>

struct join {
    struct trace *trace;
    struct builder *builder;
    int64_t last_end;  /* of the latest cycle's memory events and steps */
    int64_t last_step; /* the number of its last step; UNKNOWN if it has none */
};

/* Starts to fill the empty `trace`, which must not move until join_close. */
struct join join_open(struct trace *trace);

/* Whether the cycle may come from the process that made those so far: nothing that both state differs. */
bool join_fits(struct join *join, const struct trace *cycle);

/* Appends a cycle that was read with WANT_STEPS. The trace may take over the cycle's extras. Warnings about
 * the cycle start with `path`. Returns false and fills `error` if a store has failed or a limit is passed. */
bool join_add(struct join *join, struct trace *cycle, int64_t number, const char *path, struct error *error);

/* Records that a cycle could not be read, which leaves the trace incomplete and is an error to the user. */
void join_leave_out(struct join *join, const char *path, const struct error *cause);

/* Completes the trace. Returns false and fills `error` as builder_finish does. */
bool join_finish(struct join *join, struct error *error);

/* Frees what the join holds. The trace stays, finished or not, and its owner calls trace_free. */
void join_close(struct join *join);

#endif
