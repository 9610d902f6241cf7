#include "model/builder.h"

#include "base/alloc.h"
#include "base/names.h"
#include "base/text.h"
#include "base/unknown.h"
#include "store/store.h"

#include <stdlib.h>

/* Below this, every sum of sizes stays within 64 bits. */
#define MOST_BYTES_MOVED (UINT64_C(1) << 62)

/* Single records wait until there are so many, since a store's memory follows its number of batches. */
enum { RECORDS_IN_A_BATCH = 16384 };

/* The way into one of the trace's stores. */
struct inlet {
    struct store *store;
    record_list waiting;
    /* Takes from a sorted batch what the trace is to know without a sweep. */
    void (*survey)(struct builder *builder, const record_list *batch);
};

/* Of some class of spans. */
struct earliest_span {
    bool found;
    int64_t time;
    uint32_t thread;
};

struct builder {
    struct trace *trace;
    struct inlet memory_events;
    struct inlet host_spans;
    struct inlet gpu_spans;
    struct names device_keys; /* the bytes of each key, by the device's number */

    uint64_t bytes_moved; /* it stops growing at MOST_BYTES_MOVED */
    int64_t other_spans;
    struct earliest_span first_known; /* operator or annotation */
    struct earliest_span first_other;

    /* Scratch space. */
    struct buffer text;
    record_list spare;
};

/* A total of 0 on the CPU may come from a second allocator, such as that of shared memory. */
static bool gives_baseline(const struct device *device, const struct record *event)
{
    if (event->memory.total == UNKNOWN)
        return false;
    return event->memory.total != 0 || !device_is_cpu(device->key);
}

static void survey_change(struct builder *builder, struct device *device, const struct record *event)
{
    extent_add(&builder->trace->memory, event->time, event->time);
    if (builder->bytes_moved < MOST_BYTES_MOVED)
        builder->bytes_moved += (uint64_t)llabs(event->memory.bytes);

    if (device->events == 0 || event->time < device->first.time)
        device->first = *event;
    device->events++;
    if (event->flags & RECORD_HAS_ADDRESS)
        device->addressed++;

    bool precedes_anchor = !device->has_anchor || event->time < device->anchor.time;
    if (precedes_anchor && gives_baseline(device, event)) {
        device->anchor = *event;
        device->has_anchor = true;
    }
}

static void survey_failure(struct device *device, const struct record *event)
{
    if (!device->has_failure || event->time < device->first_failure.time)
        device->first_failure = *event;
    device->has_failure = true;
}

static void survey_memory_events(struct builder *builder, const record_list *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        const struct record *event = &batch->items[i];
        struct device *device = &builder->trace->devices.items[event->device];
        if (event->kind == RECORD_FAILURE)
            survey_failure(device, event);
        else
            survey_change(builder, device, event);
    }
}

static void keep_if_earliest(struct earliest_span *earliest, const struct record *span)
{
    if (!earliest->found || span->time < earliest->time)
        *earliest = (struct earliest_span){.found = true, .time = span->time, .thread = span->thread};
}

static void survey_host_span(struct builder *builder, const struct record *span)
{
    struct trace *trace = builder->trace;
    if (span->flags & RECORD_STEP)
        *ARRAY_PUSH(trace->steps) = *span;
    switch (span->kind) {
    case RECORD_OPERATOR:
        trace->has.operators = true;
        trace->marks_operators = true;
        keep_if_earliest(&builder->first_known, span);
        break;
    case RECORD_ANNOTATION:
        keep_if_earliest(&builder->first_known, span);
        break;
    case RECORD_OTHER:
        trace->has.operators = true;
        builder->other_spans++;
        keep_if_earliest(&builder->first_other, span);
        break;
    case RECORD_FRAME:
        trace->has.frames = true;
        break;
    default:
        break;
    }
}

static void survey_host_spans(struct builder *builder, const record_list *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        survey_host_span(builder, &batch->items[i]);
}

static void survey_gpu_spans(struct builder *builder, const record_list *batch)
{
    if (batch->count > 0)
        builder->trace->has.gpu_work = true;
}

struct builder *builder_new(struct trace *trace)
{
    struct builder *builder = alloc_zeroed(1, sizeof *builder);
    *builder = (struct builder){
        .trace = trace,
        .memory_events = {.store = &trace->memory_events, .survey = survey_memory_events},
        .host_spans = {.store = &trace->host_spans, .survey = survey_host_spans},
        .gpu_spans = {.store = &trace->gpu_spans, .survey = survey_gpu_spans},
    };
    trace->rank = UNKNOWN;
    return builder;
}

void builder_free(struct builder *builder)
{
    free(builder->memory_events.waiting.items);
    free(builder->host_spans.waiting.items);
    free(builder->gpu_spans.waiting.items);
    names_free(&builder->device_keys);
    buffer_free(&builder->text);
    free(builder->spare.items);
    free(builder);
}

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

bool builder_add_device(struct builder *builder, struct device_key key, uint16_t *number, struct error *error)
{
    struct trace *trace = builder->trace;
    struct slice bytes = {.data = (const char *)&key, .length = sizeof key};
    uint32_t found = names_add(&builder->device_keys, bytes);
    if (found >= BUILDER_MOST_DEVICES) {
        error_set(error, "it has more than 1,024 devices, which is the limit for one run");
        error_advise(error, "check the Device Id of its memory events");
        return false;
    }
    if (found == trace->devices.count) {
        struct device device = {.key = key, .capacity = UNKNOWN};
        device_write_name(key, device.name, sizeof device.name);
        *ARRAY_PUSH(trace->devices) = device;
    }
    *number = (uint16_t)found;
    return true;
}

static struct inlet *inlet_for(struct builder *builder, const struct record *record)
{
    if (!record_is_span(record))
        return &builder->memory_events;
    if (record->kind == RECORD_GPU)
        return &builder->gpu_spans;
    return &builder->host_spans;
}

static void store_batch(struct builder *builder, struct inlet *inlet, const record_list *batch)
{
    inlet->survey(builder, batch);
    store_add(inlet->store, batch->items, batch->count);
}

static void store_waiting(struct builder *builder, struct inlet *inlet)
{
    record_sort(&inlet->waiting, &builder->spare);
    store_batch(builder, inlet, &inlet->waiting);
    inlet->waiting.count = 0;
}

void builder_add_record(struct builder *builder, const struct record *record)
{
    struct inlet *inlet = inlet_for(builder, record);
    *ARRAY_PUSH(inlet->waiting) = *record;
    if (inlet->waiting.count == RECORDS_IN_A_BATCH)
        store_waiting(builder, inlet);
}

void builder_add_batch(struct builder *builder, const record_list *batch)
{
    if (batch->count == 0)
        return;
    struct inlet *inlet = inlet_for(builder, &batch->items[0]);
    /* A store settles ties by the order of its batches, and the waiting records came first. */
    store_waiting(builder, inlet);
    store_batch(builder, inlet, batch);
}

bool builder_check(const struct builder *builder, struct error *error)
{
    return trace_check(builder->trace, error);
}

const struct trace *builder_peek(struct builder *builder)
{
    store_waiting(builder, &builder->memory_events);
    return builder->trace;
}

void builder_count_events(struct builder *builder, uint64_t count)
{
    builder->trace->event_count += (int64_t)count;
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

void builder_set_rank(struct builder *builder, int64_t rank)
{
    builder->trace->rank = rank;
}

void builder_add_damage(struct builder *builder, enum damage_cost cost, const char *cause,
                        const char *consequence)
{
    damage_add(&builder->trace->damage, cost, cause, consequence);
}

void builder_set_annex(struct builder *builder, struct trace_annex *annex)
{
    builder->trace->annex = annex;
}

static void close_inlet(struct builder *builder, struct inlet *inlet)
{
    store_waiting(builder, inlet);
    store_seal(inlet->store);
}

/* The steps must be sorted. */
static uint32_t choose_main_thread(const struct builder *builder)
{
    const record_list *steps = &builder->trace->steps;
    if (steps->count > 0)
        return steps->items[0].thread;
    if (builder->first_known.found)
        return builder->first_known.thread;
    return builder->first_other.thread;
}

static struct extent extent_of_first_failures(const struct trace *trace)
{
    struct extent extent = {0};
    ARRAY_EACH (device, trace->devices)
        if (device->has_failure)
            extent_add(&extent, device->first_failure.time, device->first_failure.time);
    return extent;
}

bool builder_finish(struct builder *builder, struct error *error)
{
    struct trace *trace = builder->trace;
    close_inlet(builder, &builder->memory_events);
    close_inlet(builder, &builder->host_spans);
    close_inlet(builder, &builder->gpu_spans);

    record_sort(&trace->steps, &builder->spare);
    trace->main_thread = choose_main_thread(builder);
    if (trace->marks_operators)
        trace->unranked_spans = builder->other_spans;
    /* A run whose very first request failed still has something to show. */
    if (!trace->memory.any)
        trace->memory = extent_of_first_failures(trace);

    if (builder->bytes_moved >= MOST_BYTES_MOVED) {
        error_set(error, "its memory events move more than 4 EiB in all, which cannot be added up");
        error_advise(error, "check their Bytes");
        return false;
    }
    return trace_check(trace, error);
}
