#include "formats/snapshot/loop_spans.h"

#include "base/map.h"
#include "base/order.h"
#include "base/units.h"
#include "base/unknown.h"
#include "formats/chrome/categories.h"
#include "model/forward_passes.h"

#include <stdlib.h>
#include <string.h>

#define OPTIMIZER_STEP "Optimizer.step"
#define PROFILER_STEP "ProfilerStep#"

/* A program that is dumped has only a few open. More are starts whose ends were lost, and would all nest. */
enum { MOST_OPEN_ANNOTATIONS = 64 };

enum { MICROSECOND = 1000 };

struct loop_spans loop_spans_open(struct builder *builder)
{
    struct loop_spans spans = {.builder = builder};
    spans.main_thread = builder_add_thread(
        builder, (struct thread_name){.process = slice_of("snapshot"), .thread = slice_of("main")});
    spans.backward_thread = builder_add_thread(
        builder, (struct thread_name){.process = slice_of("snapshot"), .thread = slice_of("backward")});
    builder_use_stacks(builder, spans.main_thread);
    return spans;
}

static struct record annotation_span(const struct loop_spans *spans, struct slice name, int64_t start,
                                     int64_t end)
{
    return (struct record){
        .kind = RECORD_ANNOTATION,
        .flags = RECORD_PHASE,
        .time = start,
        .thread = spans->main_thread,
        .span = {.end = end,
                 .name = builder_add_name(spans->builder, name),
                 .correlation = UNKNOWN,
                 .shapes = NAME_NONE},
    };
}

/* From the stacks */

static void end_backward(struct loop_spans *spans)
{
    if (!spans->backward.any)
        return;
    struct record span = annotation_span(spans, slice_of(CATEGORIES_BACKWARD_NAME), spans->backward.start,
                                         spans->backward.end);
    span.kind = RECORD_OPERATOR;
    span.flags = RECORD_BACKWARD;
    span.thread = spans->backward_thread;
    builder_add_record(spans->builder, &span);
    spans->backward = (struct extent){0};
}

static void end_optimizer(struct loop_spans *spans)
{
    if (!spans->optimizer.any)
        return;
    int64_t end = spans->optimizer.end;
    *ARRAY_PUSH(spans->optimizer_steps) =
        annotation_span(spans, slice_of(OPTIMIZER_STEP), spans->optimizer.start, end);
    map_put(&spans->optimizer_ends, (uint64_t)(end / MICROSECOND), (uint32_t)(end % MICROSECOND));
    spans->optimizer = (struct extent){0};
}

static void end_forward(struct loop_spans *spans)
{
    if (!spans->forward.any)
        return;
    struct record span =
        annotation_span(spans, slice_of(FORWARD_PASS_NAME), spans->forward.start, spans->forward.end);
    builder_add_record(spans->builder, &span);
    spans->forward = (struct extent){0};
}

/* An event of another thread, such as one that fetches batches, does not end the model's call. */
static bool is_in_forward(const struct loop_spans *spans, struct loaded_stack stack)
{
    bool is_of_other_thread = !stack.in_backward && !spans->backward.any && stack.root != spans->forward_root;
    return stack.in_model || (spans->forward.any && is_of_other_thread);
}

bool loop_spans_would_turn(const struct loop_spans *spans, struct loaded_stack stack)
{
    if (stack.in_backward != spans->backward.any || is_in_forward(spans, stack) != spans->forward.any)
        return true;
    return !stack.in_backward && stack.in_optimizer != spans->optimizer.any;
}

void loop_spans_add_event(struct loop_spans *spans, struct loaded_stack stack, int64_t time)
{
    if (!is_in_forward(spans, stack))
        end_forward(spans);
    if (stack.in_model) {
        extent_add(&spans->forward, time, time + 1);
        spans->forward_root = stack.root;
    }

    /* The backward pass of a closure leaves the optimizer's step open. */
    if (stack.in_backward) {
        extent_add(&spans->backward, time, time + 1);
        return;
    }
    end_backward(spans);
    if (stack.in_optimizer)
        extent_add(&spans->optimizer, time, time + 1);
    else
        end_optimizer(spans);
}

void loop_spans_end_device(struct loop_spans *spans)
{
    end_forward(spans);
    end_backward(spans);
    end_optimizer(spans);
}

/* From the annotations */

/* An annotation that has started. They name no thread, so an end belongs to the latest start of its name. */
struct open_annotation {
    int64_t start;
    uint32_t name;
    uint32_t earlier; /* the place of the one of that name that was open at its start, or MAP_NONE */
    bool has_ended;
};

struct pairing {
    struct loop_spans *spans;
    const struct names *texts;
    struct extent history;
    ARRAY(struct open_annotation) started;
    struct map latest; /* from a name to the place of its open annotation */
    record_list paired;
    int64_t untimed; /* the pairs that are left out for want of a time */
};

static void add_pair(struct pairing *pairing, uint32_t name, int64_t start, int64_t end)
{
    /* A half without a time is paired all the same, so that the other is not taken to last for ever. */
    if (start == UNKNOWN || end == UNKNOWN) {
        pairing->untimed++;
        return;
    }
    struct slice text = names_slice(pairing->texts, name);
    /* The stacks tell which entries in the annotation's last microsecond are the optimizer's. */
    uint32_t overrun = map_get(&pairing->spans->optimizer_ends, (uint64_t)(end / MICROSECOND));
    if (overrun != MAP_NONE && slice_starts(text, OPTIMIZER_STEP))
        end += overrun;
    /* One that ends in the microsecond of the last entry has that entry inside it. */
    if (end >= pairing->history.end)
        end = pairing->history.end + 1;
    start = MAXIMUM(start, pairing->history.start);
    /* An optimizer that works in place leaves no entry, and its last step still ends one of the loop. */
    if (start > pairing->history.end && slice_starts(text, OPTIMIZER_STEP)) {
        start = pairing->history.end + 1;
        end = start + 1;
    }
    if (start >= end)
        return;
    struct record span = annotation_span(pairing->spans, text, start, end);
    if (slice_starts(text, PROFILER_STEP))
        span.flags = RECORD_STEP;
    *ARRAY_PUSH(pairing->paired) = span;
}

static void pair_annotation(struct pairing *pairing, const struct annotation *annotation)
{
    uint32_t place = map_get(&pairing->latest, annotation->name);
    if (annotation->is_start) {
        map_put(&pairing->latest, annotation->name, (uint32_t)pairing->started.count);
        *ARRAY_PUSH(pairing->started) =
            (struct open_annotation){.start = annotation->time, .name = annotation->name, .earlier = place};
        return;
    }
    if (place >= pairing->started.count) {
        /* The annotation started before the first one that the file has. */
        add_pair(pairing, annotation->name, pairing->history.start, annotation->time);
        return;
    }
    struct open_annotation *open = &pairing->started.items[place];
    add_pair(pairing, open->name, open->start, annotation->time);
    if (annotation->time != UNKNOWN && annotation->time < pairing->history.start &&
        slice_starts(names_slice(pairing->texts, open->name), PROFILER_STEP))
        pairing->spans->has_earlier_step = true;
    open->has_ended = true;
    if (open->earlier == MAP_NONE)
        map_remove(&pairing->latest, open->name);
    else
        map_put(&pairing->latest, open->name, open->earlier);
}

/* The caller frees the items. */
static record_list pair_annotations(struct loop_spans *spans, const struct snapshot_contents *contents,
                                    struct extent history)
{
    struct pairing pairing = {.spans = spans, .texts = &contents->texts, .history = history};
    for (uint32_t i = 0; i < contents->annotations.count; i++)
        pair_annotation(&pairing, &contents->all_annotations.items[contents->annotations.first + i]);
    size_t still_open = 0;
    ARRAY_EACH (open, pairing.started)
        if (!open->has_ended)
            still_open++;
    ARRAY_EACH (open, pairing.started) {
        if (open->has_ended)
            continue;
        if (still_open <= MOST_OPEN_ANNOTATIONS)
            add_pair(&pairing, open->name, open->start, history.end);
        still_open--;
    }
    if (pairing.untimed > 0) {
        char *cause =
            alloc_printf("it has %s without a time", units_amount(pairing.untimed, "annotation").text);
        builder_add_damage(spans->builder, DAMAGE_SUSPECTED, cause, "such steps and phases are left out");
        free(cause);
    }
    free(pairing.started.items);
    map_free(&pairing.latest);
    return pairing.paired;
}

void loop_spans_finish(struct loop_spans *spans, const struct snapshot_contents *contents,
                       struct extent history, bool has_clock)
{
    record_list annotated = has_clock ? pair_annotations(spans, contents, history) : (record_list){0};
    bool marks_optimizer = false;
    ARRAY_EACH (span, annotated) {
        builder_add_record(spans->builder, span);
        if (slice_starts(builder_name(spans->builder, span->span.name), OPTIMIZER_STEP))
            marks_optimizer = true;
    }
    if (!marks_optimizer)
        ARRAY_EACH (span, spans->optimizer_steps)
            builder_add_record(spans->builder, span);
    free(annotated.items);
}

void loop_spans_free(struct loop_spans *spans)
{
    free(spans->optimizer_steps.items);
    map_free(&spans->optimizer_ends);
}
