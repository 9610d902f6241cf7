#include "formats/formats.h"

#include "base/alloc.h"
#include "formats/chrome/chrome.h"
#include "formats/snapshot/snapshot.h"
#include "formats/unsupported.h"

/* Probes are asked in this order. Chrome's accepts nearly any JSON, so another JSON format goes before it. */
static const struct trace_format formats[] = {
    {.probe = snapshot_probe, .read = snapshot_read},
    {.probe = chrome_probe, .read = chrome_read},
};

const struct trace_format *formats_find(struct slice head)
{
    /* A tar archive starts with the name of its first member, which can look like anything. */
    if (unsupported_has_signature(head) || unsupported_is_snapshot(head))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].probe(head))
            return &formats[i];
    return NULL;
}

bool formats_read_trace(struct trace *trace, struct source *source, const struct read_options *options,
                        struct error *error)
{
    struct slice head = source_head(source);
    const struct trace_format *format = formats_find(head);
    if (!format) {
        unsupported_refuse(head, error);
        return false;
    }
    struct builder *builder = builder_new(trace);
    bool ok = format->read(builder, source, options, error) && builder_finish(builder, error);
    builder_free(builder);
    return ok;
}

/* Logs */

bool sniff_is_log(struct slice head)
{
    /* Whatever else is wrong with a file that has a trace's keys, formats_read_trace has the better message.
     */
    if (slice_holds(head, "\"traceEvents\"") || slice_holds(head, "\"ph\""))
        return false;
    /* A program may print JSON, such as {"model": "llama"}, before its first timings. */
    if (formats_find(head))
        return slice_holds(head, "Vulkan Timings:");
    return unsupported_may_be_log(head);
}
