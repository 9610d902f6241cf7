/* suite.h - what the unit tests share. */
#ifndef TRACEPEAK_TESTS_UNIT_SUITE_H
#define TRACEPEAK_TESTS_UNIT_SUITE_H

#include "base/alloc.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* A suite returns the number of its tests that failed. */
void suite_register(const char *name, int (*run)(void));

/* Stands in place of the head of a suite's function, and makes the test program run it. */
#define UNIT_SUITE(name)                                                                                     \
    static int run_##name(void);                                                                             \
    __attribute__((constructor)) static void register_##name(void)                                           \
    {                                                                                                        \
        suite_register(#name, run_##name);                                                                   \
    }                                                                                                        \
    static int run_##name(void)

/* A seeded generator, so that every failure can be had again. */
static inline uint32_t random_below(uint64_t *state, uint32_t bound)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((*state >> 33) % bound);
}

#endif
