/* restarts.h - works out where each device's level starts in each cycle of a trace.
 *
 * An accelerator's totals are absolute, so it starts at whatever its first event there says.
 *
 * The CPU's total counts only what a profiler saw. A block that is freed between two cycles stays in it for
 * good, so the same steps give a higher total in every cycle:
 *
 *     totals   0..8..4      4..12..8      8..16..12
 *     levels   0..8..4      0.. 8..4      0.. 8.. 4
 *
 * Its level therefore starts from the first cycle's baseline again, unless the cycle continues the one
 * before. So does any level that is a running sum. */
#ifndef TRACEPEAK_MODEL_RESTARTS_H
#define TRACEPEAK_MODEL_RESTARTS_H

#include "model/trace.h"

/* Fills the trace's empty list of restarts from its cycles, in one sweep over the memory events. */
void restarts_find(struct trace *trace);

#endif
