#include "model/blas_workspaces.h"

#include "model/pytorch.h"

#include <stdlib.h>

/* The matrix product that began last on a thread. */
struct product {
    bool has_begun;
    bool has_result;
    uint16_t device; /* of the result */
    int64_t end;
    int64_t own_from; /* the end of the operators that have begun since, such as those that copy an input */
};

static void add_operator(struct product *product, const struct record *span, const char *name)
{
    if (pytorch_is_matrix_product(name))
        *product = (struct product){.has_begun = true, .end = span->span.end, .own_from = span->time};
    else
        product->own_from = MAXIMUM(product->own_from, span->span.end);
}

static void add_allocation(struct product *product, const struct record *event, record_list *workspaces)
{
    if (!product->has_begun || event->time < product->own_from || event->time >= product->end)
        return;
    if (product->has_result && product->device == event->device)
        *ARRAY_PUSH(*workspaces) = *event;
    product->has_result = true;
    product->device = event->device;
}

record_list blas_workspaces_find(struct trace *trace)
{
    record_list workspaces = {0};
    if (!trace->has.operators || trace->has.stacks || !trace_has_gpu_memory(trace))
        return workspaces;
    int64_t until = trace->steps.count > 1 ? trace->steps.items[1].time : LATEST_TIME;
    struct product *products = alloc_zeroed(names_count(&trace->threads), sizeof *products);
    struct cursor *spans = trace_open_host_spans(trace);
    struct cursor *events = trace_open_memory_events(trace);
    const struct record *span = cursor_next(spans);
    const struct record *event;
    while ((event = cursor_next(events)) && event->time < until) {
        if (event->kind != RECORD_MEMORY || event->memory.bytes <= 0 ||
            !device_is_accelerator(trace->devices.items[event->device].key))
            continue;
        for (; span && span->time <= event->time; span = cursor_next(spans))
            if (span->kind == RECORD_OPERATOR)
                add_operator(&products[span->thread], span, trace_span_name(trace, span));
        add_allocation(&products[event->thread], event, &workspaces);
    }
    cursor_close(events);
    cursor_close(spans);
    free(products);
    return workspaces;
}
