#include "blocks/sites.h"

#include "base/names.h"
#include "base/order.h"
#include "blocks/forward_calls.h"
#include "model/pytorch.h"
#include "store/cursor.h"
#include "store/record.h"

#include <stdlib.h>

/* So that a stack of one or two frames is not searched for ended ones at nearly every push. */
enum { SPARE_FRAMES = 16 };

/* Spans need not nest, so a frame that has ended may lie under others that have not. Ended frames therefore
 * stay until the thread is asked about or its stack has doubled, and then go all at once. */
struct thread_frames {
    frame_stack stack;
    size_t crowded_count; /* the size at which the stack is cleared without being asked about */
};

/* What a name says, which is worked out once. */
struct name_facts {
    bool known;
    bool is_module;
    enum stack_frame_kind kind_of_call; /* if it is a Python frame's */
    bool is_helper;
    bool is_wrapper_phase;
};

struct frame_finder {
    const struct trace *trace;
    struct frame_skips skips;
    struct name_facts *facts; /* by the number of the name */
    struct forward_calls *forward_calls;
    struct cursor *cursor;
    const struct record *next;     /* the first span that has not been looked at; NULL at the end */
    struct thread_frames *threads; /* by the trace's number */
    uint32_t main_thread;
    frame_stack carried; /* scratch space */
};

static bool is_skipped(struct frame_skips skips, const char *frame_name)
{
    for (size_t i = 0; i < skips.count; i++)
        if (pytorch_frame_matches(skips.patterns[i], frame_name))
            return true;
    return false;
}

static const struct name_facts *facts_of(struct frame_finder *finder, uint32_t name_number)
{
    struct name_facts *facts = &finder->facts[name_number];
    if (facts->known)
        return facts;
    const char *name = names_text(&finder->trace->names, name_number);
    bool skipped = is_skipped(finder->skips, name) || pytorch_is_generated_frame(name);
    enum stack_frame_kind own_kind =
        pytorch_is_internal_frame(name) ? STACK_FRAME_INTERNAL : STACK_FRAME_USER_CALL;
    *facts = (struct name_facts){
        .known = true,
        .is_module = pytorch_is_module(name) && !skipped,
        .kind_of_call = skipped ? STACK_FRAME_SKIPPED : own_kind,
        .is_helper = pytorch_is_allocation_helper(name),
        .is_wrapper_phase = pytorch_is_wrapper_phase(name),
    };
    return facts;
}

static enum stack_frame_kind kind_of(struct frame_finder *finder, const struct record *span)
{
    const struct name_facts *facts = facts_of(finder, span->span.name);
    if (facts->is_module)
        return STACK_FRAME_MODULE;
    if (span->kind == RECORD_FRAME)
        return facts->kind_of_call;
    if (span->kind == RECORD_LAUNCH)
        return STACK_FRAME_LAUNCH;
    if (span->flags & RECORD_STEP)
        return STACK_FRAME_STEP;
    if (span->flags & RECORD_BACKWARD)
        return STACK_FRAME_NODE;
    if (!trace_is_operator(finder->trace, span))
        return STACK_FRAME_OTHER;
    return facts->is_helper ? STACK_FRAME_HELPER : STACK_FRAME_OPERATOR;
}

static enum phase_claim claim_of(struct frame_finder *finder, const struct record *span)
{
    const struct name_facts *facts = facts_of(finder, span->span.name);
    if (!(span->flags & RECORD_PHASE) || facts->is_module)
        return PHASE_CLAIM_NONE;
    return facts->is_wrapper_phase ? PHASE_CLAIM_WEAK : PHASE_CLAIM_STRONG;
}

static const char *text_or_null(const struct names *names, uint32_t number)
{
    return number == NAME_NONE ? NULL : names_text(names, number);
}

/* `forward` is NULL unless the span is a node whose forward operator is known. */
static struct stack_frame frame_of(struct frame_finder *finder, const struct record *span,
                                   const struct call_site *forward)
{
    const struct trace *trace = finder->trace;
    struct stack_frame frame = {
        .name = trace_span_name(trace, span),
        .shapes = text_or_null(&trace->shapes, span->span.shapes),
        .kind = kind_of(finder, span),
        .phase = claim_of(finder, span),
        .end = span->span.end,
    };
    if (forward) {
        frame.forward_module = text_or_null(&trace->names, forward->module);
        frame.forward_call = text_or_null(&trace->names, forward->call);
    }
    return frame;
}

/* Returns whether the span is a node whose forward operator is known, and then sets `forward`. */
static bool follow_forward_calls(struct frame_finder *finder, const struct record *span,
                                 struct call_site *forward)
{
    if (span->flags & RECORD_BACKWARD)
        return forward_calls_take_node(finder->forward_calls, span, forward);
    if (span->kind == RECORD_OPERATOR) {
        if (span->span.correlation >= 0)
            forward_calls_take_operator(finder->forward_calls, span);
        return false;
    }
    enum stack_frame_kind kind = kind_of(finder, span);
    if (kind == STACK_FRAME_MODULE)
        forward_calls_enter_module(finder->forward_calls, span);
    else if (kind == STACK_FRAME_USER_CALL)
        forward_calls_enter_call(finder->forward_calls, span);
    return false;
}

static void push_frame(frame_stack *stack, struct stack_frame frame)
{
    frame.first_end = frame.end;
    if (stack->count > 0)
        frame.first_end = MINIMUM(frame.end, ARRAY_LAST(*stack).first_end);
    *ARRAY_PUSH(*stack) = frame;
}

/* It looks no deeper than the lowest frame that has ended, however many lie under that. */
static void drop_ended(struct thread_frames *thread, int64_t time)
{
    frame_stack *stack = &thread->stack;
    size_t count = stack->count;
    while (stack->count > 0 && ARRAY_LAST(*stack).first_end <= time)
        stack->count--;
    for (size_t i = stack->count; i < count; i++)
        if (stack->items[i].end > time)
            push_frame(stack, stack->items[i]);
    thread->crowded_count = 2 * stack->count + SPARE_FRAMES;
}

static void push_span(struct frame_finder *finder, const struct record *span, const struct call_site *forward,
                      int64_t time)
{
    struct thread_frames *thread = &finder->threads[span->thread];
    if (thread->stack.count >= thread->crowded_count)
        drop_ended(thread, time);
    push_frame(&thread->stack, frame_of(finder, span, forward));
}

static void take_spans_until(struct frame_finder *finder, int64_t time)
{
    const struct record *span = finder->next;
    while (span && span->time <= time) {
        struct call_site forward;
        bool has_forward = follow_forward_calls(finder, span, &forward);
        /* Most spans start and end between two questions, and never become frames. */
        if (span->span.end > time)
            push_span(finder, span, has_forward ? &forward : NULL, time);
        span = cursor_next(finder->cursor);
    }
    finder->next = span;
}

static const frame_stack *open_frames(struct thread_frames *thread, int64_t time)
{
    drop_ended(thread, time);
    return &thread->stack;
}

struct frame_finder *frames_open(struct trace *trace, struct frame_skips skips)
{
    uint32_t thread_count = names_count(&trace->threads);
    struct frame_finder *finder = alloc_zeroed(1, sizeof *finder);
    *finder = (struct frame_finder){
        .trace = trace,
        .skips = skips,
        .facts = alloc_zeroed(names_count(&trace->names), sizeof *finder->facts),
        .forward_calls = forward_calls_new(thread_count),
        .cursor = trace_open_host_spans(trace),
        .threads = alloc_zeroed(thread_count, sizeof *finder->threads),
        .main_thread = trace_main_thread(trace),
    };
    finder->next = cursor_next(finder->cursor);
    return finder;
}

static enum stack_frame_kind kind_of_carried(struct frame_finder *finder, const struct carried_frame *frame)
{
    const struct name_facts *facts = facts_of(finder, frame->name);
    if (frame->kind == CARRIED_CALL)
        return facts->kind_of_call;
    if (frame->kind == CARRIED_NODE)
        return STACK_FRAME_NODE;
    return facts->is_helper ? STACK_FRAME_HELPER : STACK_FRAME_OPERATOR;
}

static struct frames carried_frames(struct frame_finder *finder, struct occasion occasion)
{
    const struct trace *trace = finder->trace;
    const frame_stack *annotations = open_frames(&finder->threads[finder->main_thread], occasion.time);
    finder->carried.count = 0;
    ARRAY_EACH (annotation, *annotations)
        if (annotation->kind != STACK_FRAME_STEP)
            *ARRAY_PUSH(finder->carried) = *annotation;

    const struct carried_stack *stack = &trace->stacks.list.items[occasion.thread];
    for (size_t i = 0; i < stack->count; i++) {
        const struct carried_frame *frame = &trace->stacks.frames.items[stack->first + i];
        struct stack_frame converted = {.name = names_text(&trace->names, frame->name),
                                        .kind = kind_of_carried(finder, frame)};
        *ARRAY_PUSH(finder->carried) = converted;
    }
    return (struct frames){
        .own = &finder->carried,
        .main_thread = &finder->carried,
        .are_carried = true,
        .are_older = occasion.time == BEFORE_THE_HISTORY,
    };
}

struct frames frames_at(struct frame_finder *finder, struct occasion occasion)
{
    take_spans_until(finder, occasion.time);
    if (finder->trace->has.stacks)
        return carried_frames(finder, occasion);
    const frame_stack *own = open_frames(&finder->threads[occasion.thread], occasion.time);
    const frame_stack *main_thread = open_frames(&finder->threads[finder->main_thread], occasion.time);
    return (struct frames){.own = own, .main_thread = main_thread};
}

void frames_close(struct frame_finder *finder)
{
    uint32_t thread_count = names_count(&finder->trace->threads);
    for (uint32_t i = 0; i < thread_count; i++)
        free(finder->threads[i].stack.items);
    free(finder->threads);
    free(finder->facts);
    free(finder->carried.items);
    forward_calls_free(finder->forward_calls);
    cursor_close(finder->cursor);
    free(finder);
}
