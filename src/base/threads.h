/* threads.h - runs work on several cores. */
#ifndef TRACEPEAK_BASE_THREADS_H
#define TRACEPEAK_BASE_THREADS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

/* The cores that this process may use. */
size_t threads_available(void);
/* False if the system has no thread to give; the caller then does the work itself. */
bool threads_start(pthread_t *thread, void *(*work)(void *), void *context);
/* Calls `work` once for each index below `count`, on up to `threads` threads, the caller's included. */
void threads_for_each(size_t count, size_t threads, void (*work)(void *context, size_t index), void *context);

#endif
