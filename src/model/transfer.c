#include "model/transfer.h"

#include "base/alloc.h"
#include "base/names.h"
#include "store/cursor.h"

#include <stdlib.h>

/* Each list gives the builder's number by the trace's, or NAME_NONE until a record needs it. */
struct transfer {
    struct builder *builder;
    const struct trace *from;
    struct transfer_request request;
    uint32_t *names;
    uint32_t *shapes;
    uint32_t *threads; /* NAME_NONE for a thread of another process */
    uint32_t *devices;
};

static uint32_t *new_numbers(size_t count)
{
    uint32_t *numbers = alloc_zeroed(count, sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = NAME_NONE;
    return numbers;
}

static bool is_wanted_process(const struct transfer *transfer, struct slice process)
{
    if (transfer->request.process == NAME_NONE)
        return true;
    /* An event that names no process must not be lost, so it goes with the first. */
    if (process.length == 0)
        return transfer->request.process == 0;
    return names_find(&transfer->from->processes, process) == transfer->request.process;
}

/* Gives the record the builder's number for its thread. Returns false if the record is another process's. */
static bool renumber_thread(const struct transfer *transfer, struct record *record)
{
    if (record->thread == NAME_NONE)
        return is_wanted_process(transfer, slice_of(""));
    record->thread = transfer->threads[record->thread];
    return record->thread != NAME_NONE;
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
    if (device->product[0] != '\0')
        builder_set_product(transfer->builder, number, device->product);
    transfer->devices[old_number] = number;
    return true;
}

/* Copies the cursor's memory events, and closes it. */
static bool copy_memory_events(struct transfer *transfer, struct cursor *cursor, struct error *error)
{
    bool copied = true;
    const struct record *next;
    while ((next = cursor_next(cursor))) {
        struct record event = *next;
        if (!renumber_thread(transfer, &event))
            continue;
        if (transfer->devices[event.device] == NAME_NONE)
            copied = add_device(transfer, event.device, error);
        if (!copied)
            break;
        event.device = (uint16_t)transfer->devices[event.device];
        event.time += transfer->request.shift;
        builder_add_record(transfer->builder, &event);
    }
    cursor_close(cursor);
    return copied;
}

static uint32_t new_name(struct transfer *transfer, uint32_t old)
{
    if (transfer->names[old] == NAME_NONE)
        transfer->names[old] = builder_add_name(transfer->builder, names_slice(&transfer->from->names, old));
    return transfer->names[old];
}

/* Copies the cursor's spans, and closes it. */
static void copy_spans(struct transfer *transfer, struct cursor *cursor)
{
    const struct record *next;
    while ((next = cursor_next(cursor))) {
        struct record span = *next;
        if (span.kind == RECORD_LAUNCH && transfer->request.process != NAME_NONE)
            continue;
        if (!renumber_thread(transfer, &span))
            continue;
        span.span.name = new_name(transfer, span.span.name);
        if (span.flags & RECORD_JOINED)
            span.span.category = new_name(transfer, span.span.category);
        if (span.span.shapes != NAME_NONE) {
            uint32_t *shapes = &transfer->shapes[span.span.shapes];
            if (*shapes == NAME_NONE)
                *shapes = builder_add_shapes(transfer->builder,
                                             names_slice(&transfer->from->shapes, span.span.shapes));
            span.span.shapes = *shapes;
        }
        span.time += transfer->request.shift;
        span.span.end += transfer->request.shift;
        builder_add_record(transfer->builder, &span);
    }
    cursor_close(cursor);
}

bool transfer_records(struct builder *builder, struct trace *from, struct transfer_request request,
                      struct error *error)
{
    struct transfer transfer = {
        .builder = builder,
        .from = from,
        .request = request,
        .names = new_numbers(names_count(&from->names)),
        .shapes = new_numbers(names_count(&from->shapes)),
        .threads = new_numbers(names_count(&from->threads)),
        .devices = new_numbers(from->devices.count),
    };
    for (uint32_t i = 0; i < names_count(&from->threads); i++) {
        struct thread_name name = trace_thread_name(from, i);
        if (is_wanted_process(&transfer, name.process))
            transfer.threads[i] = builder_add_thread(builder, name);
    }
    bool copied = copy_memory_events(&transfer, trace_open_memory_events(from), error);
    copy_spans(&transfer, trace_open_host_spans(from));
    if (request.process == NAME_NONE)
        copy_spans(&transfer, trace_open_gpu_spans(from));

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

bool transfer_process(struct trace *part, struct trace *whole, uint32_t process, struct error *error)
{
    /* The header's rank is at best that of one of the processes, so none of them gets it. */
    struct builder *builder = builder_new(part);
    builder_set_clock_base(builder, whole->clock_base);
    ARRAY_EACH (cycle, whole->cycles)
        builder_add_cycle(builder, *cycle);
    ARRAY_EACH (doubt, whole->damage.doubts)
        builder_add_doubt(builder, doubt->start, doubt->end);
    damage_add_all(&part->damage, NULL, &whole->damage);

    bool built = false;
    if (transfer_records(builder, whole, (struct transfer_request){.process = process}, error))
        built = builder_finish(builder, error);
    builder_free(builder);

    /* A process that neither launches nor allocates on a GPU, beside one that does, has no part in it. */
    bool is_on_cpu = !part->has.launches && !trace_has_gpu_memory(part) && trace_has_gpu_memory(whole);
    part->has.unassigned_gpu_work = whole->has.gpu_work && !is_on_cpu;
    return built;
}
