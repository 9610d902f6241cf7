/* terminal.h - what the user's terminal can show, and all that goes to standard error: the messages and the
 * progress line. */
#ifndef TRACEPEAK_CLI_TERMINAL_H
#define TRACEPEAK_CLI_TERMINAL_H

#include "base/finding.h"
#include "jobs/experiment.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Asks the locale for its character set. Call it once, before any thread starts. */
void terminal_prepare(void);

/* Whether the locale's character set is anything but UTF-8. */
bool terminal_is_ascii(void);

/* Whether the descriptor is a terminal that takes escape sequences, and whether it wants colours too. */
bool terminal_is_capable(int descriptor);
bool terminal_has_colour(int descriptor);

/* Prints "tracepeak: TEXT" as one harmless line. */
void terminal_say(const char *text);

/* Prints "tracepeak: SEVERITY: CAUSE; REMEDY" likewise. */
void terminal_report(const struct finding *finding);

/* The line that shows how far the reading has come. It appears only on a terminal, and only once the work has
 * taken half a second. */
struct progress {
    /* Any thread may add to these two. */
    _Atomic uint64_t bytes_read;
    _Atomic uint64_t pictures_done;

    uint64_t byte_count;    /* of all inputs; 0 if not known */
    uint64_t picture_count; /* 0 if they are not worth counting */
    bool running;
    pthread_t thread;
    int stop_pipe[2]; /* written to when the work ends */
};

/* Starts the line for reading the experiments' runs, unless `quiet`. `progress` must not move until
 * terminal_stop_progress. */
void terminal_start_progress(struct progress *progress, const experiment_list *experiments,
                             size_t picture_count, bool quiet);

/* Wipes the line. Nothing may be printed before this. */
void terminal_stop_progress(struct progress *progress);

#endif
