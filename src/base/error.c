#include "base/error.h"

#include "base/buffer.h"

#include <stdio.h>

/* A text too long to keep loses its middle, since the remedy stands at its end. */
static void keep(struct error *error, struct buffer *text)
{
    const size_t half = sizeof error->text / 2 - 4;
    const char *whole = buffer_text(text);
    if (text->length < sizeof error->text)
        memcpy(error->text, whole, text->length + 1);
    else
        snprintf(error->text, sizeof error->text, "%.*s...%s", (int)half, whole, whole + text->length - half);
    buffer_free(text);
}

void error_format(struct error *error, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    error->foreign = false;
    keep(error, &text);
}

void error_prefix(struct error *error, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    buffer_printf(&text, ": %s", error->text);
    keep(error, &text);
}

void notes_add(note_list *notes, enum note_level level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *ARRAY_PUSH(*notes) = (struct note){level, alloc_vprintf(format, arguments)};
    va_end(arguments);
}

void notes_free(note_list *notes)
{
    ARRAY_EACH (note, *notes)
        free(note->text);
    free(notes->items);
    *notes = (note_list){0};
}
