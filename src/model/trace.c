#include "model/trace.h"

#include "base/decimal.h"
#include "base/text.h"
#include "read/formats.h"

#include <stdio.h>

/* Keeps every sum of sizes within 64 bits. */
#define MOST_BYTES_MOVED (UINT64_C(1) << 62)
enum { FLUSH_RECORDS = 16384 };

typedef ARRAY(uint32_t) number_list;

struct loader {
    struct trace *trace;
    number_list names, shapes, threads, devices; /* from a batch's numbers to the trace's */
    struct buffer text;
    record_list pending[PILE_COUNT], spare;
};

void trace_name_device(struct device_key key, char *name, size_t size)
{
    static const char *const types[] = {"cpu",  "cuda", "mkldnn", "opengl", "opencl", "ideep", "hip",
                                        "fpga", "maia", "xla",    "vulkan", "metal",  "xpu",   "mps",
                                        "meta", "hpu",  "ve",     "lazy",   "ipu",    "mtia",  "privateuse1"};
    if (!key.type)
        snprintf(name, size, "%s", types[0]);
    else if ((size_t)key.type < COUNT_OF(types))
        snprintf(name, size, "%s:%d", types[key.type], key.id);
    else
        snprintf(name, size, "type%d:%d", key.type, key.id);
}

static void clean_name(struct buffer *out, struct slice name)
{
    static const char controls[] = "\b\f\n\r\t", letters[] = "bfnrt";
    /* Kineto leaves the backslashes of Windows paths unescaped, so "torch\nn" arrives with a line break. */
    const char *path_end = memmem(name.data, name.length, ".py(", 4), *start = name.data;
    for (const char *at = start; path_end && at < path_end; at++) {
        const char *control = memchr(controls, *at, sizeof controls - 1);
        if (control) {
            text_repair(out, slice_between(start, at));
            buffer_printf(out, "\\%c", letters[control - controls]);
            start = at + 1;
        }
    }
    text_repair(out, slice_between(start, name.data + name.length));
    if (slice_starts(name, "<built-in") && name.data[name.length - 1] != '>')
        buffer_add(out, ">"); /* it went with the address */
}

static void clean_shapes(struct buffer *out, struct slice shapes)
{
    for (size_t i = 0; i < shapes.length; i++)
        if (shapes.data[i] > ' ' && shapes.data[i] < 0x7f)
            buffer_append(out, &shapes.data[i], 1);
}

static void renumber(struct loader *loader, const struct names *from, struct names *to,
                     void (*clean)(struct buffer *, struct slice), number_list *numbers)
{
    numbers->count = 0;
    for (uint32_t i = 0; i < names_count(from); i++) {
        loader->text.length = 0;
        if (clean)
            clean(&loader->text, names_slice(from, i));
        *ARRAY_PUSH(*numbers) = names_add(to, clean ? buffer_slice(&loader->text) : names_slice(from, i));
    }
}

static void note_memory(struct trace *trace, const struct record *record)
{
    struct device *device = &trace->devices.items[record->device];
    if (record->kind == RECORD_FAILURE) {
        if (!device->has_failure || record->time < device->first_failure.time)
            device->first_failure = *record;
        device->has_failure = true;
        return;
    }
    extent_add(&trace->memory, record->time, record->time);
    if (trace->bytes_moved < MOST_BYTES_MOVED)
        trace->bytes_moved += (uint64_t)llabs(record->memory.bytes);
    device->addressed += record->flags & RECORD_HAS_ADDRESS;
    if (!device->events++ || record->time < device->first.time)
        device->first = *record;
    bool anchors = record->memory.total != UNKNOWN && (record->memory.total || device->key.type);
    if (anchors && (!device->has_anchor || record->time < device->anchor.time)) {
        device->anchor = *record;
        device->has_anchor = true;
    }
}

static void note_host_span(struct trace *trace, const struct record *span)
{
    if (span->flags & RECORD_STEP)
        *ARRAY_PUSH(trace->steps) = *span;
    bool leads = span->kind == RECORD_OPERATOR || span->kind == RECORD_ANNOTATION;
    bool led = trace->has_main_thread && trace->first_host_span.kind != RECORD_OTHER;
    if ((leads || span->kind == RECORD_OTHER) &&
        (!trace->has_main_thread || leads > led ||
         (leads == led && span->time < trace->first_host_span.time))) {
        trace->first_host_span = *span;
        trace->has_main_thread = true;
    }
}

static void store_pile(struct trace *trace, enum pile pile, const record_list *records)
{
    for (size_t i = 0; pile <= PILE_GPU && i < records->count; i++) {
        const struct record *record = &records->items[i];
        trace->kinds[record->kind]++;
        if (pile == PILE_MEMORY)
            note_memory(trace, record);
        else if (pile == PILE_HOST)
            note_host_span(trace, record);
    }
    store_add(&trace->piles[pile], records->items, records->count);
}

static bool adopt_devices(struct loader *loader, const struct batch *batch, struct error *error)
{
    struct trace *trace = loader->trace;
    renumber(loader, &batch->devices, &trace->device_keys, NULL, &loader->devices);
    if (names_count(&trace->device_keys) > MOST_DEVICES)
        return error_set_joined(error,
                                "it has more than 1,024 devices, which is the limit for one run; check the "
                                "Device Id of its memory events");
    for (uint32_t i = (uint32_t)trace->devices.count; i < names_count(&trace->device_keys); i++) {
        struct device device = {0};
        memcpy(&device.key, names_text(&trace->device_keys, i), sizeof device.key);
        trace_name_device(device.key, device.name, sizeof device.name);
        *ARRAY_PUSH(trace->devices) = device;
    }
    return true;
}

static bool take_batch(void *context, struct batch *batch, struct error *error)
{
    struct loader *loader = context;
    struct trace *trace = loader->trace;
    if (!adopt_devices(loader, batch, error))
        return false;
    renumber(loader, &batch->names, &trace->names, clean_name, &loader->names);
    renumber(loader, &batch->shapes, &trace->shapes, clean_shapes, &loader->shapes);
    renumber(loader, &batch->threads, &trace->threads, NULL, &loader->threads);
    for (enum pile pile = 0; pile < PILE_COUNT; pile++) {
        ARRAY_EACH (record, batch->piles[pile]) {
            if (record->thread != NAME_NONE)
                record->thread = loader->threads.items[record->thread];
            if (!record_is_span(record)) {
                record->device = (uint16_t)loader->devices.items[record->device];
                continue;
            }
            record->span.name = loader->names.items[record->span.name];
            if (record->span.shapes != NAME_NONE)
                record->span.shapes = loader->shapes.items[record->span.shapes];
        }
        store_pile(trace, pile, &batch->piles[pile]);
    }
    return trace_check(trace, error);
}

static void flush(struct loader *loader, enum pile pile)
{
    record_sort(&loader->pending[pile], &loader->spare);
    store_pile(loader->trace, pile, &loader->pending[pile]);
    loader->pending[pile].count = 0;
}

static void add_late(struct loader *loader, const struct record *record)
{
    enum pile pile = batch_pile_of(record);
    *ARRAY_PUSH(loader->pending[pile]) = *record;
    if (loader->pending[pile].count == FLUSH_RECORDS)
        flush(loader, pile);
}

static void admit_untimed(struct loader *loader)
{
    struct store *untimed = &loader->trace->piles[PILE_UNTIMED];
    store_seal(untimed);
    struct cursor *cursor = cursor_open(untimed);
    for (const struct record *record; (record = cursor_next(cursor));)
        add_late(loader, record);
    cursor_close(cursor);
    flush(loader, PILE_EDGES);
}

static void close_pair(struct loader *loader, record_list *open, int64_t end)
{
    struct record span = open->items[--open->count];
    span.flags = (uint8_t)((span.flags & ~RECORD_BEGIN) | RECORD_JOINED);
    span.span.end = end;
    span.span.depth = (uint32_t)open->count;
    batch_note_work(&loader->trace->document.tally, &span, false);
    if (batch_wants_span(loader->trace->wants, &span))
        add_late(loader, &span);
}

/* An E ends the latest open B of its thread. A B that stays open runs to the end of the recording. */
static void join_edges(struct loader *loader)
{
    struct trace *trace = loader->trace;
    size_t threads = names_count(&trace->threads);
    record_list *open = alloc_zeroed(threads, sizeof *open);
    struct extent all = trace->document.tally.work[false][false];
    extent_merge(&all, trace->document.tally.work[true][false]);
    if (trace->memory.any)
        extent_add(&all, trace->memory.start, trace->memory.end + 1);
    store_seal(&trace->piles[PILE_EDGES]);
    struct cursor *cursor = cursor_open(&trace->piles[PILE_EDGES]);
    for (const struct record *edge; (edge = cursor_next(cursor));) {
        extent_add(&all, edge->time, edge->time);
        if (edge->flags & RECORD_BEGIN)
            *ARRAY_PUSH(open[edge->thread]) = *edge;
        else if (open[edge->thread].count)
            close_pair(loader, &open[edge->thread], edge->time);
    }
    cursor_close(cursor);
    for (size_t thread = 0; thread < threads; thread++) {
        while (open[thread].count)
            close_pair(loader, &open[thread], all.end);
        free(open[thread].items);
    }
    free(open);
}

static void finish(struct loader *loader)
{
    struct trace *trace = loader->trace;
    const struct tally *tally = &trace->document.tally;
    trace->zero_is_unknown = tally->large_time && !tally->small_time;
    if (!trace->zero_is_unknown)
        admit_untimed(loader);
    flush(loader, PILE_MEMORY);
    join_edges(loader);
    for (enum pile pile = PILE_MEMORY; pile <= PILE_GPU; pile++) {
        flush(loader, pile);
        store_seal(&trace->piles[pile]);
    }
    record_sort(&trace->steps, &loader->spare);
    const struct header *header = &trace->document.header;
    trace->has = (struct trace_contents){
        .operators = trace->kinds[RECORD_OPERATOR] || trace->kinds[RECORD_OTHER],
        .frames = trace->kinds[RECORD_FRAME],
        .shapes = names_count(&trace->shapes),
        .gpu_work = trace->kinds[RECORD_GPU],
    };
    trace->rank = header->has_rank ? header->rank : UNKNOWN;
    trace->event_count = (int64_t)tally->events;
    trace->unranked_spans = tally->operator_category ? (int64_t)trace->kinds[RECORD_OTHER] : 0;
    ARRAY_EACH (device, trace->devices)
        device->capacity = device_is_cpu(device->key) ? UNKNOWN : header_capacity(header, device->key.id);
    for (int unknown = 0; unknown <= !tally->operator_category; unknown++)
        for (int untimed = 0; untimed <= !trace->zero_is_unknown; untimed++)
            extent_merge(&trace->work, tally->work[unknown][untimed]);
    for (size_t i = 0; !trace->kinds[RECORD_MEMORY] && i < trace->devices.count; i++) {
        const struct device *device = &trace->devices.items[i];
        if (device->has_failure)
            extent_add(&trace->memory, device->first_failure.time, device->first_failure.time);
    }
}

bool read_trace(struct trace *trace, struct source *source, const struct read_options *options,
                struct error *error)
{
    struct loader loader = {.trace = trace};
    trace->wants = options->wants;
    bool ok =
        document_read(source, options, (struct batch_sink){take_batch, &loader}, &trace->document, error);
    if (ok)
        finish(&loader);
    if (ok && trace->bytes_moved >= MOST_BYTES_MOVED)
        ok = error_set_joined(
            error,
            "its memory events move more than 4 EiB in all, which cannot be added up; check their Bytes");
    free(loader.names.items);
    free(loader.shapes.items);
    free(loader.threads.items);
    free(loader.devices.items);
    free(loader.spare.items);
    for (size_t i = 0; i < PILE_COUNT; i++)
        free(loader.pending[i].items);
    buffer_free(&loader.text);
    return ok && trace_check(trace, error);
}

bool trace_check(const struct trace *trace, struct error *error)
{
    for (size_t i = 0; i < PILE_COUNT; i++)
        if (!store_check(&trace->piles[i], error))
            return false;
    return true;
}

void trace_free(struct trace *trace)
{
    for (size_t i = 0; i < PILE_COUNT; i++)
        store_free(&trace->piles[i]);
    names_free(&trace->names);
    names_free(&trace->shapes);
    names_free(&trace->threads);
    names_free(&trace->device_keys);
    free(trace->devices.items);
    free(trace->steps.items);
    header_free(&trace->document.header);
}

struct cursor *trace_open_memory_events(struct trace *trace)
{
    return cursor_open(&trace->piles[PILE_MEMORY]);
}

struct cursor *trace_open_host_spans(struct trace *trace)
{
    return cursor_open(&trace->piles[PILE_HOST]);
}

struct cursor *trace_open_gpu_spans(struct trace *trace)
{
    return cursor_open(&trace->piles[PILE_GPU]);
}

int64_t trace_origin(const struct trace *trace)
{
    return trace->memory.any ? trace->memory.start : trace->work.start;
}

uint32_t trace_main_thread(const struct trace *trace)
{
    return trace->steps.count ? trace->steps.items[0].thread : trace->first_host_span.thread;
}

bool trace_is_operator(const struct trace *trace, const struct record *span)
{
    return !(span->flags & RECORD_STEP) &&
           (span->kind == RECORD_OPERATOR ||
            (span->kind == RECORD_OTHER && !trace->document.tally.operator_category));
}
