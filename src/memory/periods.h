/* periods.h - the growth of a loop whose steps repeat. A GAN's two optimizers make two steps of each pass
 * through the loop, and gradient accumulation makes several. Only the ends of whole passes can be compared.
 * Time and memory follow the steps. */
#ifndef TRACEPEAK_MEMORY_PERIODS_H
#define TRACEPEAK_MEMORY_PERIODS_H

#include "memory/step_history.h"

/* If the steps that count have a period, judges the device again by whole periods. Its growth must have been
 * set from those steps, of which there must be some. */
void periods_judge(const struct step_history *history, const struct device_summary *summary,
                   const struct step_levels *levels, const bool *counts, struct device_history *device);

/* Narrows `counts`, which has an item for each step, to the whole periods that end each cycle. The run's
 * first period is warm-up. */
void periods_keep_whole(const struct step_history *history, size_t period, bool *counts);

#endif
