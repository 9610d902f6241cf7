/* next_step.h - adds a second step to the history of a first one alone. It is the same step again, beside the
 * optimizer's state and whatever else the first one leaves. blocks/first_step.h follows the same rules, but
 * finds only the recorded run's next peak, and holds no history for that. */
#ifndef TRACEPEAK_FIT_NEXT_STEP_H
#define TRACEPEAK_FIT_NEXT_STEP_H

#include "fit/recorded.h"

/* Returns the longer history, which the caller frees. */
struct history next_step_add(const struct history *history, const struct lone_step *step);

#endif
