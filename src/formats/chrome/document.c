#include "formats/chrome/document.h"

#include "base/buffer.h"
#include "formats/chrome/fields.h"
#include "formats/chrome/loss.h"
#include "formats/chrome/ranges.h"
#include "formats/chrome/resync.h"
#include "formats/chrome/salvage.h"
#include "formats/unsupported.h"
#include "input/read_buffer.h"
#include "model/wants.h"
#include "json/lookahead.h"
#include "json/parser.h"

#include <assert.h>
#include <inttypes.h>
#include <stdbool.h>

/* The three forms of a trace */

/* Whether the object that starts the text is itself an event, as in JSON Lines. */
static bool starts_with_event(struct slice text)
{
    /* The salvager gives the fields of an object that is damaged, or that runs past the head. */
    struct lookahead ahead = lookahead_of_whole(text);
    struct field_space space = {0};
    struct fields fields;
    salvage_event(&ahead, &fields, &space);
    bool has_type = fields_have(&fields, FIELD_PH);
    bool names_memory = fields_name_memory(&fields);
    field_space_free(&space);

    if (has_type)
        return true;
    /* A memory event needs no type, but a name alone proves little in a text that has a list of events. */
    return names_memory && !slice_holds(text, "\"traceEvents\"");
}

enum chrome_form chrome_document_form(struct slice head)
{
    struct json_start start = lookahead_json_start(head);
    switch (start.kind) {
    case JSON_START_BLANK:
        return CHROME_OBJECT;
    case JSON_START_OBJECT:
        if (starts_with_event(start.text))
            return CHROME_LINES;
        /* A log of timings: {"kind": "warm", "total_s": 1.5, "phases": [...]} */
        if (slice_holds(start.text, "\"total_s\"") && !slice_holds(start.text, "\"traceEvents\""))
            return CHROME_NONE;
        return CHROME_OBJECT;
    case JSON_START_ARRAY_OF_OBJECTS:
        return CHROME_ARRAY;
    default:
        return CHROME_NONE;
    }
}

/* The walk through the text */

/* Where the input stands. Each function that reads a part of the text returns the place that it leads to.
 *
 *     {  "schemaVersion": 1,  "traceEvents": [  {...}, {...} ],  "traceName": "a"  }
 *       ^ BEFORE_MEMBER                        ^ IN_EVENTS     ^ BEFORE_MEMBER      ^ AFTER_DOCUMENT
 */
enum place {
    BEFORE_MEMBER,
    IN_EVENTS,
    AFTER_DOCUMENT,
    FINISHED,
    REFUSED, /* the error is filled */
};

struct parser {
    struct event_request request; /* the reader's */
    struct event_reader reader;
    struct read_buffer *input; /* the reader's */
    struct batch_sink sink;
    struct chrome_document *document;
    struct error *error;

    enum chrome_form form;
    struct buffer key; /* of the member that is being read; empty if none was found */
    bool comma_due;    /* before the next key */
    bool events_seen;
    bool object_closed;
    bool has_ended;         /* it was closed after its events, so nothing should follow */
    bool has_profiler_keys; /* so it was meant to be a trace, even if it has no events */
};

static uint64_t here(const struct parser *parser)
{
    return read_buffer_offset(parser->input, parser->input->next);
}

static bool holds_text(const struct parser *parser)
{
    return read_buffer_held(parser->input) > 0;
}

static void note_invalid_json(struct parser *parser)
{
    incidents_add(&parser->document->counts.invalid_json, 1, here(parser));
}

/* The bracket that opens the events, if their key stands at `at`; else NULL. */
static const char *events_bracket(struct lookahead *ahead, const char *at)
{
    struct slice key;
    const char *after_colon = lookahead_key(ahead, at, &key);
    if (!after_colon || !slice_is(key, "traceEvents"))
        return NULL;
    const char *value = lookahead_skip_space(ahead, after_colon);
    return lookahead_peek(ahead, value) == '[' ? value : NULL;
}

/* Damage outside the list of events */

/* Where to go on: at the next key that matters, as in
 *     "INFO": ["opened "a.json"", ], "distributedInfo": {"rank": 3}
 * or at the next event, since a stray bracket may have ended their list too early, as in
 *     {"ph": "X", ...}], "oops", {"ph": "X", ...}
 * NULL if the lookahead has neither. */
static const char *find_restart(const struct parser *parser, struct lookahead *ahead)
{
    for (const char *at = ahead->start + 1; lookahead_has(ahead, at); at++) {
        struct slice key;
        if (*at == '"' &&
            (events_bracket(ahead, at) || (lookahead_key(ahead, at, &key) && header_knows(key))))
            return at;
        if (*at == '{' && parser->events_seen && resync_is_event(ahead, at))
            return at;
    }
    return NULL;
}

/* Moves the input on to `end`, and keeps what can be had from the damaged text before it. */
static void skip_damage(struct parser *parser, const char *end)
{
    struct slice damaged = slice_between(parser->input->next, end);
    note_invalid_json(parser);
    /* Once the list has begun, this text may be a part of it. */
    if (parser->events_seen) {
        uint64_t lost = loss_count_device_keys(damaged);
        incidents_add(&parser->document->counts.lost_memory, lost, here(parser));
        /* Binary data here may be a compressed trace that was appended. Zeros alone are only padding. */
        bool is_padding = true;
        for (size_t i = 0; i < damaged.length && is_padding; i++)
            is_padding = damaged.data[i] == '\0';
        if (!is_padding && loss_is_overwritten(damaged))
            incidents_add(&parser->document->counts.holes, 1, here(parser));
    }
    header_salvage(&parser->document->header, buffer_slice(&parser->key), damaged);
    parser->input->next = end;
    parser->comma_due = false;
}

static enum place recover(struct parser *parser)
{
    struct lookahead ahead = lookahead_of(parser->input);
    const char *restart;
    do {
        restart = find_restart(parser, &ahead);
    } while (lookahead_widen(&ahead, parser->input));

    if (restart) {
        skip_damage(parser, restart);
        return *restart == '{' ? IN_EVENTS : BEFORE_MEMBER;
    }
    if (ahead.whole) {
        skip_damage(parser, ahead.end);
        return FINISHED;
    }
    /* Only half of the lookahead is skipped, since a key or an event may begin in it and end beyond it. */
    skip_damage(parser, ahead.start + LARGEST_EVENT / 2);
    return BEFORE_MEMBER;
}

/* The header's members */

/* Passes over a value too large to hold, such as a table of stack frames. It follows strings and brackets,
 * and checks nothing else. */
static enum place skip_large_value(struct parser *parser)
{
    struct read_buffer *input = parser->input;
    int depth = 0;
    bool in_string = false;
    bool escaped = false;
    while (depth <= JSON_DEEPEST_NESTING) {
        if (!holds_text(parser) && !input->ended)
            read_buffer_more(input);
        if (!holds_text(parser))
            return BEFORE_MEMBER;
        char byte = *input->next;
        input->next++;
        if (escaped)
            escaped = false;
        else if (byte == '"')
            in_string = !in_string;
        else if (in_string)
            escaped = byte == '\\';
        else if (byte == '{' || byte == '[')
            depth++;
        else if (byte == '}' || byte == ']')
            depth--;
        if (!in_string && depth <= 0)
            return BEFORE_MEMBER;
    }
    json_refuse_depth(here(parser), parser->error);
    return REFUSED;
}

/* Reads the value of `parser->key`. */
static enum place read_value(struct parser *parser)
{
    struct read_buffer *input = parser->input;
    struct lookahead ahead = lookahead_of(input);
    const char *stop;
    enum json_status status;
    do {
        status = json_check(&ahead, &stop);
    } while (lookahead_widen(&ahead, input));
    struct slice text = slice_between(ahead.start, stop);

    if (status == JSON_VALID) {
        header_add_member(&parser->document->header, buffer_slice(&parser->key), text);
        input->next = stop;
        return BEFORE_MEMBER;
    }
    if (status == JSON_TOO_DEEP) {
        json_refuse_depth(read_buffer_offset(input, stop), parser->error);
        return REFUSED;
    }
    /* A brace left open makes the events part of a value that only seems large: "a": {"traceEvents": [ */
    if (status == JSON_SHORT && !ahead.whole && !slice_holds(text, "\"traceEvents\""))
        return skip_large_value(parser);
    if (ahead.start == ahead.end) {
        note_invalid_json(parser);
        return FINISHED;
    }
    return recover(parser);
}

static enum place refuse_further_trace(struct parser *parser, uint64_t offset)
{
    error_set(parser->error,
              "a second list of events starts at byte %" PRIu64 ", as if two traces were joined", offset);
    error_advise(parser->error, "keep each in a file of its own");
    return REFUSED;
}

static enum place open_events(struct parser *parser, const char *bracket)
{
    if (parser->events_seen)
        return refuse_further_trace(parser, here(parser));
    /* An export of several cycles needs its addresses, as its source did; see model/restarts.h. */
    unsigned *wants = &parser->request.options.wants;
    if (parser->document->header.export_info.cycles.count > 1 && (*wants & WANT_MEMORY))
        *wants |= WANT_BLOCKS;
    /* The sketch of a recording's timeline goes by its steps. */
    if (parser->document->header.recording_schema > 0 && (*wants & WANT_MEMORY))
        *wants |= WANT_STEPS;
    if (parser->document->header.export_info.is_of_counters)
        parser->request.skips_memory_events = true;
    parser->input->next = bracket + 1;
    return IN_EVENTS;
}

static enum place read_key_and_value(struct parser *parser)
{
    struct lookahead ahead = lookahead_of(parser->input);
    const char *bracket;
    const char *value;
    struct slice key;
    do {
        bracket = events_bracket(&ahead, ahead.start);
        value = lookahead_key(&ahead, ahead.start, &key);
        if (value)
            value = lookahead_skip_space(&ahead, value);
    } while (lookahead_widen(&ahead, parser->input));

    if (bracket)
        return open_events(parser, bracket);
    if (!value)
        return recover(parser);
    if (header_knows(key) || slice_is(key, "schemaVersion"))
        parser->has_profiler_keys = true;
    /* The key is copied, since reading the value may move the text. */
    struct slice quoted = {.data = key.data - 1, .length = key.length + 2};
    if (!json_unquote(quoted, &parser->key)) {
        parser->key.length = 0;
        buffer_add_slice(&parser->key, key);
    }
    parser->input->next = value;
    return read_value(parser);
}

/* Whether that many commas may stand before the input's next byte. */
static bool commas_are_right(const struct parser *parser, size_t commas)
{
    switch (*parser->input->next) {
    case '}':
        return commas == 0;
    case '"':
        return commas == (parser->comma_due ? 1 : 0);
    default:
        return true; /* the byte is damage in itself, and is counted as that */
    }
}

static enum place read_member(struct parser *parser)
{
    struct read_buffer *input = parser->input;
    size_t commas = lookahead_pass_separators(input);
    if (!holds_text(parser)) {
        note_invalid_json(parser);
        return FINISHED;
    }
    if (!commas_are_right(parser, commas))
        note_invalid_json(parser);
    parser->comma_due = true;
    parser->key.length = 0;

    if (*input->next == '}') {
        input->next++;
        parser->object_closed = true;
        return AFTER_DOCUMENT;
    }
    return read_key_and_value(parser);
}

/* The list of events */

static bool count_and_forward_batch(void *context, struct batch *batch, struct error *error)
{
    struct parser *parser = context;
    counts_merge(&parser->document->counts, &batch->counts);
    loss_sites_append(&parser->document->losses, &batch->losses);
    return parser->sink.receive(parser->sink.context, batch, error);
}

static enum place close_events(struct parser *parser)
{
    /* After other threads have read the list, the input stands at its bracket but holds nothing yet. */
    if (!holds_text(parser))
        read_buffer_more(parser->input);
    if (holds_text(parser))
        parser->input->next++;
    parser->comma_due = true;
    return parser->form == CHROME_OBJECT ? BEFORE_MEMBER : AFTER_DOCUMENT;
}

static enum place read_events(struct parser *parser)
{
    struct batch_sink sink = {.receive = count_and_forward_batch, .context = parser};
    parser->reader.needs_commas = parser->form != CHROME_LINES;
    if (parser->events_seen)
        loss_sites_append_skipped(&parser->document->losses);
    if (parser->has_ended)
        incidents_add(&parser->document->reopened, 1, here(parser));
    enum events_status status;
    /* Only damage leads back here, and starting threads at each return would cost more than it gains. */
    if (parser->events_seen)
        status = ranges_read_in_turn(&parser->reader, sink, parser->error);
    else
        status = ranges_read_in_parallel(&parser->reader, sink, parser->error);
    parser->events_seen = true;

    if (status == EVENTS_FAILED)
        return REFUSED;
    if (parser->document->counts.further_traces.count > 0)
        return refuse_further_trace(parser, parser->document->counts.further_traces.first_offset);
    if (status == EVENTS_CLOSED)
        return close_events(parser);
    /* Lines end between events, and the format lets a bare array do so too. */
    if (status == EVENTS_CUT || parser->form == CHROME_OBJECT)
        parser->document->cut = true;
    else if (parser->form == CHROME_ARRAY)
        parser->document->unclosed = true;
    return FINISHED;
}

/* The whole text */

static enum place read_after_document(struct parser *parser)
{
    if (parser->events_seen)
        parser->has_ended = true;
    lookahead_pass_separators(parser->input);
    if (!holds_text(parser))
        return FINISHED;
    struct lookahead ahead = lookahead_of(parser->input);
    bool at_event;
    bool at_array;
    const char *bracket;
    do {
        at_array = resync_is_opening(&ahead, ahead.start);
        at_event = resync_is_event(&ahead, ahead.start);
        bracket = events_bracket(&ahead, ahead.start);
    } while (lookahead_widen(&ahead, parser->input));
    parser->key.length = 0;

    if (at_array && parser->events_seen)
        return refuse_further_trace(parser, here(parser));
    /* The object was only the first of JSON Lines: {"schemaVersion": 1} {"ph": "X", ...} */
    if (at_event && !parser->events_seen) {
        parser->form = CHROME_LINES;
        return IN_EVENTS;
    }
    /* A stray brace or bracket ended it too early: {"schemaVersion": 1}, "traceEvents": [ */
    if (at_event || bracket) {
        note_invalid_json(parser);
        return at_event ? IN_EVENTS : BEFORE_MEMBER;
    }
    return recover(parser);
}

static enum place read_start(struct parser *parser)
{
    struct read_buffer *input = parser->input;
    struct slice head = source_head(input->source);
    parser->form = chrome_document_form(head);
    if (parser->form == CHROME_NONE) {
        unsupported_refuse(head, parser->error);
        return REFUSED;
    }
    lookahead_pass_separators(input);
    if (!holds_text(parser)) {
        error_set(parser->error, "it is empty");
        error_advise(parser->error,
                     "the job may have ended before the profiler wrote it, so record it again");
        return REFUSED;
    }

    /* The head may have been all white space. */
    if (*input->next == '[')
        parser->form = CHROME_ARRAY;
    if (parser->form == CHROME_LINES)
        return IN_EVENTS;
    input->next++;
    return parser->form == CHROME_OBJECT ? BEFORE_MEMBER : IN_EVENTS;
}

static bool read_text(struct parser *parser)
{
    enum place place = read_start(parser);
    /* A failed read ends the text, and whatever was made of that early end does not count. */
    while (!parser->input->failed) {
        switch (place) {
        case BEFORE_MEMBER:
            place = read_member(parser);
            break;
        case IN_EVENTS:
            place = read_events(parser);
            break;
        case AFTER_DOCUMENT:
            place = read_after_document(parser);
            break;
        case FINISHED:
            return true;
        case REFUSED:
            return false;
        }
    }
    *parser->error = parser->input->failure;
    return false;
}

static bool is_trace(const struct parser *parser)
{
    const struct chrome_document *document = parser->document;
    if (parser->form == CHROME_OBJECT)
        return parser->events_seen;
    /* Objects without any time, such as [{"loss": 0.3}], are other data. An empty or broken list gets the
     * benefit of the doubt. */
    return document->counts.has_time || document->counts.events == 0 || document->cut || document->unclosed;
}

static void refuse_without_events(const struct parser *parser)
{
    struct error *error = parser->error;
    if (parser->form == CHROME_OBJECT && !parser->object_closed) {
        error_set(error, "it ends at byte %" PRIu64 ", before any traceEvents", parser->document->size);
        error_advise(error, "it was cut short, so copy or record it again");
        return;
    }
    error_set(error, "it is JSON, but has no traceEvents");
    error_advise(error, "write a trace with prof.export_chrome_trace()");
    error->foreign = !parser->has_profiler_keys;
}

static bool read_trace_text(struct parser *parser)
{
    if (!read_text(parser))
        return false;
    parser->document->size = parser->input->end_offset;
    /* Compressed data can end early at a place where the text looks whole. */
    if (source_is_cut(parser->input->source))
        parser->document->cut = true;
    if (!is_trace(parser)) {
        refuse_without_events(parser);
        return false;
    }
    return true;
}

bool chrome_document_read(struct source *source, const struct event_request *request, struct batch_sink sink,
                          struct chrome_document *document, struct error *error)
{
    document->header.keeps_members = (request->options.wants & WANT_HEADER) != 0;
    struct parser parser = {.request = *request, .sink = sink, .document = document, .error = error};
    events_open(&parser.reader, &parser.request, source);
    parser.input = &parser.reader.input;
    assert(parser.input->next);
    bool ok = read_trace_text(&parser);
    events_close(&parser.reader);
    buffer_free(&parser.key);
    return ok;
}

void chrome_document_free(struct chrome_document *document)
{
    header_free(&document->header);
    loss_sites_free(&document->losses);
    *document = (struct chrome_document){0};
}
