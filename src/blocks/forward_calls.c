#include "blocks/forward_calls.h"

#include "base/names.h"
#include "base/order.h"
#include "base/unknown.h"

#include <stdlib.h>

/* More nodes than one forward pass of any model makes. Numbers count up, so each has a slot until then. */
enum { REMEMBERED = 1 << 17 };

struct open_span {
    uint32_t name;
    int64_t end;
};

typedef ARRAY(struct open_span) open_span_stack;

struct thread_calls {
    open_span_stack modules;
    open_span_stack calls;
    int64_t backward_until;
    int64_t node_number; /* of its latest node */
};

struct remembered_call {
    uint64_t key; /* the sequence number plus 1; 0 for none */
    struct call_site site;
};

struct forward_calls {
    struct thread_calls *threads;
    uint32_t thread_count;
    /* Checkpointing runs forward operators inside the backward pass, on a thread that has numbers of its own.
     */
    struct remembered_call *of_forward;
    struct remembered_call *of_recomputation;
};

struct forward_calls *forward_calls_new(uint32_t thread_count)
{
    struct forward_calls *calls = alloc_zeroed(1, sizeof *calls);
    *calls = (struct forward_calls){
        .threads = alloc_zeroed(thread_count, sizeof *calls->threads),
        .thread_count = thread_count,
        .of_forward = alloc_zeroed(REMEMBERED, sizeof *calls->of_forward),
        .of_recomputation = alloc_zeroed(REMEMBERED, sizeof *calls->of_recomputation),
    };
    for (uint32_t i = 0; i < thread_count; i++)
        calls->threads[i].backward_until = -LATEST_TIME;
    return calls;
}

/* Drops the spans that have ended by then, and returns the name of the innermost of the rest. */
static uint32_t innermost_at(open_span_stack *stack, int64_t time)
{
    while (stack->count > 0 && ARRAY_LAST(*stack).end <= time)
        stack->count--;
    return stack->count > 0 ? ARRAY_LAST(*stack).name : NAME_NONE;
}

static void enter(open_span_stack *stack, const struct record *span)
{
    innermost_at(stack, span->time);
    *ARRAY_PUSH(*stack) = (struct open_span){.name = span->span.name, .end = span->span.end};
}

void forward_calls_enter_module(struct forward_calls *calls, const struct record *span)
{
    enter(&calls->threads[span->thread].modules, span);
}

void forward_calls_enter_call(struct forward_calls *calls, const struct record *span)
{
    enter(&calls->threads[span->thread].calls, span);
}

static uint64_t key_of(const struct record *span)
{
    return (uint64_t)span->span.correlation + 1;
}

void forward_calls_add_operator(struct forward_calls *calls, const struct record *span)
{
    struct thread_calls *thread = &calls->threads[span->thread];
    bool is_in_backward = span->time < thread->backward_until;
    /* A node's work is one more operator with its number, such as AddmmBackward0. */
    if (is_in_backward && span->span.correlation == thread->node_number)
        return;
    struct remembered_call *table = is_in_backward ? calls->of_recomputation : calls->of_forward;
    struct remembered_call *slot = &table[key_of(span) % REMEMBERED];
    slot->key = key_of(span);
    slot->site.module = innermost_at(&thread->modules, span->time);
    slot->site.call = innermost_at(&thread->calls, span->time);
}

static bool look_up(const struct remembered_call *table, const struct record *node, struct call_site *site)
{
    const struct remembered_call *slot = &table[key_of(node) % REMEMBERED];
    if (slot->key != key_of(node))
        return false;
    *site = slot->site;
    return true;
}

bool forward_calls_find(struct forward_calls *calls, const struct record *node, struct call_site *site)
{
    struct thread_calls *thread = &calls->threads[node->thread];
    bool is_nested = node->time < thread->backward_until;
    thread->backward_until = MAXIMUM(thread->backward_until, node->span.end);
    thread->node_number = node->span.correlation;
    /* UNKNOWN is below 0 too. */
    if (node->span.correlation < 0)
        return false;
    if (is_nested && look_up(calls->of_recomputation, node, site))
        return true;
    /* With create_graph=True, the operators of one backward pass are the forward pass of the next. */
    return look_up(calls->of_forward, node, site) || look_up(calls->of_recomputation, node, site);
}

void forward_calls_free(struct forward_calls *calls)
{
    for (uint32_t i = 0; i < calls->thread_count; i++) {
        free(calls->threads[i].modules.items);
        free(calls->threads[i].calls.items);
    }
    free(calls->threads);
    free(calls->of_forward);
    free(calls->of_recomputation);
    free(calls);
}
