#include "model/builder.h"

#include "base/alloc.h"
#include "base/names.h"
#include "base/text.h"
#include "base/units.h"
#include "base/unknown.h"
#include "model/blas_workspaces.h"
#include "model/forward_passes.h"
#include "model/limits.h"
#include "model/optimizer_steps.h"
#include "model/restarts.h"
#include "store/store.h"

#include <stdlib.h>

/* While fewer bytes than this have moved, every sum of sizes stays within 64 bits. */
#define MOST_BYTES_MOVED (UINT64_C(1) << 62)

/* The records that wait to go into one of the trace's stores. */
struct store_queue {
    struct store *store;
    record_list waiting;
    /* This notes from a sorted batch what the trace is to know without a sweep. */
    void (*summarise)(struct builder *builder, const record_list *batch);
};

/* The earliest span so far of some class. */
struct earliest_span {
    bool found;
    int64_t time;
    uint32_t thread;
};

struct builder {
    struct trace *trace;
    struct store_queue memory_events;
    struct store_queue host_spans;
    struct store_queue gpu_spans;
    struct names device_keys; /* the bytes of each key, by the device's number */
    struct names counters;    /* their names, by their ids */

    uint64_t bytes_moved;    /* it stops growing at MOST_BYTES_MOVED */
    int64_t span_time;       /* the lengths of all spans */
    uint32_t memory_thread;  /* of the latest memory event, whose process has been noted */
    uint32_t memory_process; /* of the latest one that names a process */
    uint32_t working_thread; /* of the latest step, operator or launch; NAME_NONE before the first */
    bool may_have_shared;
    int64_t other_spans;
    struct earliest_span first_known; /* operator or annotation */
    struct earliest_span first_other;

    /* Scratch space. */
    struct buffer text;
    record_list spare;
    record_list loop_spans;
    ARRAY(bool) tells_of_loop; /* by the number of a name, as far as frames have needed */
};

/* What the trace is to know without a sweep */

static void note_process(struct builder *builder, uint32_t thread)
{
    builder->memory_thread = thread;
    if (thread == NAME_NONE)
        return;
    struct slice process = trace_thread_name(builder->trace, thread).process;
    if (process.length > 0)
        builder->memory_process = names_add(&builder->trace->processes, process);
}

static void summarise_memory_events(struct builder *builder, const record_list *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        const struct record *event = &batch->items[i];
        struct device *device = &builder->trace->devices.items[event->device];
        device_add_event(device, event);
        if (event->thread != builder->memory_thread && !builder->trace->has.stacks)
            note_process(builder, event->thread);
        if (event->kind == RECORD_FAILURE)
            continue;
        if (device->events > 1 && device->latest_process != builder->memory_process)
            device->is_of_several_processes = true;
        device->latest_process = builder->memory_process;
        extent_add(&builder->trace->memory, event->time, event->time);
        if (builder->bytes_moved < MOST_BYTES_MOVED)
            builder->bytes_moved += (uint64_t)llabs(event->memory.bytes);
        if (device_may_be_shared(device, event))
            builder->may_have_shared = true;
    }
}

static void keep_if_earliest(struct earliest_span *earliest, const struct record *span)
{
    if (!earliest->found || span->time < earliest->time)
        *earliest = (struct earliest_span){.found = true, .time = span->time, .thread = span->thread};
}

static void note_working_thread(struct builder *builder, uint32_t thread)
{
    struct trace *trace = builder->trace;
    if (builder->working_thread != NAME_NONE) {
        struct slice earlier = trace_thread_name(trace, builder->working_thread).process;
        if (!slice_equals(earlier, trace_thread_name(trace, thread).process))
            trace->has.work_of_several_processes = true;
    }
    builder->working_thread = thread;
}

static bool is_frame_of_loop(struct builder *builder, const struct record *span)
{
    if (span->kind != RECORD_FRAME)
        return false;
    for (uint32_t i = (uint32_t)builder->tells_of_loop.count; i <= span->span.name; i++) {
        const char *name = names_text(&builder->trace->names, i);
        *ARRAY_PUSH(builder->tells_of_loop) =
            pytorch_purpose_of_frame(name) != PURPOSE_UNKNOWN || pytorch_states_zeroing(name);
    }
    return builder->tells_of_loop.items[span->span.name];
}

static void summarise_host_span(struct builder *builder, const struct record *span)
{
    struct trace *trace = builder->trace;
    bool is_work =
        (span->flags & RECORD_STEP) || span->kind == RECORD_OPERATOR || span->kind == RECORD_LAUNCH;
    if (span->thread != builder->working_thread && is_work)
        note_working_thread(builder, span->thread);
    if (span->flags & RECORD_STEP)
        *ARRAY_PUSH(trace->steps) = *span;
    switch (span->kind) {
    case RECORD_OPERATOR:
        if (!(span->flags & RECORD_BACKWARD))
            trace->has.operators = true;
        trace->marks_operators = true;
        keep_if_earliest(&builder->first_known, span);
        break;
    case RECORD_ANNOTATION:
        if (!forward_passes_is_mark(trace_span_name(trace, span)))
            keep_if_earliest(&builder->first_known, span);
        break;
    case RECORD_OTHER:
        trace->has.operators = true;
        builder->other_spans++;
        keep_if_earliest(&builder->first_other, span);
        break;
    case RECORD_FRAME:
        trace->has.frames = trace->has.frames || !is_frame_of_loop(builder, span);
        break;
    case RECORD_LAUNCH:
        trace->has.launches = true;
        break;
    default:
        break;
    }
}

static void add_span_time(struct builder *builder, const record_list *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        int64_t length = batch->items[i].span.end - batch->items[i].time;
        if (__builtin_add_overflow(builder->span_time, length, &builder->span_time))
            builder->trace->has_endless_spans = true;
    }
}

static void summarise_host_spans(struct builder *builder, const record_list *batch)
{
    add_span_time(builder, batch);
    builder->loop_spans.count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const struct record *span = &batch->items[i];
        summarise_host_span(builder, span);
        if ((span->flags & (RECORD_STEP | RECORD_PHASE | RECORD_BACKWARD)) || is_frame_of_loop(builder, span))
            *ARRAY_PUSH(builder->loop_spans) = *span;
    }
    store_add(&builder->trace->loop_spans, builder->loop_spans.items, builder->loop_spans.count);
}

static void summarise_gpu_spans(struct builder *builder, const record_list *batch)
{
    add_span_time(builder, batch);
    if (batch->count > 0)
        builder->trace->has.gpu_work = true;
}

/* Starting and freeing */

struct builder *builder_new(struct trace *trace)
{
    struct builder *builder = alloc_zeroed(1, sizeof *builder);
    *builder = (struct builder){
        .trace = trace,
        .memory_events = {.store = &trace->memory_events, .summarise = summarise_memory_events},
        .host_spans = {.store = &trace->host_spans, .summarise = summarise_host_spans},
        .gpu_spans = {.store = &trace->gpu_spans, .summarise = summarise_gpu_spans},
        .memory_thread = NAME_NONE,
        .working_thread = NAME_NONE,
    };
    trace->rank = UNKNOWN;
    trace->world_size = UNKNOWN;
    trace->cut_until = UNKNOWN;
    return builder;
}

void builder_free(struct builder *builder)
{
    free(builder->memory_events.waiting.items);
    free(builder->host_spans.waiting.items);
    free(builder->gpu_spans.waiting.items);
    names_free(&builder->device_keys);
    names_free(&builder->counters);
    buffer_free(&builder->text);
    free(builder->spare.items);
    free(builder->loop_spans.items);
    free(builder->tells_of_loop.items);
    free(builder);
}

/* Names, stacks and devices */

static uint32_t add_repaired(struct builder *builder, struct names *names, struct slice text)
{
    builder->text.length = 0;
    text_repair(&builder->text, text);
    return names_add(names, buffer_slice(&builder->text));
}

uint32_t builder_add_name(struct builder *builder, struct slice name)
{
    return add_repaired(builder, &builder->trace->names, name);
}

struct slice builder_name(const struct builder *builder, uint32_t number)
{
    return names_slice(&builder->trace->names, number);
}

uint32_t builder_add_shapes(struct builder *builder, struct slice shapes)
{
    builder->trace->has.shapes = true;
    return add_repaired(builder, &builder->trace->shapes, shapes);
}

uint32_t builder_add_thread(struct builder *builder, struct thread_name name)
{
    thread_key_write(&builder->text, name);
    return names_add(&builder->trace->threads, buffer_slice(&builder->text));
}

void builder_use_stacks(struct builder *builder, uint32_t main_thread)
{
    builder->trace->is_snapshot = true;
    builder->trace->has.stacks = true;
    builder->trace->main_thread = main_thread;
}

uint32_t builder_add_stack(struct builder *builder, const carried_frame_list *frames,
                           struct carried_stack facts)
{
    struct trace *trace = builder->trace;
    facts.first = trace->stacks.frames.count;
    facts.count = frames->count;
    ARRAY_EACH (frame, *frames) {
        *ARRAY_PUSH(trace->stacks.frames) = *frame;
        if (frame->kind == CARRIED_CALL)
            trace->has.frames = true;
        if (frame->kind == CARRIED_OPERATOR)
            trace->has.operators = true;
    }
    *ARRAY_PUSH(trace->stacks.list) = facts;
    return (uint32_t)trace->stacks.list.count - 1;
}

const struct stacks *builder_stacks(const struct builder *builder)
{
    return &builder->trace->stacks;
}

void builder_add_package(struct builder *builder, struct slice name)
{
    add_repaired(builder, &builder->trace->stacks.packages, name);
}

void builder_add_older_block(struct builder *builder, struct older_block block)
{
    *ARRAY_PUSH(builder->trace->older.blocks) = block;
}

void builder_add_older_segment(struct builder *builder, struct older_segment segment)
{
    *ARRAY_PUSH(builder->trace->older.segments) = segment;
}

void builder_set_layout(struct builder *builder, struct allocator_info *allocator)
{
    builder->trace->allocator = *allocator;
    *allocator = (struct allocator_info){0};
    builder->trace->has.layout = true;
}

void builder_note_no_clock(struct builder *builder)
{
    builder->trace->has.no_clock = true;
}

bool builder_add_device(struct builder *builder, struct device_key key, uint16_t *number, struct error *error)
{
    struct trace *trace = builder->trace;
    struct slice bytes = {.data = (const char *)&key, .length = sizeof key};
    uint32_t found = names_add(&builder->device_keys, bytes);
    if (found >= BUILDER_MOST_DEVICES) {
        error_set(error, "it has more than 1,024 devices, which is the limit for one run");
        if (device_is_counter(key))
            error_advise(error, "choose fewer with --counter");
        else
            error_advise(error, "check the Device Id of its memory events");
        return false;
    }
    if (found == trace->devices.count) {
        struct device device = {.key = key, .capacity = UNKNOWN, .room = UNKNOWN};
        device_write_name(key, device.name, sizeof device.name);
        *ARRAY_PUSH(trace->devices) = device;
    }
    *number = (uint16_t)found;
    if (device_is_shared(key)) {
        trace->has.shared = true;
        trace->shared_device = *number;
    }
    return true;
}

bool builder_add_counter(struct builder *builder, const char *name, uint16_t *number, struct error *error)
{
    uint32_t id = names_add(&builder->counters, slice_of(name));
    struct device_key key = {.type = DEVICE_TYPE_COUNTER, .id = (int32_t)id};
    if (!builder_add_device(builder, key, number, error))
        return false;
    text_copy_fitting(builder->trace->devices.items[*number].name, DEVICE_NAME_SIZE, name);
    builder->trace->has.counters = true;
    return true;
}

void builder_list_counter(struct builder *builder, struct slice choice)
{
    names_add(&builder->trace->listed_counters, choice);
}

/* Records */

static struct store_queue *queue_for(struct builder *builder, const struct record *record)
{
    if (!record_is_span(record))
        return &builder->memory_events;
    if (record->kind == RECORD_GPU)
        return &builder->gpu_spans;
    return &builder->host_spans;
}

static void store_batch(struct builder *builder, struct store_queue *queue, const record_list *batch)
{
    queue->summarise(builder, batch);
    store_add(queue->store, batch->items, batch->count);
}

static void store_waiting(struct builder *builder, struct store_queue *queue)
{
    record_sort(&queue->waiting, &builder->spare);
    store_batch(builder, queue, &queue->waiting);
    queue->waiting.count = 0;
}

void builder_add_record(struct builder *builder, const struct record *record)
{
    struct store_queue *queue = queue_for(builder, record);
    *ARRAY_PUSH(queue->waiting) = *record;
    if (queue->waiting.count == BUILDER_BATCH_RECORDS)
        store_waiting(builder, queue);
}

void builder_add_batch(struct builder *builder, const record_list *batch)
{
    if (batch->count == 0)
        return;
    struct store_queue *queue = queue_for(builder, &batch->items[0]);
    /* A store settles ties by the order of its batches, and the waiting records came first. */
    store_waiting(builder, queue);
    store_batch(builder, queue, batch);
}

bool builder_check(const struct builder *builder, struct error *error)
{
    const struct trace *trace = builder->trace;
    if (names_size(&trace->names) + names_size(&trace->shapes) + names_size(&trace->threads) >
        run_limits.name_bytes) {
        error_set(error, "its distinct names take more than %s, which is the limit",
                  units_bytes((int64_t)run_limits.name_bytes).text);
        error_advise(error, "leave numbers that never repeat out of the names, or record fewer steps");
        return false;
    }
    return trace_check(trace, error);
}

const struct trace *builder_peek(struct builder *builder)
{
    store_waiting(builder, &builder->memory_events);
    return builder->trace;
}

/* What else the file says */

void builder_count_events(struct builder *builder, uint64_t count)
{
    builder->trace->event_count += (int64_t)count;
}

void builder_count_async_spans(struct builder *builder, uint64_t count)
{
    builder->trace->async_spans += (int64_t)count;
}

void builder_set_recording(struct builder *builder, int64_t steps)
{
    builder->trace->producer = PRODUCER_RECORD;
    builder->trace->recorded_steps = steps;
}

void builder_set_producer(struct builder *builder, enum producer producer)
{
    builder->trace->producer = producer;
}

void builder_add_lacks(struct builder *builder, unsigned lacks)
{
    builder->trace->lacks |= lacks;
}

void builder_cut_until(struct builder *builder, int64_t time)
{
    /* UNKNOWN is below every time. */
    builder->trace->cut_until = MAXIMUM(builder->trace->cut_until, time);
}

void builder_add_note(struct builder *builder, const char *cause, const char *detail)
{
    findings_add(&builder->trace->notes, SEVERITY_NOTE, "%s", cause);
    findings_advise(&builder->trace->notes, "%s", detail);
}

void builder_add_work(struct builder *builder, struct extent work)
{
    extent_merge(&builder->trace->work, work);
}

void builder_note_operators(struct builder *builder)
{
    builder->trace->marks_operators = true;
}

void builder_set_capacity(struct builder *builder, uint16_t device, int64_t bytes)
{
    builder->trace->devices.items[device].capacity = bytes;
}

void builder_set_room(struct builder *builder, uint16_t device, int64_t bytes)
{
    builder->trace->devices.items[device].room = bytes;
}

void builder_set_product(struct builder *builder, uint16_t device, const char *product)
{
    text_copy_fitting(builder->trace->devices.items[device].product, DEVICE_PRODUCT_SIZE, product);
}

void builder_set_rank(struct builder *builder, int64_t rank, int64_t world_size)
{
    builder->trace->rank = rank;
    builder->trace->world_size = world_size;
}

void builder_set_host(struct builder *builder, const char *host)
{
    free(builder->trace->host);
    builder->trace->host = alloc_text(host);
}

void builder_set_clock_base(struct builder *builder, int64_t base)
{
    builder->trace->clock_base = base;
}

void builder_add_cycle(struct builder *builder, struct cycle cycle)
{
    cycle_list *cycles = &builder->trace->cycles;
    if (cycles->count > 0) {
        struct extent *previous = &ARRAY_LAST(*cycles).extent;
        previous->end = MINIMUM(previous->end, cycle.extent.start);
    }
    *ARRAY_PUSH(*cycles) = cycle;
}

void builder_add_doubt(struct builder *builder, int64_t from, int64_t to)
{
    struct damage *damage = &builder->trace->damage;
    *ARRAY_PUSH(damage->doubts) = (struct extent){.any = true, .start = from, .end = to};
    if (from == -LATEST_TIME || to == LATEST_TIME)
        damage->beyond_totals = true;
}

void builder_add_damage(struct builder *builder, enum damage_cost cost, const char *cause,
                        const char *consequence)
{
    damage_add(&builder->trace->damage, cost, cause, consequence);
}

void builder_set_extras(struct builder *builder, struct trace_extras *extras)
{
    builder->trace->extras = extras;
}

/* Finishing */

static void close_queue(struct builder *builder, struct store_queue *queue)
{
    store_waiting(builder, queue);
    store_seal(queue->store);
}

static void close_host_spans(struct builder *builder)
{
    close_queue(builder, &builder->host_spans);
    store_seal(&builder->trace->loop_spans);
}

static void imply_steps(struct builder *builder)
{
    struct trace *trace = builder->trace;
    optimizer_steps_imply(trace);
    /* A snapshot has no other spans to be timed by, so its steps join those. */
    if (trace->is_snapshot) {
        record_list steps = trace->steps;
        trace->steps = (record_list){0};
        builder_add_batch(builder, &steps);
        close_host_spans(builder);
        free(steps.items);
    }
}

bool builder_finish(struct builder *builder, struct error *error)
{
    struct trace *trace = builder->trace;
    close_queue(builder, &builder->memory_events);
    close_host_spans(builder);
    close_queue(builder, &builder->gpu_spans);
    blas_workspaces_mark(trace);

    record_sort(&trace->steps, &builder->spare);
    if (!trace->has.stacks) {
        if (trace->steps.count > 0)
            trace->main_thread = trace->steps.items[0].thread;
        else if (builder->first_known.found)
            trace->main_thread = builder->first_known.thread;
        else
            trace->main_thread = builder->first_other.thread;
    }
    if (trace->marks_operators)
        trace->unranked_spans = builder->other_spans;
    /* A run whose very first request failed still has something to show. */
    if (!trace->memory.any) {
        ARRAY_EACH (device, trace->devices)
            if (device->has_failure)
                extent_add(&trace->memory, device->first_failure.time, device->first_failure.time);
    }

    if (trace->steps.count == 0)
        imply_steps(builder);
    if (builder->may_have_shared || trace->has.shared)
        trace_add_shared_device(trace);
    if (trace->cycles.count > 1)
        restarts_find(trace);

    if (builder->bytes_moved >= MOST_BYTES_MOVED) {
        error_set(error, "its memory events move more than 4 EiB in all, which cannot be added up");
        error_advise(error, "check their Bytes");
        return false;
    }
    return trace_check(trace, error);
}
