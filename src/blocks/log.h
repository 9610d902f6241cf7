/* log.h - the births and deaths of a trace's blocks, in time order. replay.h reads it, any number of times.
 *
 * One pass makes it: it pairs frees with allocations, finds each block's site and settles its role. The log
 * goes through a store. Memory follows the live blocks and the distinct sites, with the lasting blocks
 * (lasting.h) and a byte for each allocation, since a role is known only at the block's death and is needed
 * at its birth. */
#ifndef TRACEPEAK_BLOCKS_LOG_H
#define TRACEPEAK_BLOCKS_LOG_H

#include "base/error.h"
#include "blocks/owners.h"
#include "blocks/roles.h"
#include "blocks/sites.h"
#include "model/trace.h"
#include "store/store.h"

#include <stdbool.h>
#include <stdint.h>

enum log_detail {
    LOG_SITES,        /* sites leave out PyTorch's own Python calls */
    LOG_WHOLE_STACKS, /* sites have those calls too, as BY_STACK needs */
    LOG_ONLY_ROLES,   /* the log then has only its `roles`, and cannot be replayed */
};

/* All is borrowed until the log is freed. */
struct log_options {
    enum log_detail detail;
    bool gives_frees_a_phase; /* a page shows it, and it takes nearly as long to find as the sites */
    struct frame_skips skips;
    struct time_range calls;  /* the modules' calls that start in it are listed in the sites */
    const record_list *steps; /* the spans that count as steps, by start; NULL for the trace's own */
    size_t threads;           /* that may work at once; it bears only on speed */
};

/* Each change of the trace has one entry of the first three kinds, and any of the others before it. */
enum log_entry_kind {
    ENTRY_BIRTH,      /* the block in `slot` has `bytes` and `address`, which add to the level */
    ENTRY_DEATH,      /* the block in `slot` is freed, which leaves `level` */
    ENTRY_NO_BLOCK,   /* any other change, which leaves `level`; `slot` is its enum change_kind */
    ENTRY_ODD_DEATH,  /* the block in `slot`, of `bytes`, dies without a free of that size */
    ENTRY_REQUEST,    /* the block that is born next was asked for with `bytes` */
    ENTRY_CORRECTION, /* the older memory is now `bytes`, and the level is `level` */
};

/* Empty when zeroed. It borrows the trace. */
struct block_log {
    struct trace *trace;
    const record_list *steps;
    struct sites sites;
    struct run_roles roles;
    int64_t most_live; /* blocks at once, on all followed devices */
    /* Two replays may run at once, and either may find the stacks too long. */
    _Atomic enum { STACKS_FIT, STACKS_TOO_MANY, STACKS_TOO_DEEP, STACKS_TOO_LONG } stacks;

    /* The rest is for replay.c. An entry's `flags` are its kind. A failed request has two entries: a copy of
     * the trace's record, and then an ENTRY_NO_BLOCK. */
    struct store entries;
    struct block_fate *fates; /* by serial */
    int64_t *first_older;     /* by the number of the device: its older memory before the first entry */
};

/* Overwrites `log` with that of the whole trace. `is_followed` says, by each device's number, whether its
 * blocks are wanted; any other has only its levels. The trace
 * must have been read with what grouping_wants asks for. Returns as block_log_check does; the caller frees
 * the log either way. */
bool block_log_make(struct trace *trace, const bool *is_followed, struct log_options options,
                    struct block_log *log, struct error *error);

/* Takes the bytes of the owners' names so far. If they are stacks and past the limit, it sets `stacks`, which
 * ends all replays early. */
void block_log_limit_stack_text(struct block_log *log, enum grouping by, size_t bytes);

/* Returns false and fills `error` if the log or a replay has ended early, at a limit of model/limits.h or
 * because its store has failed. Call it and trace_check before any result of a replay is used. */
bool block_log_check(const struct block_log *log, struct error *error);

/* Moves `*step` past the log's steps that have ended by `time`, which must not fall between calls. */
static inline void block_log_pass_steps(const struct block_log *log, int64_t time, uint32_t *step)
{
    while (*step < log->steps->count && log->steps->items[*step].span.end <= time)
        *step += 1;
}

/* Leaves the log empty. */
void block_log_free(struct block_log *log);

#endif
