/* pairing.h - when each block was allocated and freed, from pairing frees with allocations.
 * One pass over the memory events; memory follows the number of blocks that are live at once.
 *
 * The caller drives the pass, so it sees births and deaths in time order and can ask frames.h about either:
 *
 *     lifetimes_open(&lifetimes, trace);
 *     lifetimes_follow(&lifetimes, device);
 *     while (lifetimes_step(&lifetimes, until, &event))
 *         ... event.died, event.born ...
 *     struct live_memory left = lifetimes_stop(&lifetimes, device);
 *     lifetimes_close(&lifetimes);
 */
#ifndef TRACEPEAK_BLOCKS_PAIRING_H
#define TRACEPEAK_BLOCKS_PAIRING_H

#include "base/alloc.h"
#include "model/levels.h"
#include "model/trace.h"
#include "store/record.h"

#include <stdbool.h>
#include <stdint.h>

/* The time of birth of a block that was there before the first event. */
#define BEFORE_THE_HISTORY (-LATEST_TIME - 1)

/* When and where a block was allocated or freed, or a request failed. */
struct occasion {
    int64_t time;    /* nanoseconds on the trace's clock */
    uint32_t thread; /* the trace's number for it, or for the stack that the event carries */
};

struct block {
    int64_t size;     /* bytes, above 0 */
    uint64_t address; /* 0 in a trace without addresses */
    uint64_t serial;  /* the number of allocations before it in the trace, which is the same in every pass */
    struct occasion birth;
    uint32_t tag;  /* the caller's: 0 unless it is set at birth, and handed back at death */
    uint32_t link; /* for lifetimes.c alone, and here because it fits in the padding */
};

typedef ARRAY(struct block) block_list;

/* One memory event, of any device. Both pointers are borrowed until the next call, and are NULL for a device
 * that is not followed. Both are set if an address is allocated again, since the trace then missed a free.
 * At CHANGE_RESTARTED, all of the device's blocks are forgotten without a death. */
struct lifetime_event {
    struct change change;
    const struct block *died; /* the block that the event ended, or NULL */
    struct block *born;       /* the block that the event allocated, or NULL */
};

/* What one device holds. */
struct live_memory {
    block_list blocks; /* in no order */
    int64_t older;     /* as lifetimes_older gives it */
};

/* Callers may read `levels`, `allocations` and `most_live`. */
struct lifetimes {
    struct trace *trace;
    struct levels levels;
    struct block_table *tables; /* by the device's number */
    struct block last_died;
    uint64_t allocations; /* so far, on all devices, after one for each of the trace's older blocks */
    size_t older_blocks_passed;
    int64_t live; /* the blocks of the followed devices */
    int64_t most_live;
};

/* The occasion of a memory event: the birth of the block that it allocates, or the death of one. */
static inline struct occasion lifetimes_occasion(const struct record *event)
{
    return (struct occasion){.time = event->time, .thread = event->thread};
}

/* Whether the device's events have no addresses. A free then ends the latest live block of its size, which is
 * only a guess. */
bool lifetimes_are_guessed(const struct device *device);

/* Starts before the first event, following no device. The trace must have been read with WANT_BLOCKS, and
 * must outlive the pass. If its store fails, or more blocks are live than model/limits.h allows, the pass
 * ends early and trace_check says why. */
void lifetimes_open(struct lifetimes *lifetimes, struct trace *trace);

/* Keeps the blocks of the device that has this number in the trace. Only before the first step. */
void lifetimes_follow(struct lifetimes *lifetimes, uint32_t device);

/* Applies the next event and describes it. Returns false, and does nothing, if that event is later than
 * `until` or there is none. First, whatever `until` is, come the births of the older blocks whose stacks the
 * trace knows, each as a CHANGE_ASIDE at BEFORE_THE_HISTORY. */
bool lifetimes_step(struct lifetimes *lifetimes, int64_t until, struct lifetime_event *event);

/* The bytes from before the trace that a followed device still holds, in no known block: its baseline, less
 * those older blocks and each free that ended no known block. After CHANGE_RESTARTED it starts from the level
 * there. It can be negative only where levels are sums from 0. */
int64_t lifetimes_older(const struct lifetimes *lifetimes, uint32_t device);

/* A followed device's live blocks, among vacant slots whose size is 0. They are borrowed until the next step.
 */
const block_list *lifetimes_slots(const struct lifetimes *lifetimes, uint32_t device);

/* Stops following the device, and hands over what it holds now. The caller frees `blocks.items`. */
struct live_memory lifetimes_stop(struct lifetimes *lifetimes, uint32_t device);

/* Frees the pass, with the blocks of the devices that are still followed. */
void lifetimes_close(struct lifetimes *lifetimes);

#endif
