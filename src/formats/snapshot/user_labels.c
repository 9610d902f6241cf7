#include "formats/snapshot/user_labels.h"

#include "base/order.h"
#include "model/pytorch.h"

#include <stdlib.h>

/* A program may label each request anew, which would copy a stack for every entry. docs/input.md states
 * these limits. */
enum { MOST_LABELLED_FRAMES = 1 << 20, LONGEST_LABEL = 256 };

/* Whether the innermost call outside PyTorch is generated code, or there is none. A node of the backward
 * pass names its blocks as well as a line does. */
static bool lacks_own_line(const struct builder *builder, uint32_t number)
{
    const struct stacks *stacks = builder_stacks(builder);
    const struct carried_stack *stack = &stacks->list.items[number];
    for (size_t left = stack->count; left > 0; left--) {
        const struct carried_frame *frame = &stacks->frames.items[stack->first + left - 1];
        if (frame->kind == CARRIED_NODE)
            return false;
        if (frame->kind != CARRIED_CALL)
            continue;
        const char *name = builder_name(builder, frame->name).data;
        if (pytorch_is_generated_frame(name))
            return true;
        if (!pytorch_is_internal_frame(name))
            return false;
    }
    return true;
}

static uint32_t add_labelled_stack(struct user_labels *labels, uint32_t number, uint32_t label)
{
    const struct stacks *stacks = builder_stacks(labels->builder);
    struct carried_stack stack = stacks->list.items[number];
    labels->scratch.count = 0;
    for (size_t i = 0; i < stack.count; i++)
        *ARRAY_PUSH(labels->scratch) = stacks->frames.items[stack.first + i];
    struct slice text = names_slice(labels->texts, label);
    text.length = MINIMUM(text.length, LONGEST_LABEL);
    *ARRAY_PUSH(labels->scratch) =
        (struct carried_frame){.name = builder_add_name(labels->builder, text), .kind = CARRIED_CALL};
    labels->frame_count += labels->scratch.count;
    return builder_add_stack(labels->builder, &labels->scratch, stack);
}

uint32_t user_labels_apply(struct user_labels *labels, uint32_t stack, uint32_t label)
{
    if (label == NAME_NONE)
        return stack;
    if (map_get(&labels->takes_label, stack) == MAP_NONE)
        map_put(&labels->takes_label, stack, lacks_own_line(labels->builder, stack) ? 1 : 0);
    if (map_get(&labels->takes_label, stack) == 0)
        return stack;

    uint32_t labelled = map_get(&labels->labelled, map_pair(stack, label));
    if (labelled != MAP_NONE)
        return labelled;
    if (labels->frame_count >= MOST_LABELLED_FRAMES)
        return stack;
    labelled = add_labelled_stack(labels, stack, label);
    map_put(&labels->labelled, map_pair(stack, label), labelled);
    return labelled;
}

void user_labels_free(struct user_labels *labels)
{
    map_free(&labels->takes_label);
    map_free(&labels->labelled);
    free(labels->scratch.items);
}
