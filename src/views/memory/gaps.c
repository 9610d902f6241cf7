#include "views/memory/gaps.h"

#include "base/text_match.h"
#include "base/units.h"

#include <inttypes.h>
#include <string.h>

#define REPLAY_GETS_PAST "A replay with expandable segments gets past this request."

const struct failure_verdict *gaps_view_verdict(const struct explanation *explanation)
{
    const struct failure_verdict *verdict = &explanation->layout.failure;
    return explanation->cause.kind == RECORD_FAILURE && verdict->cause != FAILURE_UNJUDGED ? verdict : NULL;
}

static void write_pool_name(struct buffer *out, struct pool_id id)
{
    if (!pool_id_is_known(id))
        buffer_add(out, "a private pool");
    else if (pool_id_is_default(id))
        buffer_add(out, "the default pool");
    else
        buffer_printf(out, "the private pool (%" PRId64 ", %" PRId64 ")", id.first, id.second);
}

/* The advice repeats the user's other settings, since the variable's new value replaces them. */
static void advise_expandable_segments(struct buffer *out, const char *settings, struct device_key device)
{
    bool is_npu = device.type == DEVICE_TYPE_PRIVATE_USE;
    buffer_add(out, is_npu ? " Try PYTORCH_NPU_ALLOC_CONF=" : " Try PYTORCH_ALLOC_CONF=");
    for (const char *rest = settings; *rest; rest += strspn(rest, ",")) {
        size_t length = strcspn(rest, ",");
        struct slice setting = text_trim((struct slice){.data = rest, .length = length});
        if (setting.length > 0 && !slice_starts(setting, "expandable_segments"))
            buffer_printf(out, "%.*s,", (int)setting.length, setting.data);
        rest += length;
    }
    buffer_add(out, "expandable_segments:True");
    /* The file does not say which of the two variables its settings came from. */
    if (settings[0] != '\0' && (device.type == DEVICE_TYPE_CUDA || device.type == DEVICE_TYPE_HIP))
        buffer_add(out, ", and unset PYTORCH_CUDA_ALLOC_CONF, which would override it");
    buffer_add(out, ".");
}

static void write_cause(struct buffer *out, const struct explanation *explanation, struct device_key device)
{
    const struct failure_verdict *verdict = &explanation->layout.failure;
    const struct record *failure = &explanation->cause;
    struct buffer subject = {0};
    buffer_printf(&subject, "the request of %s", units_bytes(failure->memory.bytes).text);
    if (!pool_id_is_default(verdict->pool.id)) {
        buffer_add(&subject, " in ");
        write_pool_name(&subject, verdict->pool.id);
    }
    const char *request = buffer_text(&subject);

    /* Expandable segments would have placed all earlier blocks otherwise too, which only the replay shows. */
    switch (explanation->expanding == EXPANDING_HELPS ? FAILURE_FRAGMENTATION : verdict->cause) {
    case FAILURE_FRAGMENTATION:
        buffer_printf(out, "It was fragmentation: enough was free for %s, but not in one piece.", request);
        if (explanation->expanding == EXPANDING_FAILS) {
            buffer_add(
                out,
                " A replay with expandable segments runs out too, since they give back only whole pages, "
                "so the job has to use less memory.");
            break;
        }
        if (explanation->expanding == EXPANDING_HELPS)
            buffer_add(out, " " REPLAY_GETS_PAST);
        advise_expandable_segments(out, verdict->settings.text, device);
        break;
    case FAILURE_PARTS_OF_PAGES:
        buffer_printf(out,
                      "Enough was free for %s, but only between other blocks. Expandable segments are on "
                      "already, so the job has to use less memory.",
                      request);
        break;
    case FAILURE_SETTING_IGNORED:
        buffer_printf(out,
                      "Enough was free for %s, but not in one piece. Expandable segments are set already, "
                      "yet no segment is one: they were set too late, or this build or pool ignores them.",
                      request);
        break;
    case FAILURE_NO_WHOLE_PAGE:
        buffer_printf(out,
                      "Barely enough was free for %s, and not in one piece. Expandable segments grow only by "
                      "whole pages and would fall short too, so the job has to use less memory.",
                      request);
        break;
    case FAILURE_SPLIT_LIMIT:
        buffer_printf(out,
                      "A gap was large enough for %s, but max_split_size_mb:%" PRId64
                      " forbade splitting it. Raise that setting, or remove it.",
                      request, verdict->settings.rounding.max_split_size >> 20);
        break;
    case FAILURE_UNNAMED_POOL:
        buffer_printf(out,
                      "A gap was large enough for %s, so one of the two was in a private pool that the file "
                      "does not name.",
                      request);
        break;
    case FAILURE_PROCESS_LIMIT:
        buffer_printf(out,
                      "The device had room for %s, so the process is likely held to a limit. Look for "
                      "set_per_process_memory_fraction, and raise it.",
                      request);
        break;
    case FAILURE_OTHER_POOLS:
        buffer_printf(out, "Enough was free for %s, but not where it could be used.", request);
        break;
    case FAILURE_PENDING:
        buffer_printf(out, "Too little was free for %s, since freed blocks could not be used again yet.",
                      request);
        break;
    case FAILURE_SEGMENT_SIZE:
        buffer_printf(out, "The device was all but full, and refused the new segment of %s that %s needed.",
                      units_bytes(verdict->segment_size).text, request);
        break;
    case FAILURE_TOO_MUCH:
        buffer_printf(
            out, "It was simply too much: with all that is free in one piece, %s would still be %s short.",
            request,
            units_bytes(failure->memory.bytes - explanation->layout.free - failure->memory.device_free).text);
        break;
    case FAILURE_UNJUDGED:
        break;
    }
    buffer_free(&subject);
}

static void write_gaps(struct buffer *out, const struct heap_layout *layout)
{
    if (layout->gap_count == 0)
        buffer_add(out, "Nothing that is reserved is free.");
    else if (layout->gap_count == 1)
        buffer_printf(out, "%s is reserved but free, in one gap.", units_bytes(layout->free).text);
    else
        buffer_printf(out, "%s is reserved but free, in %s of at most %s.", units_bytes(layout->free).text,
                      units_amount(layout->gap_count, "gap").text, units_bytes(layout->largest_free).text);
}

static void write_barred_gaps(struct buffer *out, const struct failure_verdict *verdict)
{
    const struct barred_gaps *barred = &verdict->barred;
    buffer_printf(out, " Of that, %s ", units_bytes(barred->free).text);
    switch (barred->barrier) {
    case BARRIER_POOL_ID:
        buffer_add(out, "belongs to ");
        write_pool_name(out, barred->pool.id);
        if (pool_id_is_default(barred->pool.id))
            buffer_add(out, ".");
        else
            buffer_add(out, ", which keeps it until its CUDA graph or MemPool is deleted.");
        break;
    case BARRIER_STREAM:
        buffer_printf(out, "belongs to stream %" PRIu64 ", and the request was on stream %" PRIu64 ".",
                      barred->pool.stream, verdict->pool.stream);
        break;
    case BARRIER_BLOCK_SIZE:
        buffer_printf(out, "is kept for blocks of %s 1 MiB.", barred->pool.is_small ? "up to" : "over");
        break;
    }
}

void gaps_view_add(struct document *document, const struct explanation *explanation, struct device_key device)
{
    /* Nearly every run has a few gaps among its small blocks, which explain nothing. */
    enum { LEAST_NOTABLE_PART = 10 };
    const struct heap_layout *layout = &explanation->layout;
    struct buffer text = {0};
    if (!layout->is_known) {
        if (explanation->expanding == EXPANDING_HELPS) {
            advise_expandable_segments(&text, "", device);
            document_sentence(document, REPLAY_GETS_PAST "%s", buffer_text(&text));
            buffer_free(&text);
        }
        return;
    }
    const struct failure_verdict *verdict = gaps_view_verdict(explanation);
    if (verdict) {
        write_cause(&text, explanation, device);
        document_sentence(document, "%s", buffer_text(&text));
        text.length = 0;
    }
    write_gaps(&text, layout);
    if (verdict) {
        if (verdict->needs_barred_gaps || verdict->barred.free > layout->free / LEAST_NOTABLE_PART)
            write_barred_gaps(&text, verdict);
        buffer_printf(&text, " The device had %s free besides.",
                      units_bytes(explanation->cause.memory.device_free).text);
    }
    document_sentence(document, "%s", buffer_text(&text));
    buffer_free(&text);
    if (layout->pending > 0)
        document_sentence(document, "Another %s is freed, but waits for other streams to finish with it.",
                          units_bytes(layout->pending).text);
}
