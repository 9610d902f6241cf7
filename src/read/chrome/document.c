#include "read/chrome/document.h"

#include "read/chrome/recover/resync.h"
#include "read/chrome/sax.h"
#include "read/sniff.h"

#include <inttypes.h>

enum { CHUNK_BYTES = 1 << 17, RANGE_BYTES = 2 << 20 };

enum place { IN_KEYS, IN_EVENTS, AFTER_DOCUMENT, FINISHED, REFUSED };

struct parser {
    struct event_reader reader;
    struct read_buffer *tape;
    enum content form;
    bool events_seen, closed, profiler_keys, comma_due;
    struct batch_sink sink;
    struct document *document;
    struct buffer key;
    struct error *error;
};

static uint64_t here(const struct parser *parser)
{
    return read_buffer_offset(parser->tape, parser->tape->next);
}

static bool keeps_header(const struct parser *parser)
{
    return parser->reader.options->wants & WANT_HEADER;
}

static bool take_batch(void *context, struct batch *batch, struct error *error)
{
    struct parser *parser = context;
    tally_merge(&parser->document->tally, &batch->tally);
    return parser->sink.take(parser->sink.context, batch, error);
}

static enum place read_events(struct parser *parser)
{
    /* Only damage leads back here, and starting threads for each such return would cost more than it gains.
     */
    bool parallel = !parser->events_seen;
    parser->events_seen = true;
    parser->reader.lines = parser->form == CONTENT_LINES;
    enum events_status status =
        events_read_all(&parser->reader, parallel, (struct batch_sink){take_batch, parser}, parser->error);
    if (status == EVENTS_CLOSED) {
        parser->comma_due = true;
        if (!read_buffer_held(parser->tape))
            read_buffer_more(parser->tape);
        parser->tape->next += read_buffer_held(parser->tape) > 0;
        return parser->form == CONTENT_OBJECT ? IN_KEYS : AFTER_DOCUMENT;
    }
    parser->document->cut = status == EVENTS_CUT || parser->form == CONTENT_OBJECT;
    parser->document->unclosed = status == EVENTS_ENDED && parser->form == CONTENT_ARRAY;
    return status == EVENTS_FAILED ? REFUSED : FINISHED;
}

/* The bracket that opens the events, if their key stands at `at`. */
static const char *events_at(struct lookahead *view, const char *at)
{
    struct slice key;
    const char *value = lookahead_key(view, at, &key);
    if (!value || !slice_is(key, "traceEvents"))
        return NULL;
    value = lookahead_skip_space(view, value);
    return lookahead_peek(view, value) == '[' ? value : NULL;
}

/* The next key that matters, or the next event if the damage may have ended the events too early. */
static const char *find_foothold(const struct parser *parser, struct lookahead *view)
{
    for (const char *at = view->start + 1; lookahead_has(view, at); at++) {
        struct slice key;
        if (*at == '"' && (events_at(view, at) || (lookahead_key(view, at, &key) && header_knows(key))))
            return at;
        if (*at == '{' && parser->events_seen && resync_is_event(view, at))
            return at;
    }
    return NULL;
}

static enum place recover(struct parser *parser)
{
    struct lookahead view = lookahead_of(parser->tape);
    const char *foothold;
    do
        foothold = find_foothold(parser, &view);
    while (lookahead_widen(&view, parser->tape));
    const char *next = foothold ? foothold : view.whole ? view.end : view.start + LARGEST_EVENT / 2;
    struct slice skipped = slice_between(view.start, next);
    struct tally *tally = &parser->document->tally;
    tally_note(tally, INCIDENT_DAMAGE, 1, here(parser));
    if (parser->events_seen)
        tally_note(tally, INCIDENT_LOST, resync_count(skipped, "\"Device Type\""), here(parser));
    header_salvage(&parser->document->header, buffer_slice(&parser->key), skipped, keeps_header(parser));
    parser->tape->next = next;
    parser->comma_due = false;
    if (!foothold && view.whole)
        return FINISHED;
    return foothold && *foothold == '{' ? IN_EVENTS : IN_KEYS;
}

/* Passes over a value too large to hold, such as a table of stack frames. */
static enum place skip_large_value(struct parser *parser)
{
    struct read_buffer *tape = parser->tape;
    bool in_string = false, escaped = false;
    for (long depth = 0; depth <= DEEPEST_NESTING;) {
        if (!read_buffer_held(tape) && !tape->ended)
            read_buffer_more(tape);
        if (!read_buffer_held(tape))
            return IN_KEYS;
        char c = *tape->next++;
        in_string ^= c == '"' && !escaped;
        escaped = in_string && c == '\\' && !escaped;
        if (!in_string)
            depth += (c == '{' || c == '[') - (c == '}' || c == ']');
        if (!in_string && depth <= 0)
            return IN_KEYS;
    }
    sax_refuse_depth(here(parser), parser->error);
    return REFUSED;
}

static enum place read_value(struct parser *parser)
{
    struct lookahead view = lookahead_of(parser->tape);
    const char *stop;
    enum sax_status status;
    do
        status = sax_read(&view, view.start, NULL, NULL, &stop);
    while (lookahead_widen(&view, parser->tape));
    struct slice text = slice_between(view.start, stop);
    if (status == SAX_VALID) {
        header_take(&parser->document->header, buffer_slice(&parser->key), text, keeps_header(parser));
        parser->tape->next = stop;
        return IN_KEYS;
    }
    if (status == SAX_TOO_DEEP) {
        sax_refuse_depth(read_buffer_offset(parser->tape, stop), parser->error);
        return REFUSED;
    }
    if (status == SAX_SHORT && !view.whole && !slice_holds(text, "\"traceEvents\""))
        return skip_large_value(parser);
    if (view.start < view.end)
        return recover(parser);
    tally_note(&parser->document->tally, INCIDENT_DAMAGE, 1, here(parser));
    return FINISHED;
}

static enum place open_events(struct parser *parser, const char *bracket)
{
    if (parser->events_seen) {
        error_set_joined(parser->error,
                         "a second list of traceEvents starts at byte %" PRIu64
                         ", as if two traces were joined; keep each in a file of its own",
                         here(parser));
        return REFUSED;
    }
    parser->tape->next = bracket + 1;
    return IN_EVENTS;
}

static enum place read_key(struct parser *parser)
{
    struct read_buffer *tape = parser->tape;
    size_t commas = lookahead_pass_separators(tape);
    /* Before a key or the closing brace; anything else is damage in itself. */
    if (*tape->next == '}' ? commas > 0 : *tape->next == '"' && commas != parser->comma_due)
        tally_note(&parser->document->tally, INCIDENT_DAMAGE, 1, here(parser));
    parser->comma_due = true;
    parser->key.length = 0;
    if (!read_buffer_held(tape)) {
        tally_note(&parser->document->tally, INCIDENT_DAMAGE, 1, here(parser));
        return FINISHED;
    }
    if (*tape->next == '}') {
        tape->next++;
        parser->closed = true;
        return AFTER_DOCUMENT;
    }
    struct lookahead view = lookahead_of(tape);
    struct slice key;
    const char *value, *bracket;
    do {
        bracket = events_at(&view, view.start);
        value = lookahead_key(&view, view.start, &key);
        value = value ? lookahead_skip_space(&view, value) : NULL;
    } while (lookahead_widen(&view, tape));
    if (bracket)
        return open_events(parser, bracket);
    if (!value)
        return recover(parser);
    parser->profiler_keys |= header_knows(key) || slice_is(key, "schemaVersion");
    buffer_append(&parser->key, key.data, key.length);
    tape->next = value;
    return read_value(parser);
}

static enum place read_after_document(struct parser *parser)
{
    lookahead_pass_separators(parser->tape);
    if (!read_buffer_held(parser->tape))
        return FINISHED;
    struct lookahead view = lookahead_of(parser->tape);
    bool event, key;
    do {
        event = resync_is_event(&view, view.start);
        key = events_at(&view, view.start) != NULL;
    } while (lookahead_widen(&view, parser->tape));
    parser->key.length = 0;
    if (!event && !key)
        return recover(parser);
    if (event && !parser->events_seen)
        parser->form = CONTENT_LINES; /* the first line was a header */
    else
        tally_note(&parser->document->tally, INCIDENT_DAMAGE, 1, here(parser));
    return event ? IN_EVENTS : IN_KEYS;
}

static enum place read_start(struct parser *parser)
{
    struct read_buffer *tape = parser->tape;
    struct slice head = source_head(tape->source);
    parser->form = sniff_content(head, parser->error);
    if (parser->form == CONTENT_TEXT || parser->form == CONTENT_REFUSED)
        return REFUSED;
    while (read_buffer_held(tape) < text_mark_length(head) && !tape->ended)
        read_buffer_more(tape);
    tape->next += MINIMUM(text_mark_length(head), read_buffer_held(tape));
    lookahead_pass_separators(tape);
    if (!read_buffer_held(tape)) {
        error_set_joined(
            parser->error,
            "it is empty; the job may have ended before the profiler wrote it, so record it again");
        return REFUSED;
    }
    if (*tape->next == '[')
        parser->form = CONTENT_ARRAY;
    tape->next += parser->form != CONTENT_LINES;
    return parser->form == CONTENT_OBJECT ? IN_KEYS : IN_EVENTS;
}

static bool check_is_trace(const struct parser *parser, struct error *error)
{
    const struct document *document = parser->document;
    bool has_events = parser->form == CONTENT_OBJECT ? parser->events_seen
                                                     : document->tally.any_time || document->cut ||
                                                           document->unclosed || !document->tally.events;
    if (has_events)
        return true;
    bool whole = parser->closed || parser->form != CONTENT_OBJECT;
    if (whole)
        error_set_joined(error,
                         "it is JSON, but has no traceEvents; write a trace with prof.export_chrome_trace()");
    else
        error_set_joined(error,
                         "it ends at byte %" PRIu64
                         ", before any traceEvents; it was cut short, so copy or record it again",
                         document->size);
    error->foreign = whole && !parser->profiler_keys;
    return false;
}

bool document_read(struct source *source, const struct read_options *options, struct batch_sink sink,
                   struct document *document, struct error *error)
{
    struct read_options settled = *options;
    settled.chunk_bytes = options->chunk_bytes ? options->chunk_bytes : CHUNK_BYTES;
    settled.range_bytes = options->range_bytes ? options->range_bytes : RANGE_BYTES;
    struct parser parser = {.sink = sink, .document = document, .error = error};
    parser.tape = &parser.reader.tape;
    events_open(&parser.reader, &settled, source);
    enum place place = read_start(&parser);
    while (place != FINISHED && place != REFUSED && !parser.tape->failed)
        place = place == IN_KEYS     ? read_key(&parser)
                : place == IN_EVENTS ? read_events(&parser)
                                     : read_after_document(&parser);
    if (parser.tape->failed)
        *error = parser.tape->failure;
    bool ok = place == FINISHED && !parser.tape->failed;
    document->size = parser.tape->end_offset;
    document->cut |= ok && source_is_cut(source);
    ok = ok && check_is_trace(&parser, error);
    events_close(&parser.reader);
    buffer_free(&parser.key);
    return ok;
}
