/* steps.h - memory during each of a list of spans, and whether it grows from one to the next. */
#ifndef TRACEPEAK_ANALYSIS_MEMORY_STEPS_H
#define TRACEPEAK_ANALYSIS_MEMORY_STEPS_H

#include "analysis/memory/summary.h"

struct step_levels {
    int64_t start, peak, end;
};

/* `spans` are ordered by start and may overlap. The result, which the caller frees, holds the spans of
 * the summary's first device, then those of its second, and so on. */
struct step_levels *steps_measure(struct trace *trace, const struct summary *summary,
                                  const record_list *spans);

enum growth_verdict { GROWTH_STEADY, GROWTH_GROWING, GROWTH_UNEVEN, GROWTH_TOO_FEW };

/* All figures leave out the first step, which is warm-up. */
struct growth {
    int64_t steps, rising;
    int64_t median, net; /* UNKNOWN without a second step */
    enum growth_verdict verdict;
};

struct growth steps_growth(const struct step_levels *steps, size_t count);
/* The lower median. Reorders the values, of which there must be one. */
int64_t steps_median(int64_t *values, size_t count);

#endif
