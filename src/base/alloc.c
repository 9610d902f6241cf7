#include "base/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { FIRST_CAPACITY = 4 };

static void (*failure_handler)(void);

void alloc_set_failure_handler(void (*handler)(void))
{
    failure_handler = handler;
}

void alloc_fail(void)
{
    if (failure_handler)
        failure_handler();
    abort();
}

void *alloc_check(void *pointer)
{
    if (!pointer)
        alloc_fail();
    return pointer;
}

bool alloc_has_room(size_t bytes)
{
    /* malloc is not safe in a signal handler. The pages are never touched, so they cost nothing. */
    void *trial = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (trial == MAP_FAILED)
        return false;
    munmap(trial, bytes);
    return true;
}

void *alloc_zeroed(size_t count, size_t size)
{
    /* For no bytes, calloc may return NULL, which would look like a failure. */
    return alloc_check(calloc(MAXIMUM(count, 1), size));
}

void *alloc_resize(void *pointer, size_t count, size_t size)
{
    size_t bytes;
    bool overflows = __builtin_mul_overflow(count, size, &bytes);
    if (overflows)
        alloc_fail();
    /* For no bytes, realloc may free the block and return NULL. */
    return alloc_check(realloc(pointer, MAXIMUM(bytes, 1)));
}

void *alloc_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    *capacity = MAXIMUM(needed, 2 * *capacity + FIRST_CAPACITY);
    return alloc_resize(items, *capacity, size);
}

char *alloc_text(const char *text)
{
    return alloc_check(strdup(text));
}

char *alloc_vprintf(const char *format, va_list arguments)
{
    char *text;
    int length = vasprintf(&text, format, arguments);
    if (length < 0)
        alloc_fail();
    return text;
}

char *alloc_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = alloc_vprintf(format, arguments);
    va_end(arguments);
    return text;
}
