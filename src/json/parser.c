#include "json/parser.h"

#include "base/alloc.h"

#include <inttypes.h>
#include <stdlib.h>
#include <yajl/yajl_parse.h>

/* A callback returns one of these to yajl. */
enum { STOP = 0, GO_ON = 1 };

struct parse {
    yajl_handle handle;
    const char *text;
    struct json_visitor visitor;
    int depth;
};

/* Just after the last token that yajl has read. */
static const char *position(const struct parse *parse)
{
    return parse->text + yajl_get_bytes_consumed(parse->handle);
}

static bool is_visited(const struct parse *parse)
{
    return parse->depth <= parse->visitor.deepest;
}

/* Left to itself, yajl would go on past the outermost value and refuse what follows it. */
static int after_value(const struct parse *parse)
{
    return parse->depth == 0 ? STOP : GO_ON;
}

static int visit_scalar(struct parse *parse, struct slice text)
{
    if (is_visited(parse) && parse->visitor.scalar)
        parse->visitor.scalar(parse->visitor.context, parse->depth, text);
    return after_value(parse);
}

static int on_null(void *context)
{
    return visit_scalar(context, slice_of("null"));
}

static int on_boolean(void *context, int value)
{
    return visit_scalar(context, slice_of(value ? "true" : "false"));
}

static int on_number(void *context, const char *text, size_t length)
{
    return visit_scalar(context, (struct slice){.data = text, .length = length});
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    return visit_scalar(context, (struct slice){.data = (const char *)text, .length = length});
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    struct parse *parse = context;
    struct slice key = {.data = (const char *)text, .length = length};
    if (is_visited(parse) && parse->visitor.key)
        parse->visitor.key(parse->visitor.context, parse->depth, key);
    return GO_ON;
}

static int on_open(void *context)
{
    struct parse *parse = context;
    if (is_visited(parse) && parse->visitor.open)
        parse->visitor.open(parse->visitor.context, parse->depth, position(parse) - 1);
    parse->depth++;
    return parse->depth > JSON_DEEPEST_NESTING ? STOP : GO_ON;
}

static int on_close(void *context)
{
    struct parse *parse = context;
    parse->depth--;
    if (is_visited(parse) && parse->visitor.close)
        parse->visitor.close(parse->visitor.context, parse->depth, position(parse) - 1);
    return after_value(parse);
}

/* yajl does not check its allocations, so it is given ones that cannot fail. */
static void *resize(void *context, void *pointer, size_t size)
{
    (void)context;
    return alloc_resize(pointer, size, 1);
}

static void *allocate(void *context, size_t size)
{
    return resize(context, NULL, size);
}

static void release(void *context, void *pointer)
{
    (void)context;
    free(pointer);
}

static enum json_status status_of(yajl_status outcome, int depth)
{
    /* The callbacks stop yajl at the end of the value, and at the limit of nesting. */
    if (outcome == yajl_status_client_canceled)
        return depth == 0 ? JSON_VALID : JSON_TOO_DEEP;
    /* yajl took all of the text without being stopped, so it is waiting for more. */
    if (outcome == yajl_status_ok)
        return JSON_SHORT;
    return JSON_INVALID;
}

enum json_status json_parse(struct lookahead *ahead, const struct json_visitor *visitor, const char **stop)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_map_key = on_key,
        .yajl_start_map = on_open,
        .yajl_start_array = on_open,
        .yajl_end_map = on_close,
        .yajl_end_array = on_close,
    };
    yajl_alloc_funcs memory = {.malloc = allocate, .realloc = resize, .free = release};
    struct slice text = slice_between(ahead->start, ahead->end);
    struct parse parse = {.text = text.data, .visitor = *visitor};

    parse.handle = yajl_alloc(&callbacks, &memory, &parse);
    yajl_status outcome = yajl_parse(parse.handle, (const unsigned char *)text.data, text.length);
    *stop = position(&parse);
    yajl_free(parse.handle);

    enum json_status status = status_of(outcome, parse.depth);
    if (status == JSON_SHORT)
        ahead->starved = true;
    return status;
}

enum json_status json_check(struct lookahead *ahead, const char **stop)
{
    const struct json_visitor nobody = {0};
    return json_parse(ahead, &nobody, stop);
}

/* Whether the text is one valid value and no more. */
static bool parse_whole(struct slice text, const struct json_visitor *visitor)
{
    struct lookahead ahead = lookahead_of_whole(text);
    const char *stop;
    enum json_status status = json_parse(&ahead, visitor, &stop);
    return status == JSON_VALID && stop == ahead.end;
}

bool json_is_one_value(struct slice text)
{
    const struct json_visitor nobody = {0};
    return parse_whole(text, &nobody);
}

static void append_scalar(void *context, int depth, struct slice text)
{
    struct buffer *out = context;
    (void)depth;
    buffer_append(out, text.data, text.length);
}

bool json_unquote(struct slice quoted, struct buffer *out)
{
    const struct json_visitor copier = {.scalar = append_scalar, .context = out};
    out->length = 0;
    return parse_whole(quoted, &copier);
}

void json_refuse_depth(uint64_t offset, struct error *error)
{
    error_set(error, "the JSON nests more than %d levels deep at byte %" PRIu64 ", which is the limit",
              JSON_DEEPEST_NESTING, offset);
    error_advise(error, "remove that value from the trace");
}
