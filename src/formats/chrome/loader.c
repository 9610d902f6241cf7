#include "formats/chrome/loader.h"

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/names.h"
#include "base/units.h"
#include "formats/chrome/categories.h"
#include "formats/chrome/counters.h"
#include "model/extent.h"
#include "model/limits.h"
#include "model/thread.h"
#include "model/wants.h"
#include "store/record.h"
#include "store/store.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Names and shapes as they are shown. These functions run once for each distinct text of a batch. */

/* The escape that JSON reads as this byte, or NULL. */
static const char *escape_of(char byte)
{
    switch (byte) {
    case '\b':
        return "\\b";
    case '\f':
        return "\\f";
    case '\n':
        return "\\n";
    case '\r':
        return "\\r";
    case '\t':
        return "\\t";
    default:
        return NULL;
    }
}

/* Kineto leaves the backslashes of Windows paths unescaped. So "torch\nn\functional.py(12): relu" is valid
 * JSON, but arrives with a line break and a form feed. */
static void append_path(struct buffer *out, struct slice path)
{
    const char *end = path.data + path.length;
    const char *copied = path.data;
    for (const char *at = path.data; at < end; at++) {
        const char *escape = escape_of(*at);
        if (escape) {
            buffer_append(out, copied, (size_t)(at - copied));
            buffer_add(out, escape);
            copied = at + 1;
        }
    }
    buffer_append(out, copied, (size_t)(end - copied));
}

/* Appends a span's name, with the backslashes of a Windows path and a built-in's last bracket restored. */
static void append_name(struct buffer *out, struct slice name)
{
    const char *end = name.data + name.length;
    const char *rest = name.data;
    const char *path_end = memmem(name.data, name.length, ".py(", strlen(".py("));
    if (path_end) {
        append_path(out, slice_between(name.data, path_end));
        rest = path_end;
    }
    buffer_append(out, rest, (size_t)(end - rest));

    /* "<built-in method add of Tensor object at 0x7f3c>" lost its bracket with its address. */
    if (slice_starts(name, "<built-in") && end[-1] != '>')
        buffer_add(out, ">");
}

/* Appends the text of "Input Dims" as printable ASCII without spaces, so that the layout of the file does
 * not tell equal shapes apart. */
static void append_shapes(struct buffer *out, struct slice shapes)
{
    for (size_t i = 0; i < shapes.length; i++)
        if (shapes.data[i] > ' ' && shapes.data[i] <= '~')
            buffer_append(out, &shapes.data[i], 1);
}

/* Loading each batch */

/* This limit is far more than the names of any program's threads need. */
enum { MOST_METADATA_BYTES = 1 << 20 };

struct loader {
    struct builder *builder;
    unsigned wants;
    struct counter_choice counters;
    bool is_pytorch;        /* as far as the batches so far show */
    struct store undecided; /* the spans so far, until they do */
    struct counter_samples samples;
    struct store edges;
    struct store untimed;
    struct work_extents joined_work;

    /* The trace's numbers, by those of the current batch. */
    ARRAY(uint32_t) names;
    ARRAY(uint32_t) shapes;
    ARRAY(uint32_t) threads;
    ARRAY(uint16_t) devices;

    struct buffer metadata; /* an excerpt */
    struct buffer text;     /* scratch space */
};

struct loader *loader_new(struct builder *builder, const struct read_options *options)
{
    struct loader *loader = alloc_zeroed(1, sizeof *loader);
    loader->builder = builder;
    /* A recording's steps are decoded even if nobody asked for them; see open_events in document.c. */
    loader->wants = options->wants | WANT_STEPS;
    loader->counters = options->counters;
    return loader;
}

void loader_free(struct loader *loader)
{
    counters_free(&loader->samples);
    store_free(&loader->undecided);
    store_free(&loader->edges);
    store_free(&loader->untimed);
    free(loader->names.items);
    free(loader->shapes.items);
    free(loader->threads.items);
    free(loader->devices.items);
    buffer_free(&loader->metadata);
    buffer_free(&loader->text);
    free(loader);
}

/* Gives the builder the batch's devices, names, shapes and threads, and notes their numbers in the trace. */
static bool map_numbers(struct loader *loader, const struct batch *batch, struct error *error)
{
    loader->devices.count = 0;
    for (uint32_t i = 0; i < names_count(&batch->devices); i++) {
        uint16_t number;
        if (!builder_add_device(loader->builder, batch_device_key(batch, i), &number, error))
            return false;
        *ARRAY_PUSH(loader->devices) = number;
    }

    loader->names.count = 0;
    for (uint32_t i = 0; i < names_count(&batch->names); i++) {
        loader->text.length = 0;
        append_name(&loader->text, names_slice(&batch->names, i));
        *ARRAY_PUSH(loader->names) = builder_add_name(loader->builder, buffer_slice(&loader->text));
    }

    loader->shapes.count = 0;
    for (uint32_t i = 0; i < names_count(&batch->shapes); i++) {
        loader->text.length = 0;
        append_shapes(&loader->text, names_slice(&batch->shapes, i));
        *ARRAY_PUSH(loader->shapes) = builder_add_shapes(loader->builder, buffer_slice(&loader->text));
    }

    loader->threads.count = 0;
    for (uint32_t i = 0; i < names_count(&batch->threads); i++) {
        struct thread_name name = thread_key_split(names_slice(&batch->threads, i));
        *ARRAY_PUSH(loader->threads) = builder_add_thread(loader->builder, name);
    }
    return true;
}

static void renumber(const struct loader *loader, record_list *records)
{
    struct record *items = records->items;
    size_t count = records->count;
    for (size_t i = 0; i < count; i++) {
        struct record *record = &items[i];
        if (record->thread != NAME_NONE)
            record->thread = loader->threads.items[record->thread];
        if (!record_is_span(record)) {
            record->device = loader->devices.items[record->device];
            continue;
        }
        record->span.name = loader->names.items[record->span.name];
        if (record->flags & RECORD_BEGIN)
            record->span.category = loader->names.items[record->span.category];
        if (record->span.shapes != NAME_NONE)
            record->span.shapes = loader->shapes.items[record->span.shapes];
    }
}

static void add_now(struct loader *loader, record_list *records)
{
    renumber(loader, records);
    builder_add_batch(loader->builder, records);
}

/* A batch keeps more than is wanted until it has itself met one of PyTorch's events. */
static void add_wanted_spans(struct loader *loader, record_list *spans)
{
    size_t kept = 0;
    ARRAY_EACH (span, *spans) {
        if (!wants_include_span(loader->wants, span))
            continue;
        spans->items[kept] = *span;
        kept++;
    }
    spans->count = kept;
    add_now(loader, spans);
}

/* Adds a record that has waited. The caller must have settled whether the trace is PyTorch's. */
static void add_late_record(struct loader *loader, struct record record)
{
    if (record_is_span(&record) && !loader->is_pytorch)
        categories_forget(&record, builder_name(loader->builder, record.span.name));
    if (!record_is_span(&record) || wants_include_span(loader->wants, &record))
        builder_add_record(loader->builder, &record);
}

static void add_late_records(struct loader *loader, struct store *store)
{
    store_seal(store);
    struct cursor *cursor = store_open_cursor(store);
    for (const struct record *record; (record = cursor_next(cursor));)
        add_late_record(loader, *record);
    cursor_close(cursor);
}

static void set_aside(struct loader *loader, record_list *records, struct store *store)
{
    renumber(loader, records);
    store_add(store, records->items, records->count);
}

static bool check_stores(const struct loader *loader, struct error *error)
{
    if (!builder_check(loader->builder, error))
        return false;
    if (!store_check(&loader->edges, error) || !store_check(&loader->undecided, error))
        return false;
    return store_check(&loader->untimed, error);
}

static bool load_batch(void *context, struct batch *batch, struct error *error)
{
    struct loader *loader = context;
    if (!map_numbers(loader, batch, error))
        return false;

    if (batch->counts.is_pytorch && !loader->is_pytorch) {
        loader->is_pytorch = true;
        add_late_records(loader, &loader->undecided);
    }
    add_now(loader, &batch->lists[BATCH_MEMORY_EVENTS]);
    if (loader->is_pytorch) {
        add_wanted_spans(loader, &batch->lists[BATCH_HOST_SPANS]);
        add_wanted_spans(loader, &batch->lists[BATCH_GPU_SPANS]);
    } else {
        set_aside(loader, &batch->lists[BATCH_HOST_SPANS], &loader->undecided);
        set_aside(loader, &batch->lists[BATCH_GPU_SPANS], &loader->undecided);
    }
    counters_collect(&loader->samples, batch);
    if (loader->metadata.length < MOST_METADATA_BYTES)
        buffer_append(&loader->metadata, batch->excerpt.data, batch->excerpt.length);
    set_aside(loader, &batch->lists[BATCH_EDGES], &loader->edges);
    set_aside(loader, &batch->lists[BATCH_UNTIMED], &loader->untimed);
    return check_stores(loader, error);
}

const struct buffer *loader_metadata(const struct loader *loader)
{
    return &loader->metadata;
}

struct batch_sink loader_sink(struct loader *loader)
{
    return (struct batch_sink){.receive = load_batch, .context = loader};
}

/* B and E events. An E ends the latest open B of its thread, whatever their names. */

/* `open` holds one thread's open B events, outermost first. The span gets the B's name and category. */
static void close_innermost(struct loader *loader, record_list *open, int64_t end)
{
    struct record span = ARRAY_LAST(*open);
    open->count--;
    span.flags &= (uint8_t)~RECORD_BEGIN;
    span.flags |= RECORD_JOINED;
    span.span.end = end;
    span.span.depth = (uint32_t)open->count;
    work_extents_add(&loader->joined_work, &span);
    add_late_record(loader, span);
}

/* Joins the B and E events into spans, in one sweep. An E without a B is dropped. A B without an E runs to
 * the end of the recording, or to the last B or E if that is later. A failure of the store sticks. Returns
 * false if too many are open at once. */
static bool add_pairs(struct loader *loader, const struct event_counts *counts)
{
    const struct trace *trace = builder_peek(loader->builder);
    struct extent recording = counts->timed_work.known;
    extent_merge(&recording, counts->timed_work.other);
    /* A span holds what comes before its end, and one that is left open is to hold the last memory event. */
    if (trace->memory.any)
        extent_add(&recording, trace->memory.start, trace->memory.end + 1);

    bool zero_is_unknown = counts_zero_is_unknown(counts);
    size_t thread_count = names_count(&trace->threads);
    record_list *open_by_thread = alloc_zeroed(thread_count, sizeof *open_by_thread);
    store_seal(&loader->edges);
    struct cursor *cursor = store_open_cursor(&loader->edges);
    size_t open_count = 0;
    for (const struct record *edge; open_count <= run_limits.open_spans && (edge = cursor_next(cursor));) {
        if (edge->time == 0 && zero_is_unknown)
            continue;
        extent_add(&recording, edge->time, edge->time);
        record_list *open = &open_by_thread[edge->thread];
        if (edge->flags & RECORD_BEGIN) {
            *ARRAY_PUSH(*open) = *edge;
            open_count++;
        } else if (open->count > 0) {
            close_innermost(loader, open, edge->time);
            open_count--;
        }
    }
    cursor_close(cursor);

    for (size_t thread = 0; thread < thread_count; thread++) {
        record_list *open = &open_by_thread[thread];
        while (open->count > 0)
            close_innermost(loader, open, recording.end);
        free(open->items);
    }
    free(open_by_thread);
    return open_count <= run_limits.open_spans;
}

/* The end of the file */

static void add_work(struct loader *loader, const struct event_counts *counts,
                     const struct work_extents *work)
{
    builder_add_work(loader->builder, work->known);
    /* Where there are no operators, spans of no known category stand in for them. */
    if (!counts->has_operators || !loader->is_pytorch)
        builder_add_work(loader->builder, work->other);
    if (!loader->is_pytorch)
        builder_add_work(loader->builder, work->ignored);
}

bool loader_finish(struct loader *loader, const struct event_counts *counts, bool uses_counters,
                   struct error *error)
{
    if (!loader->is_pytorch) {
        loader->is_pytorch = counts->is_pytorch;
        add_late_records(loader, &loader->undecided);
    }
    if (!counts_zero_is_unknown(counts)) {
        add_late_records(loader, &loader->untimed);
        add_work(loader, counts, &counts->untimed_work);
    }
    if (uses_counters && !counters_finish(&loader->samples, &loader->counters, counts_zero_is_unknown(counts),
                                          loader->builder, error))
        return false;
    if (!add_pairs(loader, counts)) {
        error_set(error, "more than %s of its B events are open at once, which is the limit",
                  units_count((int64_t)run_limits.open_spans).text);
        error_advise(error, "end each with an E event, or write X events");
        return false;
    }
    add_work(loader, counts, &counts->timed_work);
    add_work(loader, counts, &loader->joined_work);
    if (counts->has_operators && loader->is_pytorch)
        builder_note_operators(loader->builder);
    return check_stores(loader, error);
}
