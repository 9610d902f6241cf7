#include "formats/chrome/annex.h"

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/privacy.h"
#include "formats/chrome/counts.h"
#include "formats/chrome/excerpt.h"
#include "formats/chrome/header.h"

#include <stdlib.h>

struct chrome_annex {
    struct trace_annex base;
    struct buffer header_members;
    struct buffer metadata;
    bool zero_is_unknown;
};

static void release(struct trace_annex *base)
{
    struct chrome_annex *annex = (struct chrome_annex *)base;
    buffer_free(&annex->header_members);
    buffer_free(&annex->metadata);
    free(annex);
}

/* NULL for a trace of another format, whose annex would have another function to release it. */
static const struct chrome_annex *annex_of(const struct trace *trace)
{
    if (!trace->annex || trace->annex->release != release)
        return NULL;
    return (const struct chrome_annex *)trace->annex;
}

void annex_attach(struct builder *builder, const struct chrome_document *document,
                  const struct buffer *metadata)
{
    const struct buffer *members = &document->header.members;
    struct chrome_annex *annex = alloc_zeroed(1, sizeof *annex);
    annex->base.release = release;
    buffer_append(&annex->header_members, members->data, members->length);
    buffer_append(&annex->metadata, metadata->data, metadata->length);
    if (document->header.host)
        privacy_hide_host(&annex->header_members, document->header.host);
    annex->zero_is_unknown = counts_zero_is_unknown(&document->counts);
    builder_set_annex(builder, &annex->base);
}

void annex_write_header(const struct trace *trace, struct json_writer *writer)
{
    const struct chrome_annex *annex = annex_of(trace);
    if (annex)
        header_write_members(&annex->header_members, writer);
}

bool annex_write_metadata(const struct trace *trace, struct json_writer *writer)
{
    const struct chrome_annex *annex = annex_of(trace);
    if (!annex || annex->metadata.length == 0)
        return false;
    excerpt_write(&annex->metadata, trace->host, writer);
    return true;
}

bool annex_zero_is_unknown(const struct trace *trace)
{
    const struct chrome_annex *annex = annex_of(trace);
    return annex && annex->zero_is_unknown;
}
