#include "formats/chrome/chrome.h"

#include "base/unknown.h"
#include "formats/chrome/document.h"
#include "formats/chrome/file_extras.h"
#include "formats/chrome/form.h"
#include "formats/chrome/loader.h"
#include "formats/chrome/warnings.h"

bool chrome_probe(struct slice head)
{
    return form_of(head) != CHROME_NONE;
}

/* A header lists every visible accelerator by its id alone, whatever its type. */
static void describe_devices(struct builder *builder, const struct header *header)
{
    const struct trace *trace = builder_peek(builder);
    for (size_t number = 0; number < trace->devices.count; number++) {
        struct device_key key = trace->devices.items[number].key;
        const struct listed_device *listed = header_find_device(header, key.id);
        if (!device_is_accelerator(key) || !listed)
            continue;
        builder_set_capacity(builder, (uint16_t)number, listed->bytes);
        builder_set_product(builder, (uint16_t)number, listed->product);
    }
}

static void describe_whole(struct builder *builder, const struct chrome_document *document)
{
    const struct header *header = &document->header;
    builder_count_events(builder, document->counts.events);
    builder_count_async_spans(builder, document->counts.async_spans);
    if (header->profiles_memory)
        builder_set_producer(builder, PRODUCER_PYTORCH_WITH_MEMORY);
    else if (document->counts.is_pytorch)
        builder_set_producer(builder, PRODUCER_PYTORCH);
    if (header->has_rank)
        builder_set_rank(builder, header->rank, header->world_size);
    if (header->host)
        builder_set_host(builder, header->host);
    builder_set_clock_base(builder, header->clock_base);
    ARRAY_EACH (cycle, header->mark.cycles)
        builder_add_cycle(builder, *cycle);
    builder_add_lacks(builder, header->mark.lacks);
    if (header->mark.has_cut_spans)
        builder_cut_until(builder, header->mark.cut_until);
    describe_devices(builder, header);
    warnings_add(builder, document);
}

/* The levels that an exported window starts from. */
static bool add_openings(struct builder *builder, const struct header *header, struct error *error)
{
    ARRAY_EACH (opening, header->mark.openings) {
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
    const struct export_mark *mark = &document->header.mark;
    if (options->counters.count > 0 || mark->is_of_counters)
        return true;
    return !document->counts.has_memory && mark->openings.count == 0;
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
        describe_whole(builder, &document);
        file_extras_attach(builder, &document, loader_metadata(loader));
    }

    chrome_document_free(&document);
    loader_free(loader);
    return loaded;
}
