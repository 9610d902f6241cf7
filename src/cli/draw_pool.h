/* draw_pool.h - draws several figures at once, each in a child process, since PLplot's state is global.
 * A child gets its figure by fork and sends back the picture's bytes; it touches no file. Each figure gets a
 * new child, so that no picture depends on what was drawn before it. Use it on the main thread, while no
 * other thread reads, and in a process that has not drawn anything itself. */
#ifndef TRACEPEAK_CLI_DRAW_POOL_H
#define TRACEPEAK_CLI_DRAW_POOL_H

#include "base/buffer.h"
#include "base/error.h"
#include "chart/figure.h"
#include "chart/picture.h"

enum draw_outcome {
    DRAW_DONE,
    DRAW_FAILED,     /* timeline_draw failed */
    DRAW_CHILD_DIED, /* the child ended early, or could not be started */
};

struct draw_result {
    size_t number; /* as given to draw_pool_start */
    enum draw_outcome outcome;
    struct slice bytes; /* the picture's file, if it is done */
    struct error error; /* otherwise; for a child that died, only a few words as the cause */
};

/* The receiver gets each result when its child ends, in any order, during one of the calls below. It only
 * borrows the result. */
typedef void draw_receiver(void *context, const struct draw_result *result);

struct draw_pool;

/* At most `most` children run at once, and never more than 64. Only one pool may exist at a time. */
struct draw_pool *draw_pool_new(size_t most, draw_receiver *receive, void *context);

/* Returns once there is room for another child. */
void draw_pool_wait_for_room(struct draw_pool *pool);

/* Waits for room and starts a child. The figure and what it borrows may be freed as soon as this returns. */
void draw_pool_start(struct draw_pool *pool, size_t number, const struct timeline *figure,
                     struct picture picture);

/* Waits for all children, and frees the pool. */
void draw_pool_finish(struct draw_pool *pool);

/* Ends all children and waits for them. It is safe in a signal handler. */
void draw_pool_kill_all(void);

#endif
