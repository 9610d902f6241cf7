/* playback.h - plays one device's history forwards, and gives the trace its records, whose totals are those
 * of PyTorch's memory_allocated and memory_reserved. An entry has only the size that was asked for, and the
 * totals move by that of the block, which depends on the gap that it was cut from. One pass over the entries.
 */
#ifndef TRACEPEAK_FORMATS_SNAPSHOT_PLAYBACK_H
#define TRACEPEAK_FORMATS_SNAPSHOT_PLAYBACK_H

#include "formats/snapshot/loop_spans.h"
#include "formats/snapshot/rewind.h"
#include "formats/snapshot/stack_loader.h"
#include "formats/snapshot/user_labels.h"
#include "model/builder.h"

#include <stdbool.h>
#include <stdint.h>

/* What all devices share. All is borrowed. */
struct playback_stage {
    struct builder *builder;
    struct entry_list *entries;
    struct stack_loader *stacks;
    struct user_labels *labels;
    struct loop_spans *spans;
    struct allocator_info *allocator; /* gets the failed requests; NULL unless the layout is wanted */
    bool has_clock;
    int64_t start_time; /* of the earliest history; 0 without a clock */
};

struct playback_outcome {
    int64_t level;
    int64_t end_time;
    int64_t misjudged; /* blocks whose true size is known and is not the one that the rules give, or that lie
                          in no segment */
};

/* `device` is its number in the trace. Changes the heap of `start`. Returns false and fills `error` if the
 * totals grow too large. */
bool playback_history(const struct playback_stage *stage, uint16_t device, struct device_start *start,
                      struct playback_outcome *outcome, struct error *error);

#endif
