#include "analysis/memory/owners/stacks.h"

#include "base/decimal.h"

#define MODULE_PREFIX "nn.Module: "

struct thread_stack {
    record_list open; /* by start; spans need not nest, so one that has ended may lie under others */
    size_t swept_count;
};

unsigned stacks_wants(enum grouping by)
{
    unsigned always = WANT_BLOCKS | WANT_STEPS | WANT_PHASES | WANT_OPERATORS;
    return by == BY_OP || by == BY_OUTER_OP || by == BY_PHASE ? always : always | WANT_FRAMES;
}

enum grouping stacks_settle(const struct trace *trace, enum grouping by, finding_list *notes)
{
    bool frames = trace->has.frames;
    if (!frames && !trace->has.operators && by != BY_PHASE)
        findings_add_joined(notes, SEVERITY_NOTE,
                            "it has no operators, as after a small export; try --by phase, or record with "
                            "ProfilerActivity.CPU");
    if (by == BY_DEFAULT)
        return frames ? BY_FRAME : BY_OP;
    if (!frames && (by == BY_MODULE || by == BY_FRAME)) {
        findings_add_joined(
            notes, SEVERITY_WARNING,
            "it has no Python frames, so owners are operators; record with with_stack=True for --by %s",
            by == BY_MODULE ? "module" : "frame");
        return BY_OP;
    }
    if (!frames && by == BY_STACK)
        findings_add_joined(notes, SEVERITY_NOTE,
                            "its stacks have no Python frames; record with with_stack=True to add them");
    return by;
}

void stacks_open(struct stacks *stacks, struct trace *trace)
{
    *stacks = (struct stacks){.trace = trace, .cursor = trace_open_host_spans(trace)};
    stacks->threads = alloc_zeroed(names_count(&trace->threads), sizeof *stacks->threads);
    stacks->next = cursor_next(stacks->cursor);
}

static void drop_ended(struct thread_stack *stack, int64_t time)
{
    size_t kept = 0;
    ARRAY_EACH (span, stack->open)
        if (span->span.end > time)
            stack->open.items[kept++] = *span;
    stack->open.count = stack->swept_count = kept;
}

const record_list *stacks_at(struct stacks *stacks, uint32_t thread, int64_t time)
{
    for (; stacks->next && stacks->next->time <= time; stacks->next = cursor_next(stacks->cursor)) {
        struct thread_stack *stack = &stacks->threads[stacks->next->thread];
        if (stacks->next->span.end <= time)
            continue;
        if (stack->open.count > 2 * stack->swept_count + 16)
            drop_ended(stack, time);
        *ARRAY_PUSH(stack->open) = *stacks->next;
    }
    drop_ended(&stacks->threads[thread], time);
    return &stacks->threads[thread].open;
}

static bool is_allocation_helper(const char *name)
{
    static const char *const helpers[] = {"aten::empty",     "aten::empty_strided",     "aten::empty_like",
                                          "aten::new_empty", "aten::new_empty_strided", "aten::resize_",
                                          "aten::resize_as_"};
    for (size_t i = 0; i < COUNT_OF(helpers); i++)
        if (strcmp(name, helpers[i]) == 0)
            return true;
    return false;
}

typedef bool span_test(const struct trace *trace, const struct record *span);

static bool is_proper_operator(const struct trace *trace, const struct record *span)
{
    return trace_is_operator(trace, span) && !is_allocation_helper(trace_span_name(trace, span));
}

static bool is_phase(const struct trace *trace, const struct record *span)
{
    (void)trace;
    return span->flags & RECORD_PHASE;
}

static bool is_backward(const struct trace *trace, const struct record *span)
{
    return trace_is_operator(trace, span) && stacks_starts_backward(trace_span_name(trace, span));
}

static bool is_module(const struct trace *trace, const struct record *span)
{
    return span->kind == RECORD_FRAME &&
           slice_starts(names_slice(&trace->names, span->span.name), MODULE_PREFIX);
}

bool stacks_is_own_frame(const struct trace *trace, const struct record *span)
{
    const char *name = trace_span_name(trace, span);
    if (span->kind != RECORD_FRAME || is_module(trace, span) || strncmp(name, "<built-in", 9) == 0 ||
        strncmp(name, "<frozen", 7) == 0)
        return false;
    /* PyTorch's files stand as torch/..., or under the folder of installed packages. */
    const char *packages = strstr(name, "-packages"), *path = packages && packages[9] ? packages + 10 : name;
    return strncmp(path, "torch", 5) != 0 || (path[5] != '/' && path[5] != '\\');
}

static const struct record *innermost(const struct trace *trace, const record_list *spans, span_test *test)
{
    for (size_t i = spans->count; i > 0; i--)
        if (test(trace, &spans->items[i - 1]))
            return &spans->items[i - 1];
    return NULL;
}

static const struct record *outermost_operator(const struct trace *trace, const record_list *spans)
{
    ARRAY_EACH (span, *spans)
        if (trace_is_operator(trace, span))
            return span;
    return NULL;
}

const struct record *stacks_operator(const struct trace *trace, const record_list *spans)
{
    const struct record *span = innermost(trace, spans, is_proper_operator);
    return span ? span : outermost_operator(trace, spans);
}

static struct slice name_or(const struct trace *trace, const struct record *span, const char *otherwise)
{
    return span ? names_slice(&trace->names, span->span.name) : slice_of(otherwise);
}

static struct slice phase_of(struct stacks *stacks, const record_list *spans, int64_t time)
{
    const struct trace *trace = stacks->trace;
    const struct record *phase = innermost(trace, spans, is_phase);
    if (!phase)
        phase = innermost(trace, stacks_at(stacks, trace_main_thread(trace), time), is_phase);
    return name_or(trace, phase, innermost(trace, spans, is_backward) ? PHASE_BACKWARD : PHASE_FORWARD);
}

static struct slice class_of(const struct trace *trace, const struct record *module)
{
    if (!module)
        return slice_of("(outside any module)");
    const char *name = trace_span_name(trace, module) + strlen(MODULE_PREFIX), *number = strrchr(name, '_');
    bool numbered = number && number[1] && !number[1 + strspn(number + 1, "0123456789")];
    return numbered ? slice_between(name, number) : slice_of(name);
}

static struct slice whole_stack(struct stacks *stacks, const record_list *spans)
{
    struct buffer *text = &stacks->text;
    text->length = 0;
    ARRAY_EACH (span, *spans) {
        if (span->kind == RECORD_LAUNCH)
            continue;
        buffer_add(text, text->length ? ";" : "");
        size_t start = text->length;
        buffer_add(text, trace_span_name(stacks->trace, span));
        for (char *c = buffer_text(text) + start; (c = strchr(c, ';'));)
            *c = ',';
    }
    return text->length ? buffer_slice(text) : slice_of(OUTSIDE_OPERATORS);
}

struct slice stacks_owner(struct stacks *stacks, uint32_t thread, int64_t time, enum grouping by)
{
    const struct trace *trace = stacks->trace;
    const record_list *spans = stacks_at(stacks, thread, time);
    const struct record *frame = by == BY_FRAME ? innermost(trace, spans, stacks_is_own_frame) : NULL;
    switch (by) {
    case BY_PHASE:
        return phase_of(stacks, spans, time);
    case BY_MODULE:
        return class_of(trace, innermost(trace, spans, is_module));
    case BY_STACK:
        return whole_stack(stacks, spans);
    case BY_OUTER_OP:
        return name_or(trace, outermost_operator(trace, spans), OUTSIDE_OPERATORS);
    default:
        return name_or(trace, frame ? frame : stacks_operator(trace, spans), OUTSIDE_OPERATORS);
    }
}

void stacks_close(struct stacks *stacks)
{
    for (size_t i = 0; i < names_count(&stacks->trace->threads); i++)
        free(stacks->threads[i].open.items);
    free(stacks->threads);
    cursor_close(stacks->cursor);
    buffer_free(&stacks->text);
}

void stacks_strip_numbers(struct buffer *out, const char *owner)
{
    for (const char *at = owner; *at; at++) {
        size_t digits = *at == '(' || *at == '#' ? strspn(at + 1, "0123456789") : 0;
        if (digits && *at == '(' && strncmp(at + 1 + digits, "): ", 3) == 0)
            at += digits + 1;
        else if (digits && *at == '#' && at - owner >= 12 && strncmp(at - 12, "ProfilerStep", 12) == 0)
            at += digits;
        else
            buffer_append(out, at, 1);
    }
}
