/* growth.h - the verdict on a device's growth: which steps count, and what lies between them. It needs only
 * levels; leaks.h adds what needs blocks. Time and memory follow the steps. */
#ifndef TRACEPEAK_MEMORY_GROWTH_H
#define TRACEPEAK_MEMORY_GROWTH_H

#include "memory/step_history.h"

/* Sets the device's growth from `measured`, which has an item for each step. */
void growth_judge(const struct step_history *history, const struct device_summary *summary,
                  const struct step_levels *measured, struct device_history *device);

#endif
