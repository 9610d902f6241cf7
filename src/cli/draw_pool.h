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

enum painting_end {
    PAINTING_DONE,
    PAINTING_REFUSED, /* timeline_draw failed */
    PAINTING_DIED,    /* the child ended early, or could not be started */
};

struct painting {
    size_t number; /* as given to painters_start */
    enum painting_end end;
    struct slice bytes; /* the picture's file, if it is done */
    struct error error; /* otherwise; for a child that died, only a few words as the cause */
};

/* Gets each painting as it ends, in any order, during one of the calls below. The painting is only borrowed.
 */
typedef void painting_receiver(void *context, const struct painting *painting);

struct painters;

/* At most `most` children run at once, and never more than 64. Only one of these may exist at a time. */
struct painters *painters_new(size_t most, painting_receiver *receive, void *context);

/* Returns once fewer than the most children are running. */
void painters_wait_for_room(struct painters *painters);

/* Waits for room and starts a child. The figure and what it borrows may be freed as soon as this returns. */
void painters_start(struct painters *painters, size_t number, const struct timeline *figure,
                    struct picture picture);

/* Waits for all children, and frees `painters`. */
void painters_finish(struct painters *painters);

/* Ends all children and waits for them. Safe in a signal handler. */
void painters_kill_all(void);

#endif
