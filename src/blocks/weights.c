#include "blocks/weights.h"

#include "base/units.h"

static int64_t sum_sizes(const block_list *blocks)
{
    int64_t sum = 0;
    ARRAY_EACH (block, *blocks)
        sum += block->size;
    return sum;
}

static bool has_any_size(const block_list *blocks, const struct map *sizes)
{
    ARRAY_EACH (block, *blocks)
        if (map_get(sizes, (uint64_t)block->size) != MAP_NONE)
            return true;
    return false;
}

enum weights weights_judge(const struct trace *trace, const block_list *lasting, const block_list *gradients,
                           const struct map *backward_sizes)
{
    /* Backward makes a block of each weight's size, if only to add it to an older gradient. */
    if (backward_sizes->count > 0 && !has_any_size(lasting, backward_sizes))
        return WEIGHTS_ABSENT;
    /* Without gradients, lasting memory may as well be the inputs, and only its absence says anything. */
    if (gradients->count == 0) {
        bool holds_little = device_baseline(trace_find_cpu(trace)) + sum_sizes(lasting) < MIB;
        return holds_little && trace->marks_operators ? WEIGHTS_ABSENT : WEIGHTS_UNCLEAR;
    }
    /* Each gradient is as large as its weight. Buckets and padding make the sums differ a little, and a large
     * input alone would reach the sum, but has none of the sizes. */
    enum { TOLERATED_PART = 10 };
    int64_t trainable = sum_sizes(gradients);
    bool is_enough = sum_sizes(lasting) >= trainable - trainable / TOLERATED_PART;
    struct map sizes = {0};
    ARRAY_EACH (gradient, *gradients)
        map_put(&sizes, (uint64_t)gradient->size, 0);
    bool has_their_sizes = has_any_size(lasting, &sizes);
    map_free(&sizes);
    return is_enough && has_their_sizes ? WEIGHTS_PRESENT : WEIGHTS_ABSENT;
}
