/* workers.h - runs tasks in child processes, since PLplot can draw only one picture at a time in each. */
#ifndef TRACEPEAK_CLI_WORKERS_H
#define TRACEPEAK_CLI_WORKERS_H

#include "base/buffer.h"

struct worker_tasks {
    /* In a child, which then ends. What it appends to `result` goes to the parent. */
    void (*work)(void *context, size_t index, struct buffer *result);
    /* In the parent, as tasks end. `result` is NULL if the child failed; `cause` then says how. */
    void (*collect)(void *context, size_t index, const struct slice *result, const char *cause);
    void *context;
};

/* Each task gets a new process, so that no picture depends on what was drawn before it. */
void workers_run(const struct worker_tasks *tasks, size_t count, size_t at_once);
/* Ends the children and waits for them. Safe in a signal handler. */
void workers_stop(void);

#endif
