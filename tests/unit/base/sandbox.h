/* sandbox.h - a new, empty folder for one test. It is the working folder while the test runs, so paths can be
 * short, and it is removed afterwards even if the test fails. */
#ifndef TRACEPEAK_TESTS_UNIT_BASE_SANDBOX_H
#define TRACEPEAK_TESTS_UNIT_BASE_SANDBOX_H

#include "base/buffer.h"

/* In place of cmocka_unit_test. */
#define SANDBOX_TEST(test) cmocka_unit_test_setup_teardown(test, sandbox_enter, sandbox_leave)

/* The set-up and the tear-down. The test may change TMPDIR, which the tear-down restores. */
int sandbox_enter(void **state);
int sandbox_leave(void **state);

/* Makes or replaces the file. */
void sandbox_write(const char *path, struct slice bytes);

/* Fails the test unless the file holds exactly this short text. */
void sandbox_assert_holds(const char *path, const char *text);

/* The number of entries in the folder, hidden ones included. */
int sandbox_count(const char *folder);

#endif
