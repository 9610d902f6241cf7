#include "base/error.h"

#include "base/alloc.h"

#include <stdio.h>
#include <string.h>

/* A long path stands in the middle of a message, and what went wrong at its ends, so the ends are kept. */
static void copy_shortened(char *field, size_t size, const char *text)
{
    size_t length = strlen(text);
    if (length < size) {
        memcpy(field, text, length + 1);
        return;
    }
    size_t half = size / 2 - sizeof "...";
    snprintf(field, size, "%.*s...%s", (int)half, text, text + length - half);
}

void error_set(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = alloc_vprintf(format, arguments);
    va_end(arguments);

    copy_shortened(error->cause, sizeof error->cause, cause);
    error->remedy[0] = '\0';
    error->foreign = false;
    free(cause);
}

void error_advise(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *remedy = alloc_vprintf(format, arguments);
    va_end(arguments);

    copy_shortened(error->remedy, sizeof error->remedy, remedy);
    free(remedy);
}

void error_prefix(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *context = alloc_vprintf(format, arguments);
    va_end(arguments);

    char *cause = alloc_printf("%s: %s", context, error->cause);
    copy_shortened(error->cause, sizeof error->cause, cause);
    free(cause);
    free(context);
}
