#include "model/transfer.h"

#include "base/alloc.h"
#include "base/names.h"
#include "store/cursor.h"

#include <stdlib.h>

/* Each list gives 1 more than the builder's number by the trace's, or 0 until a record needs it. */
struct transfer {
    struct builder *builder;
    const struct trace *from;
    int64_t shift;
    uint32_t *names;
    uint32_t *shapes;
    uint32_t *threads;
    uint32_t *devices;
};

static uint32_t new_thread(struct transfer *transfer, uint32_t old)
{
    if (old == NAME_NONE)
        return NAME_NONE;
    if (transfer->threads[old] == 0)
        transfer->threads[old] =
            1 + builder_add_thread(transfer->builder, trace_thread_name(transfer->from, old));
    return transfer->threads[old] - 1;
}

static bool add_device(struct transfer *transfer, uint16_t old_number, struct error *error)
{
    const struct device *device = &transfer->from->devices.items[old_number];
    uint16_t number;
    bool added = device_is_counter(device->key)
                     ? builder_add_counter(transfer->builder, device->name, &number, error)
                     : builder_add_device(transfer->builder, device->key, &number, error);
    if (!added)
        return false;
    if (device->capacity != UNKNOWN)
        builder_set_capacity(transfer->builder, number, device->capacity);
    if (device->room != UNKNOWN)
        builder_set_room(transfer->builder, number, device->room);
    if (device->product[0] != '\0')
        builder_set_product(transfer->builder, number, device->product);
    transfer->devices[old_number] = 1 + (uint32_t)number;
    return true;
}

/* Copies the cursor's memory events, and closes it. */
static bool copy_memory_events(struct transfer *transfer, struct cursor *cursor, struct error *error)
{
    bool copied = true;
    const struct record *next;
    while ((next = cursor_next(cursor))) {
        struct record event = *next;
        event.thread = new_thread(transfer, event.thread);
        if (transfer->devices[event.device] == 0)
            copied = add_device(transfer, event.device, error);
        if (!copied)
            break;
        event.device = (uint16_t)(transfer->devices[event.device] - 1);
        event.time += transfer->shift;
        builder_add_record(transfer->builder, &event);
    }
    cursor_close(cursor);
    return copied;
}

static uint32_t new_name(struct transfer *transfer, uint32_t old)
{
    if (transfer->names[old] == 0)
        transfer->names[old] =
            1 + builder_add_name(transfer->builder, names_slice(&transfer->from->names, old));
    return transfer->names[old] - 1;
}

/* Copies the cursor's spans, and closes it. */
static void copy_spans(struct transfer *transfer, struct cursor *cursor)
{
    const struct record *next;
    while ((next = cursor_next(cursor))) {
        struct record span = *next;
        span.thread = new_thread(transfer, span.thread);
        span.span.name = new_name(transfer, span.span.name);
        if (span.flags & RECORD_JOINED)
            span.span.category = new_name(transfer, span.span.category);
        if (span.span.shapes != NAME_NONE) {
            uint32_t *shapes = &transfer->shapes[span.span.shapes];
            if (*shapes == 0)
                *shapes = 1 + builder_add_shapes(transfer->builder,
                                                 names_slice(&transfer->from->shapes, span.span.shapes));
            span.span.shapes = *shapes - 1;
        }
        span.time += transfer->shift;
        span.span.end += transfer->shift;
        builder_add_record(transfer->builder, &span);
    }
    cursor_close(cursor);
}

struct transfer_request transfer_everything(struct trace *from, int64_t shift)
{
    return (struct transfer_request){.shift = shift,
                                     .memory_events = trace_open_memory_events(from),
                                     .host_spans = trace_open_host_spans(from),
                                     .gpu_spans = trace_open_gpu_spans(from)};
}

bool transfer_records(struct builder *builder, struct trace *from, struct transfer_request request,
                      struct error *error)
{
    struct transfer transfer = {
        .builder = builder,
        .from = from,
        .shift = request.shift,
        .names = alloc_zeroed(names_count(&from->names), sizeof *transfer.names),
        .shapes = alloc_zeroed(names_count(&from->shapes), sizeof *transfer.shapes),
        .threads = alloc_zeroed(names_count(&from->threads), sizeof *transfer.threads),
        .devices = alloc_zeroed(from->devices.count, sizeof *transfer.devices),
    };
    bool copied = copy_memory_events(&transfer, request.memory_events, error);
    copy_spans(&transfer, request.host_spans);
    if (request.gpu_spans)
        copy_spans(&transfer, request.gpu_spans);

    builder_count_events(builder, (uint64_t)from->event_count);
    builder_count_async_spans(builder, (uint64_t)from->async_spans);
    builder_set_producer(builder, from->producer);
    builder_add_lacks(builder, from->lacks);
    if (from->cut_until != UNKNOWN)
        builder_cut_until(builder, from->cut_until + request.shift);
    for (uint32_t i = 0; i < names_count(&from->listed_counters); i++)
        builder_list_counter(builder, names_slice(&from->listed_counters, i));
    builder_add_work(builder, extent_shifted(from->work, request.shift));
    if (from->marks_operators)
        builder_note_operators(builder);

    free(transfer.names);
    free(transfer.shapes);
    free(transfer.threads);
    free(transfer.devices);
    if (!copied)
        return false;
    return trace_check(from, error);
}
