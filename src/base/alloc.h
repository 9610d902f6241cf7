/* alloc.h - heap memory and growable arrays. The caller frees each result with free().
 * Nothing here returns NULL: when memory runs out, the handler that the program installed ends it. */
#ifndef TRACEPEAK_BASE_ALLOC_H
#define TRACEPEAK_BASE_ALLOC_H

#include "base/order.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

/* Call it before any thread starts. The handler must not return. Without one, the program aborts. */
void alloc_set_failure_handler(void (*handler)(void));

/* Ends the program through the handler, for a library that reports its own failed allocation. */
_Noreturn void alloc_fail(void);

/* Returns what a library has allocated, or calls alloc_fail if that is NULL. */
void *alloc_check(void *pointer);

/* Whether the process could still get that much. */
bool alloc_has_room(size_t bytes);

/* Room for `count` items of `size` bytes, filled with zeros. `count` may be 0. */
void *alloc_zeroed(size_t count, size_t size);

/* Like realloc for `count` items of `size` bytes: `pointer` may be NULL, and new room is not initialised. */
void *alloc_resize(void *pointer, size_t count, size_t size);

/* A copy of the text. */
char *alloc_text(const char *text);

/* Both give what printf would print. */
char *alloc_printf(const char *format, ...) __attribute__((format(printf, 1, 2)));
char *alloc_vprintf(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

/* Resizes `items` to hold at least `needed` and to more than double `*capacity`, which it updates. */
void *alloc_grow(void *items, size_t *capacity, size_t needed, size_t size) __attribute__((returns_nonnull));

/* The number of items in a C array. It must not be a pointer. */
#define COUNT_OF(fixed) (sizeof(fixed) / sizeof((fixed)[0]))

/* A growable array is empty when zeroed, and its owner frees `items`. Growing it moves the items.
 * The macros take the array itself, not its address, and evaluate their arguments more than once.
 *
 *     ARRAY(int) sizes = {0};
 *     *ARRAY_PUSH(sizes) = 512;
 *     ARRAY_EACH (size, sizes)
 *         total += *size;
 *     free(sizes.items);
 */
#define ARRAY(type)                                                                                          \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count;                                                                                        \
        size_t capacity;                                                                                     \
    }

/* Makes room for `needed` items in all. Afterwards `items` is never NULL. */
#define ARRAY_RESERVE(array, needed)                                                                         \
    ((needed) > (array).capacity || !(array).items                                                           \
         ? (void)((array).items =                                                                            \
                      alloc_grow((array).items, &(array).capacity, needed, sizeof *(array).items))           \
         : (void)0)

/* Appends an item that is not initialised, and gives its address. C leaves open which side of an assignment
 * is evaluated first, so the value that is assigned must not depend on the same array. */
#define ARRAY_PUSH(array) (ARRAY_RESERVE(array, (array).count + 1), &(array).items[(array).count++])

/* The last item itself. The array must not be empty. */
#define ARRAY_LAST(array) ((array).items[(array).count - 1])

/* The head of a loop in which `item` points to each item in turn. The array must not grow meanwhile. */
#define ARRAY_EACH(item, array)                                                                              \
    for (__typeof__(*(array).items) *item = (array).items; (item) && (item) < (array).items + (array).count; \
         (item)++)

/* Sorts with qsort, which must not be given the NULL of an empty array. Ties may come in any order. */
#define ARRAY_SORT(array, compare)                                                                           \
    ((array).count > 1 ? qsort((array).items, (array).count, sizeof *(array).items, compare) : (void)0)

#endif
