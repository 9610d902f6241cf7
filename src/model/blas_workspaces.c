#include "model/blas_workspaces.h"

#include "model/pytorch.h"

#include <stdlib.h>

/* A product that holds more blocks at once is no plain call of cuBLAS, and the further ones are ignored. */
enum { MOST_KEPT = 8 };

/* The matrix product that began last on a thread. */
struct product {
    int64_t own_from; /* the end of the operators that have begun since, such as those that copy an input */
    int64_t end;
    record_list kept; /* its allocations that it has not freed, in order */
};

/* Adds a mark for each block that the product has kept beside its result. */
static void end_product(struct trace *trace, struct product *product, record_list *marks)
{
    ARRAY_EACH (block, product->kept) {
        const struct record *result = product->kept.items;
        if (block == result || block->device != result->device)
            continue;
        char *name = pytorch_name_workspace_frame(block->memory.address);
        *ARRAY_PUSH(*marks) = (struct record){
            .kind = RECORD_FRAME,
            .time = block->time,
            .thread = block->thread,
            .span = {.end = block->time + 1, .name = names_add(&trace->names, slice_of(name))},
        };
        free(name);
    }
    product->kept.count = 0;
}

static void add_event(struct product *product, const struct record *event)
{
    /* In whole microseconds, an allocation at either end may be that of a neighbouring operator. */
    bool is_own = event->time > product->own_from && event->time < product->end;
    if (event->memory.bytes > 0 && is_own && product->kept.count < MOST_KEPT)
        *ARRAY_PUSH(product->kept) = *event;
    if (event->memory.bytes > 0 || event->time > product->end)
        return;

    /* Some releases of PyTorch take a new workspace for each call, and free it again. */
    size_t count = 0;
    ARRAY_EACH (block, product->kept)
        if (block->device != event->device || block->memory.address != event->memory.address)
            product->kept.items[count++] = *block;
    product->kept.count = count;
}

static bool has_gpu_addresses(const struct trace *trace)
{
    ARRAY_EACH (device, trace->devices)
        if (device_is_accelerator(device->key) && device->addressed > 0)
            return true;
    return false;
}

/* Appends the marks, in no order. */
static void find_marks(struct trace *trace, record_list *marks)
{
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
        for (; span && span->time <= event->time; span = cursor_next(spans)) {
            struct product *product = &products[span->thread];
            if (span->kind == RECORD_OPERATOR && is_product[span->span.name]) {
                end_product(trace, product, marks);
                product->own_from = span->time;
                product->end = span->span.end;
            } else if (span->kind == RECORD_OPERATOR) {
                product->own_from = MAXIMUM(product->own_from, span->span.end);
            }
        }
        add_event(&products[event->thread], event);
    }
    cursor_close(events);
    cursor_close(spans);

    for (uint32_t thread = 0; thread < names_count(&trace->threads); thread++) {
        end_product(trace, &products[thread], marks);
        free(products[thread].kept.items);
    }
    free(products);
    free(is_product);
}

void blas_workspaces_mark(struct trace *trace)
{
    if (!trace->has.operators || trace->has.stacks || !has_gpu_addresses(trace))
        return;
    record_list marks = {0};
    record_list spare = {0};
    find_marks(trace, &marks);
    record_sort(&marks, &spare);
    store_add(&trace->loop_spans, marks.items, marks.count);
    store_seal(&trace->loop_spans);
    free(marks.items);
    free(spare.items);
}
