/* progress.h - the line on standard error that shows how far the reading has come. It appears once the work
 * has taken half a second, and only on a terminal. */
#ifndef TRACEPEAK_CLI_PROCESS_PROGRESS_H
#define TRACEPEAK_CLI_PROCESS_PROGRESS_H

#include "jobs/runs.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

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
 * progress_stop. */
void progress_start(struct progress *progress, const experiment_list *experiments, size_t picture_count,
                    bool quiet);

/* Wipes the line. Nothing may be printed before this. */
void progress_stop(struct progress *progress);

#endif
