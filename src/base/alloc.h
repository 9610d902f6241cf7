/* alloc.h - heap memory and growable arrays.
 * Nothing here returns NULL: when memory runs out, the handler that the program installed ends it. */
#ifndef TRACEPEAK_BASE_ALLOC_H
#define TRACEPEAK_BASE_ALLOC_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

/* The handler must not return. Without one, the program aborts. */
void alloc_set_failure_handler(void (*handler)(void));
/* For a library that reports its own failed allocation. */
_Noreturn void alloc_fail(void);
void *alloc_check(void *pointer);
/* Whether the process could still get that much. Safe in a signal handler. */
bool alloc_has_room(size_t bytes);

/* The caller frees each result with free(). */
void *alloc_zeroed(size_t count, size_t size);
void *alloc_resize(void *pointer, size_t count, size_t size);
char *alloc_text(const char *text);
char *alloc_printf(const char *format, ...) __attribute__((format(printf, 1, 2)));

char *alloc_vprintf(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

#define COUNT_OF(fixed) (sizeof(fixed) / sizeof((fixed)[0]))
#define MINIMUM(a, b) ((a) < (b) ? (a) : (b))
#define MAXIMUM(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for qsort. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

int alloc_compare_int64(const void *a, const void *b);

/* An array is empty when zeroed; its owner frees `items`. Growing it moves the items. */
#define ARRAY(type)                                                                                          \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

void *alloc_grow(void *items, size_t *capacity, size_t needed, size_t size) __attribute__((returns_nonnull));

#define ARRAY_RESERVE(array, needed)                                                                         \
    ((needed) > (array).capacity || !(array).items                                                           \
         ? (void)((array).items =                                                                            \
                      alloc_grow((array).items, &(array).capacity, needed, sizeof *(array).items))           \
         : (void)0)
/* Appends an item that is not initialised, and gives its address. */
#define ARRAY_PUSH(array) (ARRAY_RESERVE(array, (array).count + 1), &(array).items[(array).count++])
#define ARRAY_LAST(array) ((array).items[(array).count - 1])
#define ARRAY_EACH(item, array)                                                                              \
    for (__typeof__(*(array).items) *item = (array).items; (item) && (item) < (array).items + (array).count; \
         (item)++)
#define ARRAY_SORT(array, compare)                                                                           \
    ((array).count > 1 ? qsort((array).items, (array).count, sizeof *(array).items, compare) : (void)0)

#endif
