#include "blocks/forward_calls.h"

#include "base/order.h"
#include "base/unknown.h"
#include "model/open_nodes.h"

#include <stdlib.h>

/* More nodes than one forward pass of any model makes. Numbers count up, so each has a slot until then. */
enum { REMEMBERED = 1 << 17 };

struct open_span {
    uint32_t name;
    uint32_t listed; /* the place of a module's call in the list, or NO_CALL */
    int64_t end;
};

typedef ARRAY(struct open_span) open_span_stack;

struct thread_calls {
    open_span_stack modules;
    open_span_stack calls;
    open_nodes nodes;
};

struct remembered_call {
    uint64_t key; /* the sequence number plus 1; 0 for none */
    struct call_site site;
    uint32_t listed;
};

struct forward_calls {
    const struct names *names;
    struct thread_calls *threads;
    uint32_t thread_count;
    /* Checkpointing runs forward operators inside the backward pass, on a thread that has numbers of its own.
     */
    struct remembered_call *of_forward;
    struct remembered_call *of_recomputation;

    struct time_range listed_range;
    module_call_list *list; /* NULL if there is no such range */
    call_tensor_list *tensors;
};

struct forward_calls *forward_calls_new(uint32_t thread_count, const struct names *names)
{
    struct forward_calls *calls = alloc_zeroed(1, sizeof *calls);
    *calls = (struct forward_calls){
        .names = names,
        .threads = alloc_zeroed(thread_count, sizeof *calls->threads),
        .thread_count = thread_count,
        .of_forward = alloc_zeroed(REMEMBERED, sizeof *calls->of_forward),
        .of_recomputation = alloc_zeroed(REMEMBERED, sizeof *calls->of_recomputation),
    };
    return calls;
}

void forward_calls_list(struct forward_calls *calls, struct time_range range, module_call_list *list,
                        call_tensor_list *tensors)
{
    calls->listed_range = range;
    calls->list = list;
    calls->tensors = tensors;
}

/* Drops the spans that have ended by then, and returns the innermost of the rest. */
static struct open_span innermost_at(open_span_stack *stack, int64_t time)
{
    while (stack->count > 0 && ARRAY_LAST(*stack).end <= time)
        stack->count--;
    return stack->count > 0 ? ARRAY_LAST(*stack) : (struct open_span){.name = NAME_NONE, .listed = NO_CALL};
}

void forward_calls_enter_module(struct forward_calls *calls, const struct record *span)
{
    open_span_stack *stack = &calls->threads[span->thread].modules;
    uint32_t parent = innermost_at(stack, span->time).listed;
    uint32_t listed = NO_CALL;
    if (time_range_holds(calls->listed_range, span->time)) {
        listed = (uint32_t)calls->list->count;
        *ARRAY_PUSH(*calls->list) = (struct module_call){
            .name = span->span.name, .parent = parent, .forward = time_range_of_span(span)};
    }
    *ARRAY_PUSH(*stack) =
        (struct open_span){.name = span->span.name, .listed = listed, .end = span->span.end};
}

void forward_calls_enter_call(struct forward_calls *calls, const struct record *span)
{
    open_span_stack *stack = &calls->threads[span->thread].calls;
    innermost_at(stack, span->time);
    *ARRAY_PUSH(*stack) =
        (struct open_span){.name = span->span.name, .listed = NO_CALL, .end = span->span.end};
}

void forward_calls_add_statement(struct forward_calls *calls, const struct record *span, const char *name)
{
    struct call_tensor tensor = {.call = time_range_of_span(span)};
    if (!time_range_holds(calls->listed_range, span->time) ||
        !pytorch_read_stated_tensor(name, &tensor.kind, &tensor.address))
        return;
    if (tensor.kind != TENSOR_DROPPED) {
        uint32_t listed = innermost_at(&calls->threads[span->thread].modules, span->time).listed;
        if (listed == NO_CALL)
            return;
        tensor.call = calls->list->items[listed].forward;
    }
    *ARRAY_PUSH(*calls->tensors) = tensor;
}

static uint64_t key_of(const struct record *span)
{
    return (uint64_t)span->span.correlation + 1;
}

static void widen_backward(struct module_call *call, struct time_range nodes)
{
    if (time_range_length(call->backward) == 0) {
        call->backward = nodes;
    } else if (time_range_length(nodes) > 0) {
        call->backward.from = MINIMUM(call->backward.from, nodes.from);
        call->backward.to = MAXIMUM(call->backward.to, nodes.to);
    }
}

static const struct remembered_call *look_up(const struct remembered_call *table, const struct record *node)
{
    const struct remembered_call *slot = &table[key_of(node) % REMEMBERED];
    return slot->key == key_of(node) ? slot : NULL;
}

static bool find_node(struct forward_calls *calls, const struct record *node, struct call_site *site)
{
    bool is_nested = calls->threads[node->thread].nodes.count > 1;
    /* UNKNOWN is below 0 too. */
    if (node->span.correlation < 0)
        return false;
    const struct remembered_call *found = is_nested ? look_up(calls->of_recomputation, node) : NULL;
    if (!found)
        found = look_up(calls->of_forward, node);
    /* With create_graph=True, the operators of one backward pass are the forward pass of the next. */
    if (!found)
        found = look_up(calls->of_recomputation, node);
    if (!found)
        return false;
    *site = found->site;
    if (found->listed != NO_CALL)
        widen_backward(&calls->list->items[found->listed], time_range_of_span(node));
    return true;
}

bool forward_calls_find(struct forward_calls *calls, const struct record *node, struct call_site *site)
{
    open_nodes_add(&calls->threads[node->thread].nodes, node);
    return find_node(calls, node, site);
}

const struct record *forward_calls_add_operator(struct forward_calls *calls, const struct record *span,
                                                struct call_site *site)
{
    struct thread_calls *thread = &calls->threads[span->thread];
    const struct record *node = open_nodes_at(&thread->nodes, span->time);
    if (node && open_nodes_is_work(node, span, calls->names)) {
        /* The hooks before the work are no part of the module's call. */
        struct record rest_of_node = *span;
        rest_of_node.span.end = node->span.end;
        return node->span.correlation < 0 && find_node(calls, &rest_of_node, site) ? node : NULL;
    }
    struct remembered_call *table = node ? calls->of_recomputation : calls->of_forward;
    struct open_span module = innermost_at(&thread->modules, span->time);
    table[key_of(span) % REMEMBERED] = (struct remembered_call){
        .key = key_of(span),
        .site = {.module = module.name, .call = innermost_at(&thread->calls, span->time).name},
        .listed = module.listed,
    };
    return NULL;
}

void forward_calls_free(struct forward_calls *calls)
{
    /* So far a node has counted only for its innermost module. */
    for (size_t i = calls->list ? calls->list->count : 0; i > 0; i--) {
        const struct module_call *call = &calls->list->items[i - 1];
        if (call->parent != NO_CALL)
            widen_backward(&calls->list->items[call->parent], call->backward);
    }
    for (uint32_t i = 0; i < calls->thread_count; i++) {
        free(calls->threads[i].modules.items);
        free(calls->threads[i].calls.items);
        free(calls->threads[i].nodes.items);
    }
    free(calls->threads);
    free(calls->of_forward);
    free(calls->of_recomputation);
    free(calls);
}
