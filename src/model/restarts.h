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
 * before. So does any level that is a running sum.
 *
 * Now and then an address from an earlier cycle is used again unseen and freed in this one, and the total
 * drops by a block that the level never had. Such a stale free only lessens the drift. Otherwise it would
 * hide as much of a real rise, by chance. */
#ifndef TRACEPEAK_MODEL_RESTARTS_H
#define TRACEPEAK_MODEL_RESTARTS_H

#include "model/trace.h"

/* Gives a trace of several cycles its restarts and stale frees, in one sweep over the memory events.
 * Memory follows the CPU's live blocks. Without their addresses, no free is known to be stale. */
void restarts_find(struct trace *trace);

#endif
