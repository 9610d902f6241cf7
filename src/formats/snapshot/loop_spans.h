/* loop_spans.h - gives a snapshot the spans that the profiler would have written for its training loop, so
 * that phases, steps and roles are found in one way for both:
 *
 *     annotations     from their starts and ends, cut to the history
 *     backward        each run of events whose stacks lie in it
 *     the optimizer   likewise, unless an annotation marks its step
 *     forward         each run of events whose stacks lie in a module, under FORWARD_PASS_NAME
 *
 * Memory follows the number of those spans. Times are nanoseconds. */
#ifndef TRACEPEAK_FORMATS_SNAPSHOT_LOOP_SPANS_H
#define TRACEPEAK_FORMATS_SNAPSHOT_LOOP_SPANS_H

#include "base/map.h"
#include "formats/snapshot/contents.h"
#include "formats/snapshot/stack_loader.h"
#include "model/builder.h"

#include <stdint.h>

struct loop_spans {
    struct builder *builder;
    uint32_t main_thread;
    uint32_t backward_thread;

    /* These spans are open on the current device. */
    struct extent backward;
    struct extent optimizer;
    struct extent forward;
    uint64_t forward_root; /* of its stacks */

    /* The stacks of all devices show these. */
    record_list optimizer_steps;
    struct map optimizer_ends; /* from the microsecond in which one ends to the nanoseconds past it */

    bool has_earlier_step; /* a whole one ended before the histories start; set by loop_spans_finish */
};

/* Adds the two threads, and tells the builder that events carry stacks. */
struct loop_spans loop_spans_open(struct builder *builder);

/* Whether an event with that stack would start or end a span. It must then be later than the event before. */
bool loop_spans_would_turn(const struct loop_spans *spans, struct loaded_stack stack);

/* Call it with each of one device's allocations, frees and failed requests, in order. */
void loop_spans_add_event(struct loop_spans *spans, struct loaded_stack stack, int64_t time);

/* Call it after each device's last event. */
void loop_spans_end_device(struct loop_spans *spans);

/* Adds the other spans, within the extent of all histories. Annotations count only if that has a clock. */
void loop_spans_finish(struct loop_spans *spans, const struct snapshot_contents *contents,
                       struct extent history, bool has_clock);

void loop_spans_free(struct loop_spans *spans);

#endif
