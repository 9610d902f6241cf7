#include "formats/chrome/copy.h"

#include "formats/chrome/batch.h"
#include "formats/chrome/chrome.h"
#include "formats/chrome/document.h"
#include "formats/chrome/events.h"
#include "formats/chrome/excerpt.h"

static bool write_batch(void *context, struct batch *batch, struct error *error)
{
    const struct copy_request *request = context;
    excerpt_write(&batch->excerpt, request->trace->host, request->writer);
    return request->drain(request->context, error);
}

bool copy_events(const struct copy_request *request, struct error *error)
{
    struct excerpt_bounds bounds = {
        .from = request->from,
        .to = request->to,
        .zero_is_unknown = file_extras_zero_is_unknown(request->trace),
    };
    struct event_request text_only = {.options = *request->options, .excerpt = &bounds};
    text_only.options.wants = 0;
    /* A copy, since a sink's context is not const. */
    struct copy_request context = *request;
    struct batch_sink sink = {.take = write_batch, .context = &context};

    struct chrome_document document = {0};
    bool copied = chrome_document_read(request->source, &text_only, sink, &document, error);
    int64_t event_count = (int64_t)document.counts.events;
    chrome_document_free(&document);
    if (!copied)
        return false;

    if (event_count != request->event_count) {
        error_set(error, "the file changed while it was read");
        error_advise(error, "try again when nothing is writing it");
        return false;
    }
    return true;
}
