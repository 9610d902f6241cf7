#include "time/self_time.h"

#include "base/order.h"

#include <stdlib.h>

/* So many open calls are searched for one of the same name. Without a bound, a trace whose spans all nest
 * would take quadratic time. */
enum { DEEPEST_RECURSION = 1000 };

struct open_call {
    int64_t end;
    uint32_t name; /* in the timing's names */
    uint32_t row;  /* in the timing's operators */
    struct placement placement;
    bool is_operator;
};

struct call_stack {
    /* By start. Where spans cross, one that has ended stays until those after it have ended too. */
    ARRAY(struct open_call) calls;
    int64_t clock; /* the thread's time is given out up to here */
};

/* The row of a name's last call. Most calls are in the same section as the last, and so need no search. */
struct recent_row {
    bool known;
    uint32_t section;
    uint32_t row;
};

void self_time_open(struct self_time *self, const struct trace *trace, struct timing *timing,
                    struct section_times *times)
{
    *self = (struct self_time){.timing = timing, .times = times};
    self->thread_count = names_count(&trace->threads);
    self->stacks = alloc_zeroed(self->thread_count, sizeof *self->stacks);
    self->recent_rows = alloc_zeroed(names_count(&trace->names), sizeof *self->recent_rows);
}

/* Gives the thread's time up to `time` to its open calls, and closes those on top that end by then. */
static void advance(struct self_time *self, struct call_stack *stack, int64_t time)
{
    while (stack->calls.count > 0) {
        const struct open_call *call = &ARRAY_LAST(stack->calls);
        int64_t until = MINIMUM(call->end, time);
        int64_t own_time = time_range_overlap(self->times->range, stack->clock, until);
        self->timing->operators.items[call->row].self += own_time;
        section_times_sums(self->times, call->placement)->cpu += own_time;

        if (call->end > time)
            break;
        stack->clock = MAXIMUM(stack->clock, call->end);
        stack->calls.count--;
    }
    stack->clock = time;
}

static uint32_t row_of(struct self_time *self, const struct host_call *call)
{
    struct recent_row *recent = &self->recent_rows[call->span->span.name];
    uint32_t section = call->placement.section;
    if (!recent->known || recent->section != section) {
        uint32_t row = timing_cpu_row(self->timing, section, call->name);
        *recent = (struct recent_row){.known = true, .section = section, .row = row};
    }
    return recent->row;
}

/* Where the call starts to add to its name's total. That has what open calls of the name cover already. */
static int64_t uncounted_from(const struct call_stack *stack, const struct host_call *call)
{
    int64_t from = call->span->time;
    size_t searched = MINIMUM(stack->calls.count, DEEPEST_RECURSION);
    for (size_t i = stack->calls.count - searched; i < stack->calls.count; i++) {
        const struct open_call *outer = &stack->calls.items[i];
        if (outer->name == call->name)
            from = MAXIMUM(from, outer->end);
    }
    return from;
}

bool self_time_take_call(struct self_time *self, const struct host_call *call)
{
    const struct record *span = call->span;
    struct call_stack *stack = &self->stacks[span->thread];
    advance(self, stack, span->time);

    uint32_t place = row_of(self, call);
    struct operator_time *row = &self->timing->operators.items[place];
    if (time_range_meets(self->times->range, span))
        row->count++;
    int64_t from = uncounted_from(stack, call);
    row->total += time_range_overlap(self->times->range, from, span->span.end);

    *ARRAY_PUSH(stack->calls) = (struct open_call){
        .end = span->span.end,
        .name = call->name,
        .row = place,
        .placement = call->placement,
        .is_operator = call->is_operator,
    };
    return from > span->time;
}

uint32_t self_time_operator_at(struct self_time *self, uint32_t thread, int64_t time)
{
    struct call_stack *stack = &self->stacks[thread];
    advance(self, stack, time);
    for (size_t depth = stack->calls.count; depth > 0; depth--) {
        const struct open_call *call = &stack->calls.items[depth - 1];
        if (call->is_operator && call->end > time)
            return call->name;
    }
    return NAME_NONE;
}

void self_time_close(struct self_time *self)
{
    for (size_t thread = 0; thread < self->thread_count; thread++) {
        advance(self, &self->stacks[thread], LATEST_TIME);
        free(self->stacks[thread].calls.items);
    }
    free(self->stacks);
    free(self->recent_rows);
}
