/* contents.h - what a snapshot's pickle says, in flat lists. docs/snapshots.md describes the format.
 * Memory follows the segments, blocks and annotations, and the distinct texts, frames and stacks. Sizes are
 * bytes. */
#ifndef TRACEPEAK_FORMATS_SNAPSHOT_CONTENTS_H
#define TRACEPEAK_FORMATS_SNAPSHOT_CONTENTS_H

#include "base/alloc.h"
#include "base/error.h"
#include "base/names.h"
#include "formats/snapshot/call_stacks.h"
#include "formats/snapshot/entry_list.h"
#include "formats/snapshot/heap.h"
#include "formats/snapshot/pools.h"
#include "input/source.h"
#include "model/segments.h"

#include <stdbool.h>
#include <stdint.h>

/* Sizes are limited to this, so that no sum of them overflows 64 bits before the file is many terabytes
 * long. */
#define SNAPSHOT_LARGEST_SIZE (INT64_C(1) << 44)

/* Some of a list's items, which follow one another. */
struct item_range {
    uint32_t first;
    uint32_t count;
};

enum block_state { BLOCK_FREE, BLOCK_ALLOCATED, BLOCK_PENDING };

/* A block as it was at the time of the dump. A segment's blocks lie one after another from its start. */
struct dumped_block {
    int64_t size;
    int64_t requested; /* UNKNOWN if the file does not say */
    uint32_t stack;
    enum block_state state;
    bool has_frames; /* also where stacks are not kept */
};

struct dumped_segment {
    struct segment segment;
    int32_t device;
    struct item_range blocks;
    bool has_frames;
};

struct annotation {
    int64_t time;  /* nanoseconds since 1970; UNKNOWN if the file does not say */
    uint32_t name; /* among the texts */
    bool is_start;
};

/* A zeroed struct is empty. */
struct snapshot_contents {
    struct names texts;
    struct call_stacks stacks;
    struct pools pools;

    /* These lists hold all that the pickle has. */
    struct entry_list entries;
    ARRAY(struct dumped_block) blocks;
    ARRAY(struct dumped_segment) all_segments;
    ARRAY(struct item_range) all_histories; /* of entries */
    ARRAY(struct annotation) all_annotations;

    /* These are the parts of those lists that the snapshot's top dict refers to. */
    struct item_range segments;
    struct item_range histories; /* that of device 0 comes first */
    struct item_range annotations;
    struct item_range host_segments; /* these two are of pinned memory */
    struct item_range host_history;

    struct allocator_settings settings; /* as the file gives them, and so without padding */
    bool looks_like_npu;                /* its keys stand in the order of torch_npu's */
    int32_t device_type;       /* as the keys of its settings show it; DEVICE_TYPE_CPU if they do not */
    bool has_faulty_host_part; /* which is left out */
    bool has_more;             /* other bytes follow the pickle */
};

/* Whether a pickle that starts with `head` (source_head) names what only a snapshot has. */
bool contents_are_likely(struct slice head);

/* Fills the empty `contents`, which the caller frees in either case. Without `keeps_stacks`, every stack is
 * NO_STACK. Returns false and fills `error` if the pickle cannot be read, or is no snapshot. */
bool contents_read(struct source *source, bool keeps_stacks, struct snapshot_contents *contents,
                   struct error *error);

void contents_free(struct snapshot_contents *contents);

#endif
