/* span_growth.h - the growth of a run in which the spans of --span stand for the steps. They need not cover
 * the loop, so their own rows can mislead in both directions: a leak may lie between them, and what they add
 * may be freed between them. Time and memory follow the spans. */
#ifndef TRACEPEAK_MEMORY_SPAN_GROWTH_H
#define TRACEPEAK_MEMORY_SPAN_GROWTH_H

#include "memory/step_history.h"

/* Corrects the device's growth, which must have been set from the spans' own rows. */
void span_growth_judge(const struct step_history *history, const struct device_summary *summary,
                       const struct step_levels *levels, struct device_history *device);

#endif
