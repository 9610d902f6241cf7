#include "blocks/grouping.h"

#include "base/alloc.h"
#include "base/text_match.h"
#include "model/pytorch.h"
#include "model/wants.h"

#include <string.h>

unsigned grouping_wants(enum grouping by)
{
    unsigned wants = WANT_BLOCKS | WANT_STEPS | WANT_PHASES | WANT_OPERATORS | WANT_BACKWARD;
    /* Python calls are most of a trace that has them, so they are read only where they may be shown. */
    if (by == BY_OP || by == BY_OUTER_OP || by == BY_PHASE || by == BY_ROLE)
        return wants;
    return wants | WANT_FRAMES | WANT_SEQUENCES;
}

/* Settling */

static void warn_of_operators_instead(const char *option_value, finding_list *findings)
{
    findings_add(findings, SEVERITY_WARNING, "it has no Python frames, so owners are operators");
    findings_advise(findings, "record with with_stack=True for --by %s", option_value);
}

/* Lightning annotates its modules, which so need no Python frames. */
static bool names_modules(const struct trace *trace)
{
    for (uint32_t i = 0; i < names_count(&trace->names); i++)
        if (pytorch_is_module(names_text(&trace->names, i)))
            return true;
    return false;
}

static enum grouping settle_without_python(const struct trace *trace, enum grouping by,
                                           finding_list *findings)
{
    switch (by) {
    case BY_DEFAULT:
        return BY_OP;
    case BY_MODULE:
        if (names_modules(trace))
            break;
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
    case BY_ROLE:
        break;
    }
    return by;
}

static bool skips_anything(const struct trace *trace, const char *pattern)
{
    for (uint32_t i = 0; i < names_count(&trace->names); i++)
        if (pytorch_frame_matches(pattern, names_text(&trace->names, i)))
            return true;
    return false;
}

static void warn_of_idle_skips(const struct trace *trace, struct frame_skips skips, finding_list *findings)
{
    for (size_t i = 0; i < skips.count; i++) {
        if (skips_anything(trace, skips.patterns[i]))
            continue;
        findings_add(findings, SEVERITY_WARNING, "no Python frame matches --skip '%s'", skips.patterns[i]);
        findings_advise(findings, "a pattern must match a whole frame or file, as 'transformers/*' does%s",
                        text_advice_on_brackets(skips.patterns[i]));
    }
}

static enum grouping settle_for_stacks(const struct trace *trace, enum grouping by, finding_list *findings)
{
    if (by == BY_MODULE) {
        findings_add(findings, SEVERITY_WARNING, "its stacks name no modules, so owners are frames");
        findings_advise(findings, "a profiler's trace with with_stack=True has them");
        return BY_FRAME;
    }
    if ((by == BY_OP || by == BY_OUTER_OP) && !trace->has.operators) {
        findings_add(findings, SEVERITY_WARNING, "its stacks name no operators, so owners are frames");
        findings_advise(findings, "record with stacks=\"all\" to have them");
        return BY_FRAME;
    }
    return by == BY_DEFAULT ? BY_FRAME : by;
}

enum grouping grouping_settle(const struct trace *trace, enum grouping by, struct frame_skips skips,
                              finding_list *findings)
{
    warn_of_idle_skips(trace, skips, findings);
    if (trace->has.counters)
        return BY_OP;
    if (trace->has.stacks)
        return settle_for_stacks(trace, by, findings);
    if (trace->has.frames)
        return by == BY_DEFAULT ? BY_FRAME : by;
    if (!trace->has.operators && by == BY_DEFAULT)
        return BY_PHASE;
    if (!trace->has.operators && by != BY_PHASE && by != BY_ROLE) {
        findings_add(findings, SEVERITY_NOTE, "it has no operators, as after a small export");
        findings_advise(findings, "try --by phase, or record with ProfilerActivity.CPU");
        /* Advice on Python frames would be beside the point. */
        if (by == BY_FRAME || (by == BY_MODULE && !names_modules(trace)))
            return BY_PHASE;
    }
    return settle_without_python(trace, by, findings);
}

/* Naming */

typedef bool frame_test(const struct stack_frame *frame);

static bool is_node(const struct stack_frame *frame)
{
    return frame->kind == STACK_FRAME_NODE;
}

static bool is_proper_operator(const struct stack_frame *frame)
{
    return frame->kind == STACK_FRAME_OPERATOR || is_node(frame);
}

static bool is_strong_phase(const struct stack_frame *frame)
{
    return frame->phase == PHASE_CLAIM_STRONG;
}

static bool is_module_or_node(const struct stack_frame *frame)
{
    return frame->kind == STACK_FRAME_MODULE || is_node(frame);
}

static bool is_user_call(const struct stack_frame *frame)
{
    return frame->kind == STACK_FRAME_USER_CALL;
}

static bool is_user_call_or_node(const struct stack_frame *frame)
{
    return is_user_call(frame) || is_node(frame);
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
        if (is_proper_operator(frame) || frame->kind == STACK_FRAME_HELPER)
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

struct slice grouping_operator_name(struct frames frames)
{
    return name_operator(grouping_operator(frames));
}

struct slice grouping_phase(struct frames frames)
{
    if (frames.are_older)
        return slice_of(PHASE_OLDER);
    const struct stack_frame *phase = innermost(frames.own, is_strong_phase);
    /* On a GPU the backward pass has a thread of its own, and its annotation stays on the main one. */
    if (!phase && frames.main_thread != frames.own)
        phase = innermost(frames.main_thread, is_strong_phase);
    if (phase)
        return slice_of(phase->name);
    if (innermost(frames.own, is_node))
        return slice_of(PHASE_BACKWARD);
    ARRAY_EACH (frame, *frames.own)
        if (frame->phase == PHASE_CLAIM_WEAK)
            return pytorch_phase_name(frame->name);
    return slice_of(PHASE_FORWARD);
}

static struct slice with_backward_suffix(struct slice name, struct buffer *scratch)
{
    scratch->length = 0;
    buffer_add_slice(scratch, name);
    buffer_add(scratch, BACKWARD_SUFFIX);
    return buffer_slice(scratch);
}

/* A module or a call inside a node is nearer to the block than the node's forward operator: it is a hook, or
 * the forward pass that checkpointing runs again. */
static struct slice name_module(struct frames frames, enum role role, struct buffer *scratch)
{
    if (role == ROLE_OPTIMIZER_STATE || role == ROLE_OPTIMIZER_TEMPORARIES)
        return slice_of(OWNER_OPTIMIZER);
    const struct stack_frame *frame = innermost(frames.own, is_module_or_node);
    if (!frame)
        return slice_of(OUTSIDE_MODULES);
    if (!is_node(frame))
        return pytorch_module_class(frame->name);
    if (!frame->forward_module)
        return slice_of(PHASE_BACKWARD);
    return with_backward_suffix(pytorch_module_class(frame->forward_module), scratch);
}

static struct slice name_user_call(struct frames frames, struct buffer *scratch)
{
    const struct stack_frame *frame = innermost(frames.own, is_user_call_or_node);
    if (!frame)
        return frames.are_carried ? slice_of(OUTSIDE_USER_CALLS) : grouping_operator_name(frames);
    /* A stack does not say which forward operator a node is for. */
    if (!is_node(frame) || frames.are_carried)
        return slice_of(frame->name);
    if (frame->forward_call)
        return with_backward_suffix(slice_of(frame->forward_call), scratch);
    /* Such as AccumulateGrad. What is left is the call that started the pass, if that is on this thread. */
    const struct stack_frame *call = innermost(frames.own, is_user_call);
    if (!call)
        return grouping_operator_name(frames);
    return with_backward_suffix(slice_of(call->name), scratch);
}

struct slice grouping_lasting_name(const struct stack_frame *frame)
{
    if (frame->kind == STACK_FRAME_STEP)
        return (struct slice){.data = frame->name, .length = strcspn(frame->name, "#")};
    if (frame->phase == PHASE_CLAIM_WEAK)
        return pytorch_phase_name(frame->name);
    return slice_of(frame->name);
}

/* A ";" becomes a ",", since a reader of folded stacks would take it for the end of the frame. */
static void append_frame_name(struct buffer *out, struct slice name)
{
    size_t start = out->length;
    buffer_add_slice(out, name);
    for (size_t i = start; i < out->length; i++)
        if (out->data[i] == ';')
            out->data[i] = ',';
}

static struct slice name_stack(struct frames frames, struct buffer *scratch)
{
    scratch->length = 0;
    ARRAY_EACH (frame, *frames.own) {
        /* Launches are read only for some options, which must not change an owner's name. */
        if (frame->kind == STACK_FRAME_LAUNCH || frame->kind == STACK_FRAME_SKIPPED)
            continue;
        if (scratch->length > 0)
            buffer_add(scratch, ";");
        append_frame_name(scratch, grouping_lasting_name(frame));
    }
    if (scratch->length == 0)
        return slice_of(OUTSIDE_OPERATORS);
    return buffer_slice(scratch);
}

struct slice grouping_owner(enum grouping by, struct frames frames, enum role role, struct buffer *scratch)
{
    switch (by) {
    case BY_OUTER_OP:
        return name_operator(outermost_operator(frames.own));
    case BY_PHASE:
        return grouping_phase(frames);
    case BY_MODULE:
        return name_module(frames, role, scratch);
    case BY_FRAME:
        return name_user_call(frames, scratch);
    case BY_STACK:
        return name_stack(frames, scratch);
    case BY_ROLE:
        return slice_of(roles_name(role));
    case BY_OP:
    case BY_DEFAULT:
        break;
    }
    return grouping_operator_name(frames);
}
