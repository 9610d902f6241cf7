/* replay.h - plays a block log back, and keeps what each role and each owner holds of each device.
 * A gap between cycles ends all blocks and makes their bytes older memory, so the totals need no care there.
 * Memory follows the live blocks and the owners that it totals.
 *
 *     struct replay replay;
 *     replay_open(&replay, log, (struct replay_options){.by = BY_MODULE});
 *     while (replay_step(&replay, until))
 *         ... replay.change, replay.born, replay.died, replay.devices[...] ...
 *     replay_close(&replay);
 */
#ifndef TRACEPEAK_BLOCKS_REPLAY_H
#define TRACEPEAK_BLOCKS_REPLAY_H

#include "blocks/log.h"
#include "blocks/owners.h"
#include "model/levels.h"

#include <stdbool.h>
#include <stdint.h>

/* Gives the size that a block has in an edited run, or 0 to drop it. The block has no owner yet. */
typedef int64_t replay_edit(const struct block *block, uint32_t device, void *context);

struct replay_options {
    enum grouping by;       /* BY_DEFAULT totals no owners */
    bool only_added_owners; /* it totals only those of replay_add_owner, since stacks can be very many */
    replay_edit *edit;      /* NULL for the run as it was */
    void *context;          /* for `edit` */
};

/* What one device holds, in bytes. Whatever of the level is neither older nor in a role is unaccounted. */
struct device_totals {
    int64_t level;
    int64_t older; /* from before the trace or the last gap, and in no known block */
    int64_t roles[ROLE_COUNT];
    struct names owner_names;
    ARRAY(int64_t) owners; /* by the number of the name */
    block_list slots;      /* the live blocks, among vacant slots whose size is 0 */

    int64_t edited; /* how far the edit has moved the level */
};

/* Callers may read all above `log`. */
struct replay {
    /* The latest change. Its `event` has only the time, the device and the bytes that the trace gives, unless
     * it is a failed request. */
    struct change change;
    struct location location; /* of an allocation or a failed request; any other has at most a phase */
    const struct block *born; /* NULL if there is none */
    block_list died;          /* one for a free, and all that the device had for a gap */

    struct device_totals *devices; /* by the trace's number */
    uint64_t position;             /* the changes so far, as levels.h counts them */
    uint64_t allocations;          /* so far, which is the serial of the next block */
    uint32_t step;                 /* how many of the log's steps have ended */

    struct block_log *log;
    struct replay_options options;
    struct cursor *cursor;
    const struct record *next;        /* NULL at the end */
    struct known_owner *known_owners; /* by site */
    size_t name_bytes;                /* of all devices' owners */
    struct buffer scratch;
};

/* Starts before all changes. The log must outlive the replay. */
void replay_open(struct replay *replay, struct block_log *log, struct replay_options options);

/* The number of the device's owner with that name, which is added if it is new. With `only_added_owners`,
 * call it only before the first step. */
uint32_t replay_add_owner(struct replay *replay, uint32_t device, struct slice name);

/* Applies the next change, of any device. Returns false, and does nothing, if that is later than `until` or
 * there is none, or if the replay ends early; see block_log_check. The first changes are the births of older
 * blocks, at BEFORE_THE_HISTORY. */
bool replay_step(struct replay *replay, int64_t until);

/* Applies all changes up to and at `until`. */
void replay_skip(struct replay *replay, int64_t until);

void replay_close(struct replay *replay);

#endif
