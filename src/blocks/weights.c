#include "blocks/weights.h"

#include "base/units.h"

#include <stdlib.h>

uint32_t sizes_add(struct map *counts, int64_t size)
{
    uint32_t count = map_get(counts, (uint64_t)size);
    if (count == MAP_NONE)
        count = 0;
    map_put(counts, (uint64_t)size, count + 1);
    return count;
}

struct gradient_sizes gradient_sizes_find(const struct lasting *lasting)
{
    struct gradient_sizes sizes = {0};
    struct map in_pass = {0};
    uint32_t pass = 0;
    ARRAY_EACH (block, lasting->blocks) {
        if (block->part != PART_BACKWARD || block->is_interrupted || block->role == ROLE_PERSISTENT)
            continue;
        if (block->birth.passes != pass)
            map_free(&in_pass);
        pass = block->birth.passes;
        if (sizes_add(&in_pass, block->size) >= gradient_sizes_count(&sizes, block->size)) {
            sizes_add(&sizes.counts, block->size);
            sizes.bytes += block->size;
        }
    }
    map_free(&in_pass);
    return sizes;
}

enum weights weights_find(const struct lasting *lasting, const struct gradient_sizes *gradients,
                          const struct map *backward_sizes, int64_t backward_end)
{
    int64_t bytes = 0;
    int64_t count = 0;
    bool has_size_from_backward = false;
    bool has_size_of_gradient = false;
    ARRAY_EACH (block, lasting->blocks) {
        /* The first batch is set up too, but does not stay. */
        bool stays =
            lasting_outlives(block, backward_end) || lasting_steps(block) > 2 || block->dies_in_optimizer;
        if (!block->is_set_up || !stays)
            continue;
        bytes += block->size;
        count++;
        if (map_get(backward_sizes, (uint64_t)block->size) != MAP_NONE)
            has_size_from_backward = true;
        if (gradient_sizes_count(gradients, block->size) > 0)
            has_size_of_gradient = true;
    }

    /* Each gradient is as large as its weight. Buckets and padding make the sums differ a little, and FSDP
     * puts many gradients into one block. */
    enum { TOLERATED_PART = 10 };
    int64_t tolerance = gradients->bytes / TOLERATED_PART;
    if (count > FEW_BLOCKS && llabs(bytes - gradients->bytes) <= tolerance)
        return WEIGHTS_PRESENT;
    /* Backward makes a block of each weight's size, if only to add it to an older gradient. */
    if (backward_sizes->count > 0 && !has_size_from_backward)
        return WEIGHTS_ABSENT;
    /* Without gradients, the memory that stays may as well be the inputs. */
    if (gradients->bytes == 0)
        return WEIGHTS_UNCLEAR;
    /* Frozen weights add to the sum. A large input alone would reach it too, but has none of the sizes. */
    return bytes >= gradients->bytes - tolerance && has_size_of_gradient ? WEIGHTS_PRESENT : WEIGHTS_ABSENT;
}

enum weights weights_find_without_backward(const struct lasting *lasting, int64_t baseline)
{
    int64_t bytes = baseline;
    int64_t count = 0;
    ARRAY_EACH (block, lasting->blocks) {
        if (block->is_set_up) {
            bytes += block->size;
            count++;
        }
    }
    /* Memory that spans the run may as well be the inputs, and only its absence says anything. */
    return bytes < MIB && count <= 2 * (int64_t)FEW_BLOCKS ? WEIGHTS_ABSENT : WEIGHTS_UNCLEAR;
}
