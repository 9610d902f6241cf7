#include "read/chrome/events.h"

#include "base/decimal.h"
#include "read/chrome/recover/resync.h"
#include "read/chrome/recover/salvage.h"
#include "read/chrome/sax.h"

#include <inttypes.h>

/* The outcome of one step, after which the reader goes on unless told otherwise. */
#define EVENTS_GO_ON EVENTS_PAUSED

static inline void take(struct event_reader *reader, struct batch *batch, const struct fields *fields,
                        const char *end, bool salvaged)
{
    struct read_buffer *tape = &reader->tape;
    const struct read_options *options = reader->options;
    if (batch_add(batch, options->wants, fields, salvaged, read_buffer_offset(tape, tape->next)) &&
        options->excerpt)
        excerpt_event(&batch->excerpt, options->excerpt, fields,
                      slice_between(tape->next, salvaged ? tape->next : end));
    tape->next = end;
    reader->comma_due = true;
}

/* Whether what follows an event's last brace shows that it was the real one. A stray brace in a name or a
 * number leaves valid JSON before it. `end` must be in view, or the end of the text. */
static inline bool ends_there(const struct fields *fields, const char *end)
{
    return *end == ',' || text_is_space(*end) || *end == ']' || *end == '{' || !*end ||
           (fields_name_memory(fields) && !decimal_is_digit(end[-2]));
}

/* Whether all that a span needs was read before its event broke down. */
static bool is_usable_span(const struct fields *fields)
{
    const uint32_t needed = FIELDS_OF_EVENT & ~FIELD_BIT(FIELD_CAT);
    return (fields->present & needed) == needed && !fields_name_memory(fields) &&
           !fields_have(fields, FIELD_DEVICE_TYPE);
}

/* Passes over text that has no structure, up to the next event. */
static enum events_status skip_wreck(struct event_reader *reader, struct batch *batch)
{
    struct read_buffer *tape = &reader->tape;
    struct lookahead view = lookahead_of(tape);
    const char *next;
    do
        next = resync_next_event(&view, view.start + 1);
    while (lookahead_widen(&view, tape));
    enum events_status status = EVENTS_GO_ON;
    if (!next && view.whole) {
        next = resync_closing(&view);
        status = next ? EVENTS_CLOSED : EVENTS_CUT;
    }
    if (!next)
        next = view.whole ? view.end : view.start + LARGEST_EVENT / 2;

    struct slice wreck = slice_between(view.start, next);
    uint64_t offset = read_buffer_offset(tape, view.start), lost = resync_count_memory(wreck);
    tally_note(&batch->tally, INCIDENT_LOST, lost, offset);
    if (status != EVENTS_CUT) {
        bool event = *view.start == '{';
        struct fields fields;
        tally_note(&batch->tally, INCIDENT_DAMAGE, 1, offset);
        tally_note(&batch->tally, INCIDENT_HOLE, resync_is_hole(wreck, false), offset);
        view.end = next;
        if (event && !lost && (salvage_event(&view, &fields, &reader->space), is_usable_span(&fields)))
            take(reader, batch, &fields, next, true);
        else
            batch->tally.events += MAXIMUM(lost, event);
    }
    tape->next = next;
    reader->comma_due = false; /* it was part of the wreck */
    return status;
}

static enum events_status read_damaged(struct event_reader *reader, struct batch *batch)
{
    struct read_buffer *tape = &reader->tape;
    struct lookahead view = lookahead_of(tape);
    struct fields fields;
    const char *end;
    do
        end = salvage_event(&view, &fields, &reader->space);
    while (lookahead_widen(&view, tape));
    if (!end || resync_is_hole(slice_between(view.start, end), true))
        return skip_wreck(reader, batch);
    tally_note(&batch->tally, INCIDENT_DAMAGE, 1, read_buffer_offset(tape, view.start));
    take(reader, batch, &fields, end, true);
    return EVENTS_GO_ON;
}

static enum events_status read_with_yajl(struct event_reader *reader, struct batch *batch,
                                         struct error *error)
{
    struct read_buffer *tape = &reader->tape;
    struct lookahead view = lookahead_of(tape);
    struct fields fields;
    const char *stop;
    enum sax_status status;
    do {
        status = sax_read(&view, view.start, &fields, &reader->space, &stop);
        view.starved |= status == SAX_VALID && stop == tape->end;
    } while (lookahead_widen(&view, tape));
    if (status == SAX_VALID && ends_there(&fields, stop)) {
        take(reader, batch, &fields, stop, false);
        return EVENTS_GO_ON;
    }
    if (status == SAX_VALID || status == SAX_INVALID)
        return read_damaged(reader, batch);
    /* A bracket left open makes the events after it look like part of this one. */
    view.end = stop;
    if (resync_next_event(&view, view.start + 1))
        return read_damaged(reader, batch);
    if (status == SAX_SHORT && view.whole)
        return skip_wreck(reader, batch);
    if (status == SAX_TOO_DEEP)
        sax_refuse_depth(read_buffer_offset(tape, stop), error);
    else
        error_set_joined(error,
                         "the event at byte %" PRIu64
                         " is larger than 16 MiB, which is the limit for one event; remove it from the trace",
                         read_buffer_offset(tape, view.start));
    return EVENTS_FAILED;
}

static enum events_status read_other(struct event_reader *reader, struct batch *batch)
{
    struct lookahead view = lookahead_of(&reader->tape);
    bool closing;
    do
        closing = *view.start == ']' && resync_is_closing(&view, view.start);
    while (lookahead_widen(&view, &reader->tape));
    return closing ? EVENTS_CLOSED : skip_wreck(reader, batch);
}

static enum events_status read_until(struct event_reader *reader, uint64_t until, struct batch *batch,
                                     struct error *error)
{
    const struct read_options *options = reader->options;
    const uint32_t wanted = options->excerpt ? FIELDS_OF_EVENT : batch_fields_wanted(options->wants);
    struct read_buffer *tape = &reader->tape;
    enum events_status status = EVENTS_GO_ON;
    reader->comma_due = false;
    while (status == EVENTS_GO_ON) {
        size_t commas = lookahead_pass_separators(tape);
        if (tape->next == tape->end)
            return EVENTS_ENDED;
        bool event = *tape->next == '{';
        uint64_t offset = read_buffer_offset(tape, tape->next);
        bool comma_due = reader->comma_due;
        reader->comma_due = false;
        if (commas != (event && comma_due) && !reader->lines && (event || *tape->next == ']'))
            tally_note(&batch->tally, INCIDENT_DAMAGE, 1, offset);
        if (event && offset >= until)
            return EVENTS_PAUSED;
        struct fields fields;
        size_t length = event && options->scan ? options->scan(slice_between(tape->next, tape->end), wanted,
                                                               &fields, reader->memo)
                                               : 0;
        if (length && length < read_buffer_held(tape) && ends_there(&fields, tape->next + length))
            take(reader, batch, &fields, tape->next + length, false);
        else
            status = event ? read_with_yajl(reader, batch, error) : read_other(reader, batch);
    }
    return status;
}

void events_open(struct event_reader *reader, const struct read_options *options, struct source *source)
{
    *reader = (struct event_reader){.options = options, .memo = scan_memo_new()};
    read_buffer_open(&reader->tape, source, options->chunk_bytes);
}

void events_close(struct event_reader *reader)
{
    read_buffer_close(&reader->tape);
    field_space_free(&reader->space);
    free(reader->memo);
}

enum events_status events_read(struct event_reader *reader, uint64_t until, struct batch *batch,
                               struct error *error)
{
    enum events_status status = read_until(reader, until, batch, error);
    if (reader->tape.failed) {
        *error = reader->tape.failure;
        return EVENTS_FAILED;
    }
    batch_sort(batch);
    return status;
}
