#include "views/memory/gaps.h"

#include "base/units.h"

/* "344.0 MiB is reserved but free, in 57 gaps of at most 40.00 MiB". The caller frees it. */
static char *describe_gaps(const struct heap_layout *layout)
{
    if (layout->gap_count == 0)
        return alloc_text("Nothing that is reserved is free");
    if (layout->gap_count == 1)
        return alloc_printf("%s is reserved but free, in one gap", units_bytes(layout->free).text);
    return alloc_printf("%s is reserved but free, in %s of at most %s", units_bytes(layout->free).text,
                        units_amount(layout->gap_count, "gap").text, units_bytes(layout->largest_free).text);
}

static void describe_cause(struct document *document, const struct heap_layout *layout,
                           const struct record *failure, bool is_fragmented)
{
    int64_t request = failure->memory.bytes;
    int64_t device_free = failure->memory.device_free;
    struct short_text size = units_bytes(request);
    if (!is_fragmented && layout->free + device_free + layout->pending >= request)
        document_sentence(document,
                          "Too little was free for the request of %s, since freed blocks could not be used "
                          "again yet.",
                          size.text);
    else if (!is_fragmented)
        document_sentence(document,
                          "It was simply too much: with all that is free in one piece, the request for %s "
                          "would still be %s short.",
                          size.text, units_bytes(request - layout->free - device_free).text);
    else if (device_free >= request)
        document_sentence(document,
                          "The device had room for the request of %s, but not for its segment, which is "
                          "larger, or the process is held to a fraction of the device.",
                          size.text);
    else if (layout->largest_free >= request)
        document_sentence(document,
                          "It was fragmentation: a gap was large enough for the request of %s, but belongs "
                          "to another stream or pool.",
                          size.text);
    else
        document_sentence(
            document,
            "It was fragmentation: enough was free for the request of %s, but not in one piece. If "
            "it is not set yet, try PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True.",
            size.text);
}

void gaps_view_describe(struct document *document, struct explained_device device)
{
    const struct explanation *explanation = device.explanation;
    const struct heap_layout *layout = &explanation->layout;
    if (!layout->is_known)
        return;
    char *gaps = describe_gaps(layout);
    bool is_fragmented;
    if (layout_judge_failure(layout, &explanation->cause, &is_fragmented)) {
        describe_cause(document, layout, &explanation->cause, is_fragmented);
        document_sentence(document, "%s. The device had %s free besides.", gaps,
                          units_bytes(explanation->cause.memory.device_free).text);
    } else {
        document_sentence(document, "%s.", gaps);
    }
    free(gaps);
    if (layout->pending > 0)
        document_sentence(document, "Another %s is freed, but waits for other streams to finish with it.",
                          units_bytes(layout->pending).text);
}
