/* brute_passes.h - where in the training loop a time of a sample lies, from its list of spans alone. */
#ifndef TRACEPEAK_TESTS_UNIT_MEMORY_BRUTE_PASSES_H
#define TRACEPEAK_TESTS_UNIT_MEMORY_BRUTE_PASSES_H

#include "unit/memory/sample.h"

#include <stdbool.h>
#include <stdint.h>

bool brute_in_backward(const struct sample *sample, int64_t time);

/* Whether the time lies in an optimizer's step, before the end of the last backward pass there. */
bool brute_in_closure(const struct sample *sample, int64_t time);

/* The end of the optimizer's step that the time lies in, which tells it from all others; 0 for none. */
int64_t brute_optimizer_step(const struct sample *sample, int64_t time);

#endif
