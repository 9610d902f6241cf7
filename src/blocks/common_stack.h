/* common_stack.h - finds the longest stack that more than half of some bytes were allocated under.
 * Memory follows the number of distinct starts of stacks. Empty when zeroed. */
#ifndef TRACEPEAK_BLOCKS_COMMON_STACK_H
#define TRACEPEAK_BLOCKS_COMMON_STACK_H

#include "base/alloc.h"
#include "base/map.h"

#include <stdint.h>

/* The numbers of frames' names, outermost first. */
typedef ARRAY(uint32_t) name_stack;

struct stack_node {
    uint32_t parent; /* its place plus 1; 0 for an outermost frame */
    uint32_t name;
    int64_t bytes;
};

struct common_stack {
    ARRAY(struct stack_node) nodes; /* a parent stands before its children */
    struct map places;              /* from a parent and a name */
    int64_t bytes;
};

void common_stack_add(struct common_stack *common, const name_stack *stack, int64_t bytes);

/* Fills the empty `stack`, and returns the bytes under it; 0 if no frame has more than half of them. */
int64_t common_stack_find(const struct common_stack *common, name_stack *stack);

void common_stack_free(struct common_stack *common);

#endif
