/* user_labels.h - makes the text that a program gave to torch.cuda.memory._set_memory_metadata the owner of
 * the blocks that no line of its own allocated: those of generated code, and those without Python frames.
 * Each distinct pair of a stack and a label costs the stack's depth, once. */
#ifndef TRACEPEAK_FORMATS_SNAPSHOT_USER_LABELS_H
#define TRACEPEAK_FORMATS_SNAPSHOT_USER_LABELS_H

#include "base/map.h"
#include "model/builder.h"

#include <stdint.h>

/* Set the first two members, which are borrowed, and zero the rest. */
struct user_labels {
    struct builder *builder;
    const struct names *texts;
    struct map takes_label; /* from a stack to 1 or 0 */
    struct map labelled;    /* from a stack and a label to the stack with both */
    size_t frame_count;     /* of those stacks */
    carried_frame_list scratch;
};

/* `stack` is one of the trace's, and `label` one of the texts or NAME_NONE. Returns the stack with the label
 * as its innermost call, or else the stack itself. */
uint32_t user_labels_apply(struct user_labels *labels, uint32_t stack, uint32_t label);

void user_labels_free(struct user_labels *labels);

#endif
