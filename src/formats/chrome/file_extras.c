#include "formats/chrome/file_extras.h"

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/privacy.h"
#include "formats/chrome/counts.h"
#include "formats/chrome/excerpt.h"
#include "formats/chrome/header.h"

#include <stdlib.h>

struct chrome_extras {
    struct trace_extras base;
    struct buffer header_members;
    struct buffer metadata;
    bool zero_is_unknown;
};

static void release(struct trace_extras *base)
{
    struct chrome_extras *extras = (struct chrome_extras *)base;
    buffer_free(&extras->header_members);
    buffer_free(&extras->metadata);
    free(extras);
}

/* NULL for a trace of another format, whose extras would have another function to release it. */
static const struct chrome_extras *file_extras_of(const struct trace *trace)
{
    if (!trace->extras || trace->extras->release != release)
        return NULL;
    return (const struct chrome_extras *)trace->extras;
}

void file_extras_attach(struct builder *builder, const struct chrome_document *document,
                        const struct buffer *metadata)
{
    const struct buffer *members = &document->header.members;
    struct chrome_extras *extras = alloc_zeroed(1, sizeof *extras);
    extras->base.release = release;
    buffer_append(&extras->header_members, members->data, members->length);
    buffer_append(&extras->metadata, metadata->data, metadata->length);
    if (document->header.host)
        privacy_hide_host(&extras->header_members, document->header.host);
    extras->zero_is_unknown = counts_zero_is_unknown(&document->counts);
    builder_set_extras(builder, &extras->base);
}

void file_extras_write_header(const struct trace *trace, struct json_writer *writer)
{
    const struct chrome_extras *extras = file_extras_of(trace);
    if (extras)
        header_write_members(&extras->header_members, writer);
}

bool file_extras_write_metadata(const struct trace *trace, struct json_writer *writer)
{
    const struct chrome_extras *extras = file_extras_of(trace);
    if (!extras || extras->metadata.length == 0)
        return false;
    excerpt_write(&extras->metadata, trace->host, writer);
    return true;
}

bool file_extras_zero_is_unknown(const struct trace *trace)
{
    const struct chrome_extras *extras = file_extras_of(trace);
    return extras && extras->zero_is_unknown;
}
