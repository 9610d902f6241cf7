#include "base/alloc.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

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
    void *trial = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return trial != MAP_FAILED && munmap(trial, bytes) == 0;
}

void *alloc_zeroed(size_t count, size_t size)
{
    return alloc_check(calloc(count ? count : 1, size));
}

void *alloc_resize(void *pointer, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        alloc_fail();
    return alloc_check(realloc(pointer, bytes ? bytes : 1));
}

void *alloc_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    *capacity = MAXIMUM(needed, 2 * *capacity + 4);
    return alloc_resize(items, *capacity, size);
}

int alloc_compare_int64(const void *a, const void *b)
{
    return ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

char *alloc_text(const char *text)
{
    return alloc_check(strdup(text));
}

char *alloc_vprintf(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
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
