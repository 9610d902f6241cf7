/* gate_run.h - what a gate measures of one run while its trace is open, on any thread. */
#ifndef TRACEPEAK_GATE_GATE_RUN_H
#define TRACEPEAK_GATE_GATE_RUN_H

#include "gate/gate.h"

/* The WANT_ flags with which each trace must be read. */
unsigned gate_run_wants(const struct gate *gate);

/* Fills the profile of a run that has its summary, and under a limit looks for what else it lacks. Returns
 * false and fills `error` if it has no reserved memory for --reserved, or too many phases or blocks. `log` is
 * as for run_result_look_at_blocks. */
bool gate_run_measure(const struct gate *gate, struct trace *trace, const struct block_log *log,
                      struct window window, struct run_result *run, struct error *error);

#endif
