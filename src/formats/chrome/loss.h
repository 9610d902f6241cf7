/* loss.h - judges what damaged text may have cost, so that the user is told when figures are in doubt.
 * Each function reads its text a fixed number of times. */
#ifndef TRACEPEAK_FORMATS_CHROME_LOSS_H
#define TRACEPEAK_FORMATS_CHROME_LOSS_H

#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

/* How often the key "Device Type" occurs. Only memory events have it, so it counts them even in text that
 * may quote their name for other reasons, such as a trace's metadata. */
uint64_t loss_count_device_keys(struct slice text);

/* The number of memory events that left a mark in a stretch of events that could not be read. */
uint64_t loss_count_memory_events(struct slice text);

/* Whether part of the text was overwritten with NULs, which may have replaced whole events without a mark.
 * This is the test for an event that the salvager could read. */
bool loss_is_zero_filled(struct slice text);

/* Whether it was overwritten with NULs or with any other binary data. This is the test for text that has no
 * structure: in a name, the same control bytes would be harmless. */
bool loss_is_overwritten(struct slice text);

#endif
