/* stacks.h - the spans open on each thread as time goes on, and who they say was running. */
#ifndef TRACEPEAK_ANALYSIS_MEMORY_OWNERS_STACKS_H
#define TRACEPEAK_ANALYSIS_MEMORY_OWNERS_STACKS_H

#include "analysis/pytorch.h"
#include "model/trace.h"

enum grouping { BY_DEFAULT = -1, BY_OP, BY_OUTER_OP, BY_PHASE, BY_MODULE, BY_FRAME, BY_STACK };

struct stacks {
    const struct trace *trace;
    struct cursor *cursor;
    const struct record *next;
    struct thread_stack *threads;

    struct buffer text;
};

/* What a command must read for a grouping. */
unsigned stacks_wants(enum grouping by);
/* The grouping that the trace can serve for `by`, with a warning if it is another. */
enum grouping stacks_settle(const struct trace *trace, enum grouping by, finding_list *notes);
/* TRANSITION: use pytorch_starts_backward */
#define stacks_starts_backward pytorch_starts_backward

void stacks_open(struct stacks *stacks, struct trace *trace);
/* The spans around `time` on a thread, outermost first. Times must not fall from call to call. */
const record_list *stacks_at(struct stacks *stacks, uint32_t thread, int64_t time);
/* The operator that --by op names, or NULL. */
const struct record *stacks_operator(const struct trace *trace, const record_list *spans);
/* Valid until the next call. */
struct slice stacks_owner(struct stacks *stacks, uint32_t thread, int64_t time, enum grouping by);
void stacks_close(struct stacks *stacks);

/* Whether the span is a Python frame outside PyTorch and the built-ins. */
bool stacks_is_own_frame(const struct trace *trace, const struct record *span);
/* Appends an owner without its line and step numbers, which differ between runs. */
void stacks_strip_numbers(struct buffer *out, const char *owner);

#endif
