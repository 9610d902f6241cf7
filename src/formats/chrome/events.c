#include "formats/chrome/events.h"

#include "base/buffer.h"
#include "base/decimal.h"
#include "base/text_match.h"
#include "formats/chrome/batch.h"
#include "formats/chrome/counters.h"
#include "formats/chrome/decode.h"
#include "formats/chrome/loss.h"
#include "formats/chrome/resync.h"
#include "formats/chrome/salvage.h"
#include "formats/chrome/sax.h"
#include "formats/chrome/scan/scan.h"
#include "json/lookahead.h"
#include "json/parser.h"

#include <inttypes.h>
#include <stdlib.h>

/* A chunk is small enough to stay in a core's cache between the read and the scan. */
enum { DEFAULT_CHUNK_BYTES = 1 << 17 };

/* More text is read when less than 1/64 of a chunk is left. Nearly every event is shorter than that. */
enum { PARTS_OF_A_READ = 64 };

void events_open(struct event_reader *reader, const struct event_request *request, struct source *source)
{
    size_t chunk_bytes = request->options.chunk_bytes;
    if (chunk_bytes == 0)
        chunk_bytes = DEFAULT_CHUNK_BYTES;
    *reader = (struct event_reader){.request = request, .needs_commas = true, .memo = scan_memo_new()};
    read_buffer_open(&reader->input, source, chunk_bytes);
}

void events_close(struct event_reader *reader)
{
    read_buffer_close(&reader->input);
    field_space_free(&reader->space);
    free(reader->memo);
}

uint64_t events_position(const struct event_reader *reader)
{
    return read_buffer_offset(&reader->input, reader->input.next);
}

/* Returns whether the event is usable. */
static bool decode_with_samples(struct event_reader *reader, struct batch *batch, const struct fields *fields,
                                struct slice text)
{
    uint64_t offset = events_position(reader);
    bool is_known = counters_read_event(batch, &reader->request->options, fields, text, offset);
    if (!is_known || !fields_name_memory(fields))
        return decode_event(batch, reader->decoded, fields, offset);
    decode_count_only(batch, fields);
    return true;
}

/* Text that is no event may be the head of another trace, as after `cat a.jsonl b.json`. */
static void look_for_further_trace(const struct event_reader *reader, struct batch *batch, struct slice text)
{
    if (slice_holds(text, "\"traceEvents\""))
        incidents_add(&batch->counts.further_traces, 1, events_position(reader));
}

/* Adds the event that runs from the input's next byte to `end`, and moves past it. */
static inline __attribute__((always_inline)) void add_valid_event(struct event_reader *reader,
                                                                  struct batch *batch,
                                                                  const struct fields *fields,
                                                                  const char *end)
{
    const struct event_request *request = reader->request;
    if (!fields_have(fields, FIELD_NAME) && !fields_have(fields, FIELD_PH))
        look_for_further_trace(reader, batch, slice_between(reader->input.next, end));
    bool usable;
    if (counters_may_be_in(&request->options.counters, fields))
        usable = decode_with_samples(reader, batch, fields, slice_between(reader->input.next, end));
    else
        usable = decode_event(batch, reader->decoded, fields, events_position(reader));
    if (request->excerpt && usable && excerpt_includes(request->excerpt, fields))
        excerpt_add_valid(&batch->excerpt, slice_between(reader->input.next, end));
    reader->input.next = end;
    reader->comma_due = true;
}

/* Adds what was salvaged of the event at the input's next byte, and does not move. */
static void add_salvaged_event(struct event_reader *reader, struct batch *batch, const struct fields *fields)
{
    const struct event_request *request = reader->request;
    counters_note_damaged_event(batch, &request->options.counters, fields, events_position(reader));
    bool usable = decode_salvaged_event(batch, reader->decoded, fields, events_position(reader));
    if (request->excerpt && usable && excerpt_includes(request->excerpt, fields))
        excerpt_add_salvaged(&batch->excerpt, fields);
}

/* Text without structure */

/* Whether all that a span needs was read before its event broke down, as in
 *     {"ph": "X", "name": "aten::mm", "pid": 7, "tid": 7, "ts": 10, "dur": 4, "args": {"a": [[ */
static bool is_usable_span(const struct fields *fields)
{
    const uint32_t needed = FIELD_BIT(FIELD_PH) | FIELD_BIT(FIELD_NAME) | FIELD_BIT(FIELD_PID) |
                            FIELD_BIT(FIELD_TID) | FIELD_BIT(FIELD_TS) | FIELD_BIT(FIELD_DUR);
    if ((fields->present & needed) != needed)
        return false;
    return !fields_name_memory(fields) && !fields_have(fields, FIELD_DEVICE_TYPE);
}

/* Counts what the text of `broken` cost, and moves past it. */
static void skip_broken_text(struct event_reader *reader, struct batch *batch, struct lookahead broken)
{
    struct event_counts *counts = &batch->counts;
    struct slice text = slice_between(broken.start, broken.end);
    uint64_t offset = events_position(reader);
    batch_add_damage(batch, offset, DAMAGED_TEXT_SKIPPED);
    incidents_add(&counts->lost_samples, 1, offset);
    look_for_further_trace(reader, batch, text);
    if (loss_is_overwritten(text))
        incidents_add(&counts->holes, 1, offset);

    uint64_t lost = loss_count_memory_events(text);
    incidents_add(&counts->lost_memory, lost, offset);
    counts->events += lost;
    if (lost == 0 && *broken.start == '{') {
        struct fields fields;
        salvage_event(&broken, &fields, &reader->space);
        if (is_usable_span(&fields))
            add_salvaged_event(reader, batch, &fields);
        else
            batch->counts.events++;
    }
    reader->input.next = broken.end;
}

/* Passes over text that has no structure, and any comma in it, up to the next event or the list's end. */
static enum events_status skip_to_next_event(struct event_reader *reader, struct batch *batch)
{
    struct lookahead ahead = lookahead_of(&reader->input);
    const char *event;
    do {
        event = resync_next_event(&ahead, ahead.start + 1);
    } while (lookahead_widen(&ahead, &reader->input));

    struct lookahead broken = ahead;
    if (event) {
        broken.end = event;
        skip_broken_text(reader, batch, broken);
        return EVENTS_MORE;
    }
    if (!ahead.whole) {
        /* Only half of the lookahead is skipped, since an event may begin in it and end beyond it. */
        broken.end = ahead.start + LARGEST_EVENT / 2;
        skip_broken_text(reader, batch, broken);
        return EVENTS_MORE;
    }
    const char *bracket = resync_closing(&ahead);
    if (bracket) {
        broken.end = bracket;
        skip_broken_text(reader, batch, broken);
        return EVENTS_CLOSED;
    }
    /* The cut has a warning of its own, so what is left of the last event does not count as invalid JSON. */
    uint64_t lost = loss_count_memory_events(slice_between(ahead.start, ahead.end));
    incidents_add(&batch->counts.lost_memory, lost, events_position(reader));
    reader->input.next = ahead.end;
    return EVENTS_CUT;
}

/* The input stands at something other than a brace. */
static enum events_status read_other_text(struct event_reader *reader, struct batch *batch)
{
    struct lookahead ahead = lookahead_of(&reader->input);
    bool closes_list;
    bool opens_list;
    do {
        closes_list = *ahead.start == ']' && resync_is_closing(&ahead, ahead.start);
        opens_list = resync_is_opening(&ahead, ahead.start);
    } while (lookahead_widen(&ahead, &reader->input));
    if (closes_list)
        return EVENTS_CLOSED;
    if (opens_list)
        incidents_add(&batch->counts.further_traces, 1, events_position(reader));
    return skip_to_next_event(reader, batch);
}

/* The three parsers, the last resort first. For each, the input stands at an event's brace. */

/* Where the start of one event has met the end of another, parts are often missing:
 *     {"ph": "X", "name": "Prour": 990, "args": {}} */
static enum damaged_text judge_salvaged(const struct fields *salvaged)
{
    if (!fields_have(salvaged, FIELD_NAME) || !fields_have(salvaged, FIELD_TS))
        return DAMAGED_TEXT_SKIPPED;
    bool needs_duration = fields_type(salvaged) == 'X' && !fields_name_memory(salvaged);
    if (needs_duration && !fields_have(salvaged, FIELD_DUR))
        return DAMAGED_TEXT_SKIPPED;
    return DAMAGED_TEXT_REPAIRED;
}

static enum events_status read_with_salvager(struct event_reader *reader, struct batch *batch)
{
    struct lookahead ahead = lookahead_of(&reader->input);
    struct fields fields;
    const char *end;
    do {
        end = salvage_event(&ahead, &fields, &reader->space);
    } while (lookahead_widen(&ahead, &reader->input));
    /* Across a hole, the start of one event and the end of another can pass for a whole one. */
    if (!end || loss_is_zero_filled(slice_between(ahead.start, end)))
        return skip_to_next_event(reader, batch);

    batch_add_damage(batch, events_position(reader), judge_salvaged(&fields));
    add_salvaged_event(reader, batch, &fields);
    reader->input.next = end;
    reader->comma_due = true;
    return EVENTS_MORE;
}

/* Whether the brace before `end` is the event's real one. A stray brace leaves valid JSON before it, as in
 *     {"name": "x"}", "ts": 5}    or    {"name": "[memory]", "ts": 10}48, "args": {...}}
 * The input must hold the byte at `end`, or its text must end there. */
static inline bool ends_there(const struct fields *fields, const char *end)
{
    if (*end == ',' || text_is_space(*end) || *end == ']' || *end == '{' || *end == '\0')
        return true;
    /* Damage just after a memory event must not cost it, unless the brace may have cut one of its figures. */
    return fields_name_memory(fields) && !decimal_is_digit(end[-2]);
}

static enum events_status read_with_yajl(struct event_reader *reader, struct batch *batch,
                                         struct error *error)
{
    struct read_buffer *input = &reader->input;
    struct lookahead ahead = lookahead_of(input);
    struct fields fields;
    const char *stop;
    enum json_status status;
    do {
        status = sax_read_event(&ahead, &fields, &reader->space, &stop);
        /* ends_there needs the byte after the event. */
        if (status == JSON_VALID && stop == input->end)
            ahead.starved = true;
    } while (lookahead_widen(&ahead, input));

    if (status == JSON_VALID && ends_there(&fields, stop)) {
        add_valid_event(reader, batch, &fields, stop);
        return EVENTS_MORE;
    }
    if (status == JSON_VALID || status == JSON_INVALID)
        return read_with_salvager(reader, batch);

    /* The event seems too long or too deep, but a bracket left open makes the events after it look like a
     * part of this one: {"ph": "X", "args": [{"a": 1}, {"ph": "X", ...}, {"ph": "X", ...} */
    ahead.end = stop;
    if (resync_next_event(&ahead, ahead.start + 1))
        return read_with_salvager(reader, batch);
    if (status == JSON_TOO_DEEP) {
        json_refuse_depth(read_buffer_offset(input, stop), error);
        return EVENTS_FAILED;
    }
    if (ahead.whole)
        return skip_to_next_event(reader, batch);
    error_set(error, "the event at byte %" PRIu64 " is larger than 16 MiB, which is the limit for one event",
              events_position(reader));
    error_advise(error, "remove it from the trace");
    return EVENTS_FAILED;
}

/* Returns whether it took the event. If not, nothing has changed. */
static inline __attribute__((always_inline)) bool read_with_scanner(struct event_reader *reader,
                                                                    struct batch *batch, uint32_t wanted)
{
    scan_function *scan = reader->request->options.scan;
    if (!scan)
        return false;
    struct read_buffer *input = &reader->input;
    struct fields fields;
    size_t length = scan(slice_between(input->next, input->end), wanted, &fields, reader->memo);
    const char *end = input->next + length;
    if (length == 0 || end >= input->end || !ends_there(&fields, end))
        return false;
    add_valid_event(reader, batch, &fields, end);
    return true;
}

/* The list */

/* Whether that many commas may stand before the input's next byte. */
static inline bool commas_are_right(const struct event_reader *reader, size_t commas)
{
    switch (*reader->input.next) {
    case '{':
        return commas == (reader->comma_due ? 1 : 0);
    case ']':
        return commas == 0;
    default:
        return true; /* the byte is damage in itself, and is counted as that */
    }
}

static enum events_status read_until(struct event_reader *reader, uint64_t until, struct batch *batch,
                                     struct error *error)
{
    struct read_buffer *input = &reader->input;
    uint32_t wanted = decode_fields_wanted(reader->request->options.wants);
    if (reader->request->excerpt)
        wanted |= FIELDS_OF_EVENT;
    enum events_status status = EVENTS_MORE;
    while (status == EVENTS_MORE) {
        size_t commas = lookahead_pass_separators(input);
        if (input->next == input->end)
            return EVENTS_ENDED;
        if (!commas_are_right(reader, commas) && reader->needs_commas)
            batch_add_damage(batch, events_position(reader), DAMAGED_TEXT_REPAIRED);
        reader->comma_due = false;

        if (*input->next != '{') {
            status = read_other_text(reader, batch);
            continue;
        }
        if (events_position(reader) >= until)
            return EVENTS_MORE;
        /* An event that the end of a read has cut would go to yajl, which takes thirty times as long. */
        if (read_buffer_held(input) < input->chunk / PARTS_OF_A_READ && !input->ended)
            read_buffer_more(input);
        if (!read_with_scanner(reader, batch, wanted))
            status = read_with_yajl(reader, batch, error);
    }
    return status;
}

enum events_status events_read(struct event_reader *reader, uint64_t until, struct batch *batch,
                               struct error *error)
{
    batch_clear(batch);
    reader->decoded = reader->request->options.wants;
    if (reader->request->skips_memory_events)
        reader->decoded &= ~(unsigned)WANT_MEMORY;
    reader->comma_due = false;
    enum events_status status = read_until(reader, until, batch, error);
    /* A failed read ends the text, and whatever was made of that early end does not count. */
    if (reader->input.failed) {
        *error = reader->input.failure;
        return EVENTS_FAILED;
    }
    batch_sort(batch);
    return status;
}
