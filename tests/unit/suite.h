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

int run_base_tests(void);
int run_store_tests(void);
int run_scanner_tests(void);
int run_property_tests(void);

/* A seeded generator, so that every failure can be had again. */
static inline uint32_t random_below(uint64_t *state, uint32_t bound)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((*state >> 33) % bound);
}

#endif
