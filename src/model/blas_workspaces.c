#include "model/blas_workspaces.h"

#include "model/pytorch.h"

#include <stdlib.h>

/* The matrix product that began last on a thread. */
struct product {
    int64_t own_from; /* the end of the operators that have begun since, such as those that copy an input */
    int64_t end;
    uint16_t device; /* of the result */
    bool has_begun;
    bool has_result;
};

static void add_operator(struct product *product, const struct record *span, bool is_product)
{
    if (is_product)
        *product = (struct product){.has_begun = true, .end = span->span.end, .own_from = span->time};
    else
        product->own_from = MAXIMUM(product->own_from, span->span.end);
}

static bool frees(const struct record *event, const struct record *allocation)
{
    return event->device == allocation->device && event->memory.address == allocation->memory.address &&
           event->memory.bytes == -allocation->memory.bytes;
}

static void add_event(struct product *product, const struct record *event, record_list *workspaces)
{
    if (!product->has_begun || event->time < product->own_from || event->time > product->end)
        return;
    if (event->memory.bytes <= 0) {
        /* Some releases of PyTorch take a new workspace for each call. */
        if (workspaces->count > 0 && frees(event, &ARRAY_LAST(*workspaces)))
            workspaces->count--;
    } else if (event->time < product->end) {
        if (product->has_result && product->device == event->device)
            *ARRAY_PUSH(*workspaces) = *event;
        product->has_result = true;
        product->device = event->device;
    }
}

static bool has_gpu_addresses(const struct trace *trace)
{
    ARRAY_EACH (device, trace->devices)
        if (device_is_accelerator(device->key) && device->addressed > 0)
            return true;
    return false;
}

/* Returns the allocations in order. The caller frees the items. */
static record_list find_workspaces(struct trace *trace)
{
    record_list workspaces = {0};
    bool *is_product = alloc_zeroed(names_count(&trace->names), sizeof *is_product);
    for (uint32_t name = 0; name < names_count(&trace->names); name++)
        is_product[name] = pytorch_is_matrix_product(names_text(&trace->names, name));
    struct product *products = alloc_zeroed(names_count(&trace->threads), sizeof *products);

    struct cursor *spans = trace_open_host_spans(trace);
    struct cursor *events = trace_open_memory_events(trace);
    const struct record *span = cursor_next(spans);
    const struct record *event;
    while ((event = cursor_next(events))) {
        if (event->kind != RECORD_MEMORY || !device_is_accelerator(trace->devices.items[event->device].key))
            continue;
        for (; span && span->time <= event->time; span = cursor_next(spans))
            if (span->kind == RECORD_OPERATOR)
                add_operator(&products[span->thread], span, is_product[span->span.name]);
        add_event(&products[event->thread], event, &workspaces);
    }
    cursor_close(events);
    cursor_close(spans);
    free(products);
    free(is_product);
    return workspaces;
}

void blas_workspaces_mark(struct trace *trace)
{
    if (!trace->has.operators || trace->has.stacks || !has_gpu_addresses(trace))
        return;
    record_list marks = find_workspaces(trace);
    ARRAY_EACH (mark, marks) {
        *mark = (struct record){
            .kind = RECORD_FRAME,
            .time = mark->time,
            .thread = mark->thread,
            .span = {.end = mark->time + 1, .name = names_add(&trace->names, slice_of(WORKSPACE_FRAME))},
        };
    }
    store_add(&trace->loop_spans, marks.items, marks.count);
    store_seal(&trace->loop_spans);
    free(marks.items);
}
