/* A value cannot be trusted to show its own end, so it ends where what follows makes sense as the rest of an
 * event. In the samples, ^ marks the byte that is being judged.
 * tests/unit/formats/chrome/test_salvage.c tries each of them. */
#include "formats/chrome/salvage.h"

#include "base/decimal.h"
#include "base/text_match.h"
#include "formats/chrome/resync.h"
#include "json/parser.h"

#include <stdbool.h>
#include <string.h>

struct salvage {
    struct lookahead *ahead;
    struct fields *fields;
    struct field_space *space;
    uint32_t seen; /* the set of fields whose keys have been met */
    bool in_args;
};

/* A value that never ends must not swallow the events after it:
 *
 *     {"ph": "X", "args": {"a": [1, 2, \n{"ph": "X", "args": {"a": 3}}]}}
 *                                        ^                                  */
static bool is_within_event(struct salvage *salvage, const char *at)
{
    if (!lookahead_has(salvage->ahead, at))
        return false;
    return *at != '{' || !resync_is_event(salvage->ahead, at);
}

static bool is_any_key(struct salvage *salvage, const char *at)
{
    struct slice key;
    return lookahead_key(salvage->ahead, at, &key) != NULL;
}

/* Whether a key that events have stands at `at`, and one that this event has not had yet. */
static bool is_expected_key(struct salvage *salvage, const char *at)
{
    struct slice key;
    if (!lookahead_key(salvage->ahead, at, &key))
        return false;
    /* The scope of an instant event and the id of a flow are no fields, but they too follow a name. */
    if (slice_is(key, "s") || slice_is(key, "id"))
        return true;
    enum field field = field_of_event_key(key);
    return field != FIELD_NONE && !(salvage->seen & FIELD_BIT(field));
}

/* Whether the document can go on so after the bracket that ends its list: with nothing, with its own brace
 * and then nothing, or with another key. A name may hold brackets too:
 *
 *     "name": "{"k": [{"j": "a"}]}(1): go"
 *                               ^ no          */
static bool can_follow_list(struct salvage *salvage, const char *bracket)
{
    const char *next = lookahead_skip_separators(salvage->ahead, bracket + 1);
    if (lookahead_peek(salvage->ahead, next) == '}')
        return !lookahead_has(salvage->ahead, lookahead_skip_space(salvage->ahead, next + 1));
    return !lookahead_has(salvage->ahead, next) || is_any_key(salvage, next);
}

/* Whether the next event, as far as it can be seen, or the end of the list stands at `at`. */
static bool can_follow_event(struct salvage *salvage, const char *at)
{
    if (*at == ']')
        return can_follow_list(salvage, at);
    if (*at != '{')
        return false;
    const char *inside = lookahead_skip_space(salvage->ahead, at + 1);
    return !lookahead_has(salvage->ahead, inside) || *inside == '"';
}

/* Whether a brace that closes the object being read stands at `at`. One in a name has more text after it:
 *
 *     "name": "f({"a"}, {b})"}, {"ph"
 *                    ^ no    ^ yes        */
static bool is_closing_brace(struct salvage *salvage, const char *at)
{
    if (lookahead_peek(salvage->ahead, at) != '}')
        return false;
    const char *next = lookahead_skip_separators(salvage->ahead, at + 1);
    if (!lookahead_has(salvage->ahead, next))
        return true;
    if (salvage->in_args)
        return *next == '}' || is_any_key(salvage, next);
    return can_follow_event(salvage, next);
}

/* What a string has shown of itself so far. */
enum string_state {
    STRING_PLAIN,
    STRING_WITH_BARE_QUOTES,
};

/* A quote ends its string only if the event goes on after it, with a key or with its closing brace:
 *
 *     "name": "f("x", "y")", "ts": 1
 *                ^ ^  ^ ^ ^ only the last
 *
 * A backslash before the quote proves nothing, since paths are written without escapes:
 *
 *     "name": "C:\work\", "ts": 1
 *                      ^
 *
 * Any key will do after a comma. But a string that has shown a bare quote may hold JSON of its own, so then,
 * as without a comma, it takes a key that events have. In "args" no keys are known to expect.
 *
 *     "name": "{"a": "b", "c": "d"}(7): run", "ts": 1
 *                      ^ no                ^ yes           */
static bool quote_ends_string(struct salvage *salvage, const char *quote, enum string_state state)
{
    const char *next = lookahead_skip_separators(salvage->ahead, quote + 1);
    if (is_closing_brace(salvage, next))
        return true;
    bool has_comma = memchr(quote, ',', (size_t)(next - quote)) != NULL;
    if (has_comma && (salvage->in_args || state == STRING_PLAIN))
        return is_any_key(salvage, next);
    return is_expected_key(salvage, next);
}

/* A string that has lost its closing quote can run on over the args of a memory event. To take all that for a
 * name would hide the loss of the event:
 *
 *     "name": "aten::a"Bytes": 8, "Device Type": 1}, "cat": "x", "ts": 1        */
static bool hides_memory_event(struct slice string, enum string_state state)
{
    return state == STRING_WITH_BARE_QUOTES && slice_holds(string, "\"Device Type\"");
}

/* The place after the closing quote, or NULL. */
static const char *find_string_end(struct salvage *salvage, const char *start)
{
    enum string_state state = STRING_PLAIN;
    for (const char *at = start + 1; is_within_event(salvage, at); at++) {
        if (*at != '"')
            continue;
        if (quote_ends_string(salvage, at, state)) {
            if (hides_memory_event(slice_between(start, at), state))
                return NULL;
            return at + 1;
        }
        state = STRING_WITH_BARE_QUOTES;
    }
    return NULL;
}

/* Inside an array or an object, a quote ends its string if punctuation follows. After a backslash it may well
 * be a proper escape, so then it takes more: the array's end, or a comma and the next string.
 *
 *     ["a"b]cd", 1]       ["C:\work\", "D:\"]        ["say \"a\", b]", 1]
 *        ^ no ^ yes                 ^ yes  ^ yes               ^ no          */
static bool quote_ends_item(struct salvage *salvage, const char *quote)
{
    const char *next = lookahead_skip_space(salvage->ahead, quote + 1);
    char punctuation = lookahead_peek(salvage->ahead, next);
    if (punctuation == ']')
        return true;
    if (punctuation == ',') {
        const char *item = lookahead_skip_space(salvage->ahead, next + 1);
        if (lookahead_peek(salvage->ahead, item) == '"')
            return true;
    }
    if (quote[-1] == '\\')
        return false;
    return punctuation == ',' || punctuation == ':' || punctuation == '}';
}

/* The place after the end of an array or an object, or NULL. Only its brackets matter, not what is between
 * them. But they must match, or else the event's own brace could be taken for the array's end:
 *
 *     "Input Dims": [[8, 16,], [N/A]]        "Input Dims": [[8, 16]}}
 *                                   ^ ends                         ^ broken        */
static const char *find_container_end(struct salvage *salvage, const char *start)
{
    long braces = 0;
    long brackets = 0;
    bool in_string = false;
    for (const char *at = start; is_within_event(salvage, at); at++) {
        if (in_string) {
            if (*at == '"' && quote_ends_item(salvage, at))
                in_string = false;
        } else if (*at == '"') {
            in_string = true;
        } else {
            if (*at == '{')
                braces++;
            else if (*at == '}')
                braces--;
            else if (*at == '[')
                brackets++;
            else if (*at == ']')
                brackets--;
            if (braces < 0 || brackets < 0)
                return NULL;
            if (braces == 0 && brackets == 0)
                return at + 1;
        }
    }
    return NULL;
}

/* Whether the next key, or a closing brace, stands at `at`. */
static bool can_follow_word(struct salvage *salvage, const char *at)
{
    return lookahead_peek(salvage->ahead, at) == '}' || is_any_key(salvage, at);
}

/* The end of a value that is neither quoted nor bracketed, or NULL. It may be empty. It runs to the next key
 * or closing brace, and not just to the next comma: a garbled number is then given whole and is refused,
 * where its first part would pass for a number. Braces that it has opened itself are part of it.
 *
 *     "dur": , "ts": 1        "Bytes": 10,48, "Addr": 1        "dur": dim3{1, 2}, "ts": 1
 *            ^                              ^                                   ^              */
static const char *find_word_end(struct salvage *salvage, const char *start)
{
    size_t open_braces = 0;
    const char *at = start;
    while (is_within_event(salvage, at)) {
        if (*at == ',') {
            const char *next = lookahead_skip_separators(salvage->ahead, at);
            if (open_braces == 0 && can_follow_word(salvage, next))
                return at;
            at = next;
            continue;
        }
        if (open_braces == 0 && can_follow_word(salvage, at))
            return at;
        if (*at == '{')
            open_braces++;
        else if (*at == '}')
            open_braces--;
        at++;
    }
    return NULL;
}

static const char *find_value_end(struct salvage *salvage, const char *start)
{
    char first = lookahead_peek(salvage->ahead, start);
    if (first == '"')
        return find_string_end(salvage, start);
    if (first == '{' || first == '[')
        return find_container_end(salvage, start);
    return find_word_end(salvage, start);
}

/* The contents of a string, held in `out`. If it is not valid, its writer escaped nothing, so its backslashes
 * stay as they are: "C:\new\x.py" has no line break. Control bytes become spaces. */
static struct slice clean_string(struct slice quoted, struct buffer *out)
{
    if (json_unquote(quoted, out))
        return buffer_slice(out);
    out->length = 0;
    buffer_append(out, quoted.data + 1, quoted.length - 2);
    for (size_t i = 0; i < out->length; i++) {
        if ((unsigned char)out->data[i] < ' ')
            out->data[i] = ' ';
    }
    return buffer_slice(out);
}

/* `written` is the value as it stands in the text, which goes on after it. */
static struct slice clean_value(struct salvage *salvage, enum field field, struct slice written)
{
    if (slice_starts(written, "\""))
        return clean_string(written, &salvage->space->text[field]);
    /* The damage that took a value's comma may have taken digits too, so it is given as empty:
     *
     *     "Bytes": 10"Addr": 1        */
    if (lookahead_peek(salvage->ahead, written.data + written.length) == '"')
        return (struct slice){.data = written.data, .length = 0};
    /* A number that starts with a zero is the rest of a longer one, so it is empty too: "ts": 0412.5 */
    struct slice digits = slice_starts(written, "-") ? slice_after(written, 1) : written;
    if (digits.length > 1 && digits.data[0] == '0' && decimal_is_digit(digits.data[1]))
        return (struct slice){.data = written.data, .length = 0};
    return text_trim(written);
}

/* Returns false if the field's key has been met before. Two events have then run together, and their fields
 * must not be mixed:
 *
 *     {"name": "a", "ts": 1, "name": "b", "dur": 2}
 *                            ^                          */
static bool note_key(struct salvage *salvage, enum field field)
{
    if (field == FIELD_NONE)
        return true;
    if (salvage->seen & FIELD_BIT(field))
        return false;
    salvage->seen |= FIELD_BIT(field);
    return true;
}

/* Reads a key and its value, or only the opening brace of "args". Returns the place after that, or NULL. */
static const char *read_member(struct salvage *salvage, const char *at)
{
    struct slice key;
    const char *after_colon = lookahead_key(salvage->ahead, at, &key);
    if (!after_colon)
        return NULL;
    enum field field = salvage->in_args ? field_of_args_key(key) : field_of_event_key(key);
    if (!note_key(salvage, field))
        return NULL;

    const char *start = lookahead_skip_space(salvage->ahead, after_colon);
    if (field == FIELD_ARGS && lookahead_peek(salvage->ahead, start) == '{') {
        salvage->in_args = true;
        return start + 1;
    }
    const char *end = find_value_end(salvage, start);
    if (!end)
        return NULL;
    if (field != FIELD_NONE && field != FIELD_ARGS)
        fields_set(salvage->fields, field, clean_value(salvage, field, slice_between(start, end)));
    return end;
}

/* A stray brace in a number leaves a smaller number before it. A span can bear that, but a wrong size would
 * spoil the figures, so a memory event must end at a brace that is plainly its own:
 *
 *     {"name": "[memory]", "args": {"Bytes": 10}48}}
 *                                              ^         */
static bool brace_spoils_memory_event(struct salvage *salvage, const char *brace)
{
    return !is_closing_brace(salvage, brace) && fields_name_memory(salvage->fields);
}

const char *salvage_event(struct lookahead *ahead, struct fields *fields, struct field_space *space)
{
    struct salvage salvage = {.ahead = ahead, .fields = fields, .space = space};
    fields->present = 0;
    const char *at = ahead->start + 1;
    for (;;) {
        /* Any number of commas will do, and none too. */
        at = lookahead_skip_separators(ahead, at);
        if (lookahead_peek(ahead, at) != '}') {
            at = read_member(&salvage, at);
            if (!at)
                return NULL;
            continue;
        }
        if (brace_spoils_memory_event(&salvage, at))
            return NULL;
        at++;
        if (!salvage.in_args)
            return at;
        salvage.in_args = false;
    }
}
