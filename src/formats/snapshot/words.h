/* words.h - the texts that mean something in a snapshot: its keys, and some of its values.
 * They are the first of the pickle's texts, so each one's number there is its value here. */
#ifndef TRACEPEAK_FORMATS_SNAPSHOT_WORDS_H
#define TRACEPEAK_FORMATS_SNAPSHOT_WORDS_H

#include "base/names.h"

enum word {
    WORD_SEGMENTS,
    WORD_DEVICE_TRACES,
    WORD_ANNOTATIONS,

    WORD_DEVICE,
    WORD_ADDRESS,
    WORD_TOTAL_SIZE,
    WORD_IS_EXPANDABLE,
    WORD_SEGMENT_TYPE,
    WORD_SEGMENT_POOL_ID,
    WORD_BLOCKS,
    WORD_SIZE,
    WORD_REQUESTED_SIZE,
    WORD_STATE,
    WORD_HISTORY,
    WORD_REAL_SIZE,
    WORD_ALLOCATED,
    WORD_INACTIVE,

    WORD_ACTION,
    WORD_ADDR,
    WORD_DEVICE_FREE,
    WORD_TIME,
    WORD_ALLOC,
    WORD_FREE_REQUESTED,
    WORD_FREE_COMPLETED,
    WORD_SEGMENT_ALLOC,
    WORD_SEGMENT_FREE,
    WORD_SEGMENT_MAP,
    WORD_SEGMENT_UNMAP,
    WORD_OOM,

    WORD_FRAMES,
    WORD_NAME,
    WORD_FILENAME,
    WORD_LINE,
    WORD_STAGE,
    WORD_START,
    WORD_MAX_SPLIT_SIZE,
    WORD_ONE, /* the first key of the setting roundup_power2_divisions */
    WORD_COUNT,
};

/* Adds them to the empty `texts`. */
static inline void words_add_all(struct names *texts)
{
    static const char *const words[WORD_COUNT] = {
        [WORD_SEGMENTS] = "segments",
        [WORD_DEVICE_TRACES] = "device_traces",
        [WORD_ANNOTATIONS] = "external_annotations",
        [WORD_DEVICE] = "device",
        [WORD_ADDRESS] = "address",
        [WORD_TOTAL_SIZE] = "total_size",
        [WORD_IS_EXPANDABLE] = "is_expandable",
        [WORD_SEGMENT_TYPE] = "segment_type",
        [WORD_SEGMENT_POOL_ID] = "segment_pool_id",
        [WORD_BLOCKS] = "blocks",
        [WORD_SIZE] = "size",
        [WORD_REQUESTED_SIZE] = "requested_size",
        [WORD_STATE] = "state",
        [WORD_HISTORY] = "history",
        [WORD_REAL_SIZE] = "real_size",
        [WORD_ALLOCATED] = "active_allocated",
        [WORD_INACTIVE] = "inactive",
        [WORD_ACTION] = "action",
        [WORD_ADDR] = "addr",
        [WORD_DEVICE_FREE] = "device_free",
        [WORD_TIME] = "time_us",
        [WORD_ALLOC] = "alloc",
        [WORD_FREE_REQUESTED] = "free_requested",
        [WORD_FREE_COMPLETED] = "free_completed",
        [WORD_SEGMENT_ALLOC] = "segment_alloc",
        [WORD_SEGMENT_FREE] = "segment_free",
        [WORD_SEGMENT_MAP] = "segment_map",
        [WORD_SEGMENT_UNMAP] = "segment_unmap",
        [WORD_OOM] = "oom",
        [WORD_FRAMES] = "frames",
        [WORD_NAME] = "name",
        [WORD_FILENAME] = "filename",
        [WORD_LINE] = "line",
        [WORD_STAGE] = "stage",
        [WORD_START] = "START",
        [WORD_MAX_SPLIT_SIZE] = "max_split_size",
        [WORD_ONE] = "1",
    };
    for (size_t i = 0; i < WORD_COUNT; i++)
        names_add(texts, slice_of(words[i]));
}

#endif
