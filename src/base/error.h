/* error.h - why a function failed, and what the user can do about it.
 * The layer that fails states the cause and the remedy, its callers add where it happened, and cli prints it:
 *
 *     error_set(error, "cannot open it: %s", strerror(errno));
 *     error_advise(error, "check the path and its permissions");
 *     return false;
 */
#ifndef TRACEPEAK_BASE_ERROR_H
#define TRACEPEAK_BASE_ERROR_H

#include <stdbool.h>

/* An error is plain data, and needs no freeing. A text too long for its field loses its middle. */
struct error {
    char cause[1536];
    char remedy[1536]; /* empty if there is none */
    bool foreign;      /* the input is some other kind of file, which a search of a folder passes over */
};

/* Starts a new error with this cause. It has no remedy and is not foreign. */
void error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Sets the remedy. Call it after error_set. */
void error_advise(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Puts "CONTEXT: " before the cause. */
void error_prefix(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
