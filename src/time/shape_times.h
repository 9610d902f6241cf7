/* shape_times.h - tells an operator's first call with some input shapes, which may compile or tune a kernel,
 * from its later calls with them: a timing's table of shapes. Memory follows the number of distinct pairs of
 * a name and its shapes. */
#ifndef TRACEPEAK_TIME_SHAPE_TIMES_H
#define TRACEPEAK_TIME_SHAPE_TIMES_H

#include "base/map.h"
#include "model/time_range.h"
#include "model/trace.h"
#include "time/timing.h"

struct shape_times {
    struct timing *timing;
    struct time_range range;
    struct map sightings;   /* from a name and its shapes to where they were met */
    struct shape_row *rows; /* by the trace's name numbers */
};

/* Calls are counted, and cut, within `range`. `timing` must outlive `shapes`. */
void shape_times_open(struct shape_times *shapes, const struct trace *trace, struct timing *timing,
                      struct time_range range);

/* Takes an operator's span that has shapes and lies in no other of its name, and its number in the timing's
 * names. It must get all such spans in order of their starts, also those outside the range. */
void shape_times_take_call(struct shape_times *shapes, const struct record *span, uint32_t name);

/* Frees what `shapes` holds. The table is the timing's. */
void shape_times_close(struct shape_times *shapes);

#endif
