/* pickled.h - writes pickles, and snapshots among them, from a text like Python's literals:
 *
 *     {size: 2M, name: 'a b', frames: [1, 2 | 3] =0, again: @0}
 *
 * Commas and colons are optional, as are the quotes around a word. K and M are KiB and MiB. `|` starts
 * another APPENDS, and `+` does so after a `]`. `=N` remembers the object before it, and `@N` refers to that
 * again. */
#ifndef TRACEPEAK_TESTS_UNIT_FORMATS_SNAPSHOT_PICKLED_H
#define TRACEPEAK_TESTS_UNIT_FORMATS_SNAPSHOT_PICKLED_H

#include "base/buffer.h"
#include "model/trace.h"

#include <stdint.h>

#define KIB INT64_C(1024)
#define MIB (1024 * KIB)

/* The parts of a snapshot. Lists are texts that stand side by side. */
#define FRAME(file, line, function) "{filename:'" file "' line:" #line " name:'" function "'}"
#define BLOCK(state, size, requested, frames)                                                                \
    "{state:" #state " size:" #size " requested_size:" #requested " frames:[" frames "]}"
#define USED(size) BLOCK(active_allocated, size, size, "")
#define OWNED(size, frames) BLOCK(active_allocated, size, size, frames)
#define PENDING(size) BLOCK(active_pending_free, size, size, "")
#define GAP(size) BLOCK(inactive, size, 1, "")
#define SEGMENT_WITH(members, address, size, blocks)                                                         \
    "{" members " address:" #address " total_size:" #size " blocks:[" blocks "]}"
#define SEGMENT(address, size, blocks) SEGMENT_WITH("device:0", address, size, blocks)
#define EXPANDABLE(address, size, blocks) SEGMENT_WITH("device:0 is_expandable:1", address, size, blocks)
#define ENTRY(action, address, size) "{action:" #action " addr:" #address " size:" #size "}"
#define FREE(address, size) ENTRY(free_requested, address, size) ENTRY(free_completed, address, size)
#define ENTRY_AT(microseconds, action, address, size, frames)                                                \
    "{time_us:" #microseconds " action:" #action " addr:" #address " size:" #size " frames:[" frames "]}"
#define SNAPSHOT_WITH(segments, entries, members)                                                            \
    "{segments:[" segments "] device_traces:[[" entries "]] " members "}"
#define SNAPSHOT(segments, entries) SNAPSHOT_WITH(segments, entries, "")

/* A frame from each part of a training loop. */
#define IN_FORWARD FRAME("/job/train.py", 7, "main")
#define IN_BACKWARD FRAME("??", 0, "torch::autograd::Engine::evaluate_function(Node*)")
#define IN_OPTIMIZER FRAME("/env/site-packages/torch/optim/optimizer.py", 9, "wrapper")

/* Appends a whole pickle of protocol 4. */
void pickled_write(struct buffer *out, const char *literal);

/* Reads the snapshot with all wants, and fails the test if it is refused. The caller calls trace_free. */
void pickled_load(const char *literal, struct trace *trace);

/* Fails the test unless the text holds `part`. */
void pickled_assert_holds(const char *text, const char *part);

#endif
