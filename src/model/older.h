/* older.h - what the devices' allocators held before the first event, where a file tells more of that than
 * its size. Empty when zeroed. */
#ifndef TRACEPEAK_MODEL_OLDER_H
#define TRACEPEAK_MODEL_OLDER_H

#include "base/alloc.h"
#include "model/segments.h"

#include <stdbool.h>
#include <stdint.h>

struct older_block {
    uint64_t address;
    int64_t size;
    int64_t requested; /* what the program asked for; may be UNKNOWN */
    uint32_t stack;    /* that allocated it; NAME_NONE if that is not known */
    uint16_t device;
    bool is_pending; /* it is freed, and so no part of the level, but cannot be used again yet */
};

struct older_segment {
    struct segment segment;
    uint16_t device;
};

struct older_memory {
    ARRAY(struct older_block) blocks;
    ARRAY(struct older_segment) segments;
};

#endif
