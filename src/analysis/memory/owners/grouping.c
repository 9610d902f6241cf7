#include "analysis/memory/owners/grouping.h"

#include "analysis/pytorch.h"
#include "base/alloc.h"
#include "model/wants.h"

#include <string.h>

unsigned grouping_wants(enum grouping by)
{
    unsigned wants = WANT_BLOCKS | WANT_STEPS | WANT_PHASES | WANT_OPERATORS;
    /* Python calls are most of a trace that has them, so they are read only where they may be shown. */
    if (by == BY_OP || by == BY_OUTER_OP || by == BY_PHASE)
        return wants;
    return wants | WANT_FRAMES;
}

static void warn_of_operators_instead(const char *option_value, finding_list *findings)
{
    findings_add(findings, SEVERITY_WARNING, "it has no Python frames, so owners are operators");
    findings_advise(findings, "record with with_stack=True for --by %s", option_value);
}

static enum grouping settle_without_python(enum grouping by, finding_list *findings)
{
    switch (by) {
    case BY_DEFAULT:
        return BY_OP;
    case BY_MODULE:
        warn_of_operators_instead("module", findings);
        return BY_OP;
    case BY_FRAME:
        warn_of_operators_instead("frame", findings);
        return BY_OP;
    case BY_STACK:
        findings_add(findings, SEVERITY_NOTE, "its stacks have no Python frames");
        findings_advise(findings, "record with with_stack=True to add them");
        break;
    case BY_OP:
    case BY_OUTER_OP:
    case BY_PHASE:
        break;
    }
    return by;
}

enum grouping grouping_settle(const struct trace *trace, enum grouping by, finding_list *findings)
{
    if (trace->has.frames)
        return by == BY_DEFAULT ? BY_FRAME : by;
    if (!trace->has.operators && by != BY_PHASE) {
        findings_add(findings, SEVERITY_NOTE, "it has no operators, as after a small export");
        findings_advise(findings, "try --by phase, or record with ProfilerActivity.CPU");
    }
    return settle_without_python(by, findings);
}

typedef bool frame_test(const struct stack_frame *frame);

static bool is_proper_operator(const struct stack_frame *frame)
{
    return frame->kind == STACK_FRAME_OPERATOR && !pytorch_is_allocation_helper(frame->name);
}

static bool is_phase(const struct stack_frame *frame)
{
    return frame->is_phase;
}

static bool is_backward(const struct stack_frame *frame)
{
    return frame->kind == STACK_FRAME_OPERATOR && pytorch_starts_backward(frame->name);
}

static bool is_module(const struct stack_frame *frame)
{
    return frame->kind == STACK_FRAME_PYTHON && pytorch_is_module(frame->name);
}

static bool is_user_call(const struct stack_frame *frame)
{
    return frame->kind == STACK_FRAME_PYTHON && pytorch_is_user_frame(frame->name);
}

/* NULL if no frame passes the test. */
static inline const struct stack_frame *innermost(const frame_stack *stack, frame_test *passes)
{
    for (size_t depth = stack->count; depth > 0; depth--) {
        const struct stack_frame *frame = &stack->items[depth - 1];
        if (passes(frame))
            return frame;
    }
    return NULL;
}

static const struct stack_frame *outermost_operator(const frame_stack *stack)
{
    ARRAY_EACH (frame, *stack)
        if (frame->kind == STACK_FRAME_OPERATOR)
            return frame;
    return NULL;
}

const struct stack_frame *grouping_operator(struct frames frames)
{
    const struct stack_frame *proper = innermost(frames.own, is_proper_operator);
    if (proper)
        return proper;
    /* Only helpers are left, as in aten::empty_like > aten::empty. The user called the outermost. */
    return outermost_operator(frames.own);
}

/* `frame` may be NULL. */
static struct slice name_operator(const struct stack_frame *frame)
{
    if (!frame)
        return slice_of(OUTSIDE_OPERATORS);
    return slice_of(frame->name);
}

static struct slice name_phase(struct frames frames)
{
    const struct stack_frame *phase = innermost(frames.own, is_phase);
    /* On a GPU the backward pass has a thread of its own, and its annotation stays on the main one. */
    if (!phase)
        phase = innermost(frames.main_thread, is_phase);
    if (phase)
        return slice_of(phase->name);
    if (innermost(frames.own, is_backward))
        return slice_of(PHASE_BACKWARD);
    return slice_of(PHASE_FORWARD);
}

static struct slice name_module(struct frames frames)
{
    const struct stack_frame *module = innermost(frames.own, is_module);
    if (!module)
        return slice_of(OUTSIDE_MODULES);
    return pytorch_module_class(module->name);
}

static struct slice name_user_call(struct frames frames)
{
    const struct stack_frame *call = innermost(frames.own, is_user_call);
    if (call)
        return slice_of(call->name);
    return name_operator(grouping_operator(frames));
}

/* A ";" becomes a ",", since a reader of folded stacks would take it for the end of the frame. */
static void append_frame_name(struct buffer *out, const char *name)
{
    const char *rest = name;
    const char *semicolon = strchr(rest, ';');
    while (semicolon) {
        buffer_append(out, rest, (size_t)(semicolon - rest));
        buffer_add(out, ",");
        rest = semicolon + 1;
        semicolon = strchr(rest, ';');
    }
    buffer_add(out, rest);
}

static struct slice name_stack(struct frames frames, struct buffer *scratch)
{
    scratch->length = 0;
    ARRAY_EACH (frame, *frames.own) {
        /* Launches are read only for some options, which must not change an owner's name. */
        if (frame->kind == STACK_FRAME_LAUNCH)
            continue;
        if (scratch->length > 0)
            buffer_add(scratch, ";");
        append_frame_name(scratch, frame->name);
    }
    if (scratch->length == 0)
        return slice_of(OUTSIDE_OPERATORS);
    return buffer_slice(scratch);
}

struct slice grouping_owner(enum grouping by, struct frames frames, struct buffer *scratch)
{
    switch (by) {
    case BY_OUTER_OP:
        return name_operator(outermost_operator(frames.own));
    case BY_PHASE:
        return name_phase(frames);
    case BY_MODULE:
        return name_module(frames);
    case BY_FRAME:
        return name_user_call(frames);
    case BY_STACK:
        return name_stack(frames, scratch);
    case BY_OP:
    case BY_DEFAULT:
        break;
    }
    return name_operator(grouping_operator(frames));
}
