/* threads.h - runs work on several cores. Each thread has a stack of 1 MiB. */
#ifndef TRACEPEAK_BASE_THREADS_H
#define TRACEPEAK_BASE_THREADS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

/* The number of cores that this process may use; at least 1. */
size_t threads_available(void);

/* Starts a thread, which the caller must join. Returns false if the system has none to give; the caller then
 * does the work itself. */
bool threads_start(pthread_t *thread, void *(*work)(void *), void *context);

/* Calls `work` once for each index below `count`, and returns when all calls have. They are handed out in
 * rising order to at most `threads` threads, the caller's included. There may be no other, so no call may
 * wait for a later one. */
void threads_for_each(size_t count, size_t threads, void (*work)(void *context, size_t index), void *context);

#endif
