#include "formats/chrome/spelling.h"

#include <string.h>

/* The escape that JSON reads as this byte, or NULL. */
static const char *escape_of(char byte)
{
    switch (byte) {
    case '\b':
        return "\\b";
    case '\f':
        return "\\f";
    case '\n':
        return "\\n";
    case '\r':
        return "\\r";
    case '\t':
        return "\\t";
    default:
        return NULL;
    }
}

/* Kineto leaves the backslashes of Windows paths unescaped. So "torch\nn\functional.py(12): relu" is valid
 * JSON, but arrives with a line break and a form feed. */
static void append_path(struct buffer *out, struct slice path)
{
    const char *end = path.data + path.length;
    const char *copied = path.data;
    for (const char *at = path.data; at < end; at++) {
        const char *escape = escape_of(*at);
        if (escape) {
            buffer_append(out, copied, (size_t)(at - copied));
            buffer_add(out, escape);
            copied = at + 1;
        }
    }
    buffer_append(out, copied, (size_t)(end - copied));
}

void spelling_append_name(struct buffer *out, struct slice name)
{
    const char *end = name.data + name.length;
    const char *rest = name.data;
    const char *path_end = memmem(name.data, name.length, ".py(", strlen(".py("));
    if (path_end) {
        append_path(out, slice_between(name.data, path_end));
        rest = path_end;
    }
    buffer_append(out, rest, (size_t)(end - rest));

    /* "<built-in method add of Tensor object at 0x7f3c>" lost its bracket with its address. */
    if (slice_starts(name, "<built-in") && end[-1] != '>')
        buffer_add(out, ">");
}

void spelling_append_shapes(struct buffer *out, struct slice shapes)
{
    for (size_t i = 0; i < shapes.length; i++)
        if (shapes.data[i] > ' ' && shapes.data[i] <= '~')
            buffer_append(out, &shapes.data[i], 1);
}
