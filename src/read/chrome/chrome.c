#include "read/chrome/chrome.h"

#include "read/chrome/annex.h"
#include "read/chrome/document.h"
#include "read/chrome/form.h"
#include "read/chrome/loader.h"
#include "read/chrome/warnings.h"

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
        if (device_is_cpu(key) || !listed)
            continue;
        builder_set_capacity(builder, (uint16_t)number, listed->bytes);
        builder_set_product(builder, (uint16_t)number, listed->product);
    }
}

static void describe_whole(struct builder *builder, const struct chrome_document *document)
{
    const struct header *header = &document->header;
    builder_count_events(builder, document->counts.events);
    if (header->has_rank)
        builder_set_rank(builder, header->rank, header->world_size);
    if (header->host)
        builder_set_host(builder, header->host);
    builder_set_clock_base(builder, header->clock_base);
    ARRAY_EACH (cycle, header->cycles)
        builder_add_cycle(builder, *cycle);
    describe_devices(builder, header);
    warnings_add(builder, document);
    annex_attach(builder, document);
}

static bool load_document(struct loader *loader, struct source *source, const struct read_options *options,
                          struct chrome_document *document, struct error *error)
{
    struct event_request request = {.options = *options};
    if (!chrome_document_read(source, &request, loader_sink(loader), document, error))
        return false;
    return loader_finish(loader, &document->counts, error);
}

bool chrome_read(struct builder *builder, struct source *source, const struct read_options *options,
                 struct error *error)
{
    struct loader *loader = loader_new(builder, options->wants);
    struct chrome_document document = {0};

    bool loaded = load_document(loader, source, options, &document, error);
    if (loaded)
        describe_whole(builder, &document);

    chrome_document_free(&document);
    loader_free(loader);
    return loaded;
}
