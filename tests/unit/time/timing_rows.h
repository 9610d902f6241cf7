/* timing_rows.h - finds the rows of a timing by their names. Each function returns NULL if there is no such
 * row. */
#ifndef TRACEPEAK_TESTS_UNIT_TIME_TIMING_ROWS_H
#define TRACEPEAK_TESTS_UNIT_TIME_TIMING_ROWS_H

#include "time/timing.h"

const struct operator_time *timing_rows_cpu(const struct timing *timing, const char *section,
                                            const char *name);
const struct operator_time *timing_rows_gpu(const struct timing *timing, const char *section,
                                            const char *name);
const struct total_time *timing_rows_total(const struct timing *timing, const char *section,
                                           enum timing_state state);
const struct phase_time *timing_rows_phase(const struct timing *timing, const char *name,
                                           enum timing_state state);
const struct shape_time *timing_rows_shapes(const struct timing *timing, const char *name);

#endif
