#include "formats/chrome/chrome.h"

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/privacy.h"
#include "base/units.h"
#include "base/unknown.h"
#include "formats/chrome/batch.h"
#include "formats/chrome/document.h"
#include "formats/chrome/excerpt.h"
#include "formats/chrome/header.h"
#include "formats/chrome/loader.h"
#include "model/builder.h"
#include "model/trace.h"

#include <inttypes.h>
#include <stdlib.h>

/* Warnings about damage */

/* "3 NOUNs PREDICATE (the first at byte 120); CONSEQUENCE" */
struct wording {
    const char *noun;
    const char *predicate;
    const char *consequence;
    enum damage_cost cost;
};

static void warn_of_incidents(struct builder *builder, struct incidents incidents, struct wording wording)
{
    if (incidents.count == 0)
        return;
    const char *place = incidents.count == 1 ? "at byte" : "the first at byte";
    char *cause =
        alloc_printf("%s %s (%s %" PRIu64 ")", units_amount((int64_t)incidents.count, wording.noun).text,
                     wording.predicate, place, incidents.first_offset);
    builder_add_damage(builder, wording.cost, cause, wording.consequence);
    free(cause);
}

/* No later sample shows what an earlier one was, so any damage that may have hit one counts. */
static void warn_of_lost_samples(struct builder *builder, const struct event_counts *counts)
{
    struct incidents lost = counts->lost_samples;
    if (counts_zero_is_unknown(counts))
        incidents_merge(&lost, counts->untimed_samples);
    warn_of_incidents(builder, lost,
                      (struct wording){
                          .noun = "place",
                          .predicate = "where a counter's value or time cannot be read",
                          .consequence = "the figures are those of the rest",
                          .cost = DAMAGE_LOSES_MEMORY,
                      });
}

/* Gives the builder one warning for each kind of damage in a document that has been read, worst first. */
static void warn_of_damage(struct builder *builder, const struct chrome_document *document)
{
    const struct event_counts *counts = &document->counts;
    if (document->cut) {
        char *cause = alloc_printf("cut short at byte %" PRIu64 ", after %s", document->size,
                                   units_amount((int64_t)document->counts.events, "whole event").text);
        builder_add_damage(builder, DAMAGE_LOSES_MEMORY, cause,
                           "the figures leave out whatever followed, so copy or record the trace again");
        free(cause);
    }
    if (document->header.export_info.is_incomplete)
        builder_add_damage(builder, DAMAGE_LOSES_MEMORY, "it was exported from an incomplete trace",
                           "the true peak may be higher");

    if (document->reopened.count > 0) {
        char *cause = alloc_printf("events follow the end of the trace (from byte %" PRIu64
                                   "), as when one file is written over another",
                                   document->reopened.first_offset);
        builder_add_damage(
            builder, DAMAGE_LOSES_MEMORY, cause,
            "the figures may mix two recordings, so record it again, with a file for each process");
        free(cause);
    }

    struct incidents lost = counts->lost_memory;
    if (counts_zero_is_unknown(counts))
        incidents_merge(&lost, counts->untimed_memory);
    warn_of_incidents(builder, lost,
                      (struct wording){
                          .noun = "memory event",
                          .predicate = "lost to an unreadable time, device, size or total",
                          .consequence = "the figures are those of the rest",
                          .cost = DAMAGE_LOSES_MEMORY,
                      });
    if (builder_peek(builder)->has.counters)
        warn_of_lost_samples(builder, counts);
    warn_of_incidents(builder, counts->holes,
                      (struct wording){
                          .noun = "place",
                          .predicate = "overwritten with binary data",
                          .consequence = "any number of events may be missing, so copy the trace again",
                          .cost = DAMAGE_LOSES_MEMORY,
                      });
    warn_of_incidents(builder, counts->invalid_json,
                      (struct wording){
                          .noun = "place",
                          .predicate = "with invalid JSON",
                          .consequence = DAMAGE_REST_WAS_READ,
                          .cost = DAMAGE_SPARES_MEMORY,
                      });
    warn_of_incidents(builder, counts->bad_spans,
                      (struct wording){
                          .noun = "span",
                          .predicate = "without a readable ts or dur",
                          .consequence = "such spans are left out",
                          .cost = DAMAGE_SPARES_MEMORY,
                      });
    loss_sites_report(&document->losses, builder);
    if (document->unclosed && !document->cut)
        builder_add_lacks(builder, LACK_END);
}

/* What an export needs of the file, and the model does not */

struct chrome_extras {
    struct trace_extras base;
    struct buffer header_members;
    struct buffer metadata;
    bool zero_is_unknown;
};

static void free_extras(struct trace_extras *base)
{
    struct chrome_extras *extras = (struct chrome_extras *)base;
    buffer_free(&extras->header_members);
    buffer_free(&extras->metadata);
    free(extras);
}

/* Returns NULL for a trace of another format, whose extras would have another release function. */
static const struct chrome_extras *extras_of(const struct trace *trace)
{
    if (!trace->extras || trace->extras->release != free_extras)
        return NULL;
    return (const struct chrome_extras *)trace->extras;
}

/* Copies the header's members and the excerpt of metadata events, and attaches them to the builder's trace.
 */
static void attach_extras(struct builder *builder, const struct chrome_document *document,
                          const struct buffer *metadata)
{
    const struct buffer *members = &document->header.members;
    struct chrome_extras *extras = alloc_zeroed(1, sizeof *extras);
    extras->base.release = free_extras;
    buffer_append(&extras->header_members, members->data, members->length);
    buffer_append(&extras->metadata, metadata->data, metadata->length);
    if (document->header.host)
        privacy_hide_host(&extras->header_members, document->header.host);
    extras->zero_is_unknown = counts_zero_is_unknown(&document->counts);
    builder_set_extras(builder, &extras->base);
}

void chrome_write_header(const struct trace *trace, struct json_writer *writer)
{
    const struct chrome_extras *extras = extras_of(trace);
    if (extras)
        header_write_members(&extras->header_members, writer);
}

bool chrome_write_metadata(const struct trace *trace, struct json_writer *writer)
{
    const struct chrome_extras *extras = extras_of(trace);
    if (!extras || extras->metadata.length == 0)
        return false;
    excerpt_write(&extras->metadata, trace->host, writer);
    return true;
}

bool chrome_zero_is_unknown(const struct trace *trace)
{
    const struct chrome_extras *extras = extras_of(trace);
    return extras && extras->zero_is_unknown;
}

/* Reading a trace */

bool chrome_probe(struct slice head)
{
    return chrome_document_form(head) != CHROME_NONE;
}

/* A header lists every visible accelerator by its id alone, whatever its type. */
static void describe_devices(struct builder *builder, const struct header *header)
{
    const struct trace *trace = builder_peek(builder);
    bool has_accelerator = false;
    for (size_t number = 0; number < trace->devices.count; number++) {
        struct device_key key = trace->devices.items[number].key;
        if (!device_is_accelerator(key))
            continue;
        has_accelerator = true;
        ARRAY_EACH (gpu, header->used_gpus)
            if (gpu->id == key.id)
                builder_set_room(builder, (uint16_t)number, gpu->room);
        const struct listed_device *listed = header_find_device(header, key.id);
        if (!listed)
            continue;
        builder_set_capacity(builder, (uint16_t)number, listed->bytes);
        builder_set_product(builder, (uint16_t)number, listed->product);
    }
    /* A recording has no kernels that would show the work. */
    if (header->used_gpus.count > 0 && !has_accelerator)
        builder_add_lacks(builder, LACK_GPU_MEMORY);
}

static bool has_failed_request(const struct trace *trace)
{
    ARRAY_EACH (device, trace->devices)
        if (device->has_failure)
            return true;
    return false;
}

static void describe_trace(struct builder *builder, const struct chrome_document *document)
{
    const struct header *header = &document->header;
    builder_count_events(builder, document->counts.events);
    builder_count_async_spans(builder, document->counts.async_spans);
    if (header->recording_schema > 0)
        builder_set_recording(builder, header->recorded_steps);
    else if (header->profiles_memory)
        builder_set_producer(builder, PRODUCER_PYTORCH_WITH_MEMORY);
    else if (document->counts.is_pytorch)
        builder_set_producer(builder, PRODUCER_PYTORCH);
    if (header->has_rank)
        builder_set_rank(builder, header->rank, header->world_size);
    if (header->host)
        builder_set_host(builder, header->host);
    builder_set_clock_base(builder, header->clock_base);
    ARRAY_EACH (cycle, header->export_info.cycles)
        builder_add_cycle(builder, *cycle);
    builder_add_lacks(builder, header->export_info.lacks);
    /* A failed request says more of why a recording broke off. */
    if (header->is_partial_recording && !has_failed_request(builder_peek(builder)))
        builder_add_lacks(builder, LACK_FINISH);
    if (header->export_info.has_cut_spans)
        builder_cut_until(builder, header->export_info.cut_until);
    describe_devices(builder, header);
    warn_of_damage(builder, document);
}

/* The levels that an exported window starts from. */
static bool add_openings(struct builder *builder, const struct header *header, struct error *error)
{
    ARRAY_EACH (opening, header->export_info.openings) {
        struct thread_name thread = {.process = slice_of(opening->process), .thread = slice_of("0")};
        struct record level = {
            .kind = RECORD_LEVEL,
            .time = opening->time,
            .thread = builder_add_thread(builder, thread),
            .memory = {.total = opening->allocated, .reserved = opening->reserved},
        };
        if (opening->is_sum) {
            level.memory.total = UNKNOWN;
            level.memory.bytes = opening->allocated;
        }
        if (!builder_add_device(builder, opening->device, &level.device, error))
            return false;
        builder_add_record(builder, &level);
    }
    return true;
}

static bool is_read_through_counters(const struct chrome_document *document,
                                     const struct read_options *options)
{
    const struct export_info *export_info = &document->header.export_info;
    if (options->counters.count > 0 || export_info->is_of_counters)
        return true;
    return !document->counts.has_memory && export_info->openings.count == 0;
}

static bool load_document(struct builder *builder, struct loader *loader, struct source *source,
                          const struct read_options *options, struct chrome_document *document,
                          struct error *error)
{
    static const struct excerpt_bounds only_metadata = {.has_only_metadata = true};
    struct event_request request = {.options = *options, .skips_memory_events = options->counters.count > 0};
    if (options->wants & WANT_THREAD_NAMES)
        request.excerpt = &only_metadata;
    if (!chrome_document_read(source, &request, loader_sink(loader), document, error))
        return false;

    if (document->header.recording_schema > RECORDING_SCHEMA) {
        error_set(error, "it is a recording of schema %" PRId64 ", and this version reads up to %d",
                  document->header.recording_schema, RECORDING_SCHEMA);
        error_advise(error, "update tracepeak");
        return false;
    }
    /* A recording of an accelerator's activity alone has no event that tells. */
    if (document->header.is_kinetos)
        document->counts.is_pytorch = true;
    bool wants_memory = options->wants & WANT_MEMORY;
    bool uses_counters = wants_memory && is_read_through_counters(document, options);
    if (wants_memory && !uses_counters && !add_openings(builder, &document->header, error))
        return false;
    return loader_finish(loader, &document->counts, uses_counters, error);
}

bool chrome_read(struct builder *builder, struct source *source, const struct read_options *options,
                 struct error *error)
{
    struct loader *loader = loader_new(builder, options);
    struct chrome_document document = {0};

    bool loaded = load_document(builder, loader, source, options, &document, error);
    if (loaded) {
        describe_trace(builder, &document);
        attach_extras(builder, &document, loader_metadata(loader));
    }

    chrome_document_free(&document);
    loader_free(loader);
    return loaded;
}
