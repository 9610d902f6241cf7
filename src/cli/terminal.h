/* terminal.h - everything that goes to standard error: messages and progress. */
#ifndef TRACEPEAK_CLI_TERMINAL_H
#define TRACEPEAK_CLI_TERMINAL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* By the environment alone: the program never sets a locale. */
bool terminal_is_ascii(void);
bool terminal_has_colour(int descriptor);

/* Prints "tracepeak: KIND: TEXT" as one harmless line. `kind` may be NULL. */
void terminal_say(const char *kind, const char *text);

/* In memory that worker processes share. */
struct progress {
    _Atomic uint64_t bytes_read, experiments_done;
    uint64_t bytes, experiments; /* 0 if unknown, or not worth showing */
};

/* Shows a line once the work has taken half a second, if standard error is a terminal and not `quiet`. */
struct progress *progress_start(bool quiet, uint64_t bytes, uint64_t experiments);
void progress_stop(struct progress *progress);

#endif
