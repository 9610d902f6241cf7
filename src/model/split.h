/* split.h - makes a trace of each process in a merged one. One sweep sorts its records by their process,
 * which takes their room in a store again. Each part then costs only its own records.
 *
 * Launches and GPU work are left out, since the numbers that tie them together are unique only within a
 * process. */
#ifndef TRACEPEAK_MODEL_SPLIT_H
#define TRACEPEAK_MODEL_SPLIT_H

#include "base/error.h"
#include "model/trace.h"

struct split;

/* It borrows the trace until split_close. */
struct split *split_open(struct trace *whole);

/* Fills the empty `part` with one of the trace's `processes`, in the same cycles and with the same damage.
 * Returns false and fills `error` if a store has failed. The caller calls trace_free in either case. */
bool split_take(struct split *split, uint32_t process, struct trace *part, struct error *error);

/* `split` may be NULL. */
void split_close(struct split *split);

#endif
