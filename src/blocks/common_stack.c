#include "blocks/common_stack.h"

#include <stdlib.h>

void common_stack_add(struct common_stack *common, const name_stack *stack, int64_t bytes)
{
    common->bytes += bytes;
    uint32_t parent = 0;
    ARRAY_EACH (name, *stack) {
        uint32_t place = map_get(&common->places, map_pair(parent, *name));
        if (place == MAP_NONE) {
            place = (uint32_t)common->nodes.count;
            map_put(&common->places, map_pair(parent, *name), place);
            *ARRAY_PUSH(common->nodes) = (struct stack_node){.parent = parent, .name = *name};
        }
        common->nodes.items[place].bytes += bytes;
        parent = place + 1;
    }
}

int64_t common_stack_find(const struct common_stack *common, name_stack *stack)
{
    /* No two siblings can each have more than half, so the nodes that do are one path. */
    int64_t bytes = 0;
    ARRAY_EACH (node, common->nodes) {
        if (node->bytes <= common->bytes / 2)
            continue;
        *ARRAY_PUSH(*stack) = node->name;
        bytes = node->bytes;
    }
    return bytes;
}

void common_stack_free(struct common_stack *common)
{
    free(common->nodes.items);
    map_free(&common->places);
    *common = (struct common_stack){0};
}
