/* gate_run.h - what a gate measures of one run while its trace is open, on any thread. */
#ifndef TRACEPEAK_GATE_GATE_RUN_H
#define TRACEPEAK_GATE_GATE_RUN_H

#include "gate/gate.h"

/* The WANT_ flags with which each trace must be read. */
unsigned gate_run_wants(const struct gate *gate);

/* Returns false and fills `error` if a limit on those devices would be about GPU memory that the trace does
 * not record. Only the CPU's would then be judged, and it would pass whatever the GPU holds. The trace must
 * have been read with WANT_GPU, and `device_choice` may be NULL. */
bool gate_run_require_gpu_memory(const struct trace *trace, const char *device_choice, struct error *error);

/* Fills the profile of a run that has its summary. Returns false and fills
 * `error` if the trace lacks the memory events that a limit is about. Without a limit that is a warning. */
bool gate_run_measure(const struct gate *gate, struct trace *trace, struct window window,
                      struct run_result *run, struct error *error);

#endif
