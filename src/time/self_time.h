/* self_time.h - the count, self time and total time of the host's spans: the CPU's rows of a timing's
 * operators. Each instant of a thread is the self time of the open span that started last, so none is counted
 * twice, even where spans cross. Memory follows the number of threads and names, and the depth of nesting. */
#ifndef TRACEPEAK_TIME_SELF_TIME_H
#define TRACEPEAK_TIME_SELF_TIME_H

#include "model/trace.h"
#include "time/section_times.h"
#include "time/timing.h"

/* A step, a phase or an operator, with what is known of it. */
struct host_call {
    const struct record *span;
    uint32_t name; /* in the timing's names */
    struct placement placement;
    bool is_operator;
};

struct self_time {
    struct timing *timing;
    struct section_times *times;
    struct call_stack *stacks; /* by the trace's thread numbers */
    size_t thread_count;
    struct recent_row *recent_rows; /* by the trace's name numbers */
};

/* Rows go to `timing`, and self time also to the sections of `times`. Both must outlive `self`. */
void self_time_open(struct self_time *self, const struct trace *trace, struct timing *timing,
                    struct section_times *times);

/* This and the next must be called in order of time, and for a span before those inside it.
 * Returns whether the call starts inside another of its name. */
bool self_time_take_call(struct self_time *self, const struct host_call *call);

/* The innermost operator that runs on the thread at `time`, in the timing's names; NAME_NONE if none does. */
uint32_t self_time_operator_at(struct self_time *self, uint32_t thread, int64_t time);

/* Gives the spans that are still open the rest of their time, and frees what `self` holds. */
void self_time_close(struct self_time *self);

#endif
