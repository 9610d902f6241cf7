#include "read/chrome/sax.h"

#include <inttypes.h>
#include <yajl/yajl_parse.h>

/* Callbacks return 0 to stop yajl, which they do at the end of the value. */
struct walk {
    yajl_handle parser;
    const char *text, *container; /* where the open container that is a field's value began */
    struct fields *fields;
    struct field_space *space;
    struct buffer *scalar; /* gets a value that stands alone */
    int depth;
    bool in_args;
    enum field field; /* of the value to come */
    int field_depth;
};

static const char *position(const struct walk *walk)
{
    return walk->text + yajl_get_bytes_consumed(walk->parser);
}

static int on_scalar(struct walk *walk, const char *data, size_t length)
{
    if (!walk->depth && walk->scalar)
        buffer_append(walk->scalar, data, length);
    if (walk->field != FIELD_NONE && walk->depth == walk->field_depth) {
        struct buffer *copy = &walk->space->text[walk->field];
        copy->length = 0;
        buffer_append(copy, data, length);
        fields_set(walk->fields, walk->field, buffer_slice(copy));
        walk->field = FIELD_NONE;
    }
    return walk->depth > 0;
}

static int on_null(void *walk)
{
    return on_scalar(walk, "null", 4);
}

static int on_boolean(void *walk, int value)
{
    return value ? on_scalar(walk, "true", 4) : on_scalar(walk, "false", 5);
}

static int on_number(void *walk, const char *text, size_t length)
{
    return on_scalar(walk, text, length);
}

static int on_string(void *walk, const unsigned char *text, size_t length)
{
    return on_scalar(walk, (const char *)text, length);
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    struct walk *walk = context;
    if (!walk->fields || walk->depth > 2 || (walk->depth == 2 && !walk->in_args))
        return 1;
    walk->field = field_for_key((struct slice){(const char *)text, length}, walk->depth == 2);
    walk->field_depth = walk->depth;
    if (walk->depth == 1)
        walk->in_args = walk->field == FIELD_ARGS;
    if (walk->field == FIELD_ARGS) {
        walk->fields->present &= ~FIELDS_OF_ARGS;
        walk->field = FIELD_NONE;
    }
    return 1;
}

static int on_open(void *context)
{
    struct walk *walk = context;
    if (walk->field != FIELD_NONE && walk->depth == walk->field_depth)
        walk->container = position(walk) - 1;
    return ++walk->depth <= DEEPEST_NESTING;
}

static int on_close(void *context)
{
    struct walk *walk = context;
    if (--walk->depth == walk->field_depth && walk->field != FIELD_NONE) {
        fields_set(walk->fields, walk->field, slice_between(walk->container, position(walk)));
        walk->field = FIELD_NONE;
    }
    return walk->depth > 0;
}

/* yajl does not check its allocations. */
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

static enum sax_status run(struct walk *walk, struct slice text, const char **stop)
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
    yajl_alloc_funcs memory = {allocate, resize, release, NULL};
    walk->text = text.data;
    walk->field = FIELD_NONE;
    walk->parser = yajl_alloc(&callbacks, &memory, walk);
    yajl_status status = yajl_parse(walk->parser, (const unsigned char *)text.data, text.length);
    *stop = position(walk);
    yajl_free(walk->parser);
    if (status == yajl_status_client_canceled)
        return walk->depth ? SAX_TOO_DEEP : SAX_VALID;
    return status == yajl_status_ok ? SAX_SHORT : SAX_INVALID;
}

enum sax_status sax_read(struct lookahead *view, const char *at, struct fields *fields,
                         struct field_space *space, const char **stop)
{
    struct walk walk = {.fields = fields, .space = space};
    if (fields)
        fields->present = 0;
    enum sax_status status = run(&walk, slice_between(at, view->end), stop);
    view->starved |= status == SAX_SHORT;
    return status;
}

bool sax_unquote(struct slice quoted, struct buffer *out)
{
    struct walk walk = {.scalar = out};
    const char *stop;
    out->length = 0;
    return run(&walk, quoted, &stop) == SAX_VALID && stop == quoted.data + quoted.length;
}

bool sax_refuse_depth(uint64_t offset, struct error *error)
{
    return error_set_joined(error,
                            "the JSON nests more than %d levels deep at byte %" PRIu64
                            ", which is the limit; remove that value from the trace",
                            DEEPEST_NESTING, offset);
}

yajl_val sax_tree(struct slice text)
{
    struct walk walk = {0};
    const char *stop;
    if (run(&walk, text, &stop) != SAX_VALID || stop != text.data + text.length)
        return NULL;
    char *copy = alloc_check(strndup(text.data, text.length));
    yajl_val tree = yajl_tree_parse(copy, NULL, 0);
    free(copy);
    return alloc_check(tree);
}

yajl_val sax_member(yajl_val object, const char *key)
{
    const char *path[] = {key, NULL};
    return YAJL_IS_OBJECT(object) ? yajl_tree_get(object, path, yajl_t_any) : NULL;
}

struct slice sax_text(yajl_val value)
{
    return slice_of(YAJL_IS_STRING(value) ? value->u.string : YAJL_IS_NUMBER(value) ? value->u.number.r : "");
}
