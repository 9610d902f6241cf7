#include "analysis/memory/roles/weights.h"

#include "base/map.h"
#include "base/units.h"

static int64_t sum_sizes(const block_list *blocks)
{
    int64_t sum = 0;
    ARRAY_EACH (block, *blocks)
        sum += block->size;
    return sum;
}

static bool share_a_size(const block_list *first, const block_list *second)
{
    struct map sizes = {0};
    ARRAY_EACH (block, *first)
        map_put(&sizes, (uint64_t)block->size, 0);
    bool is_shared = false;
    ARRAY_EACH (block, *second)
        if (map_get(&sizes, (uint64_t)block->size) != MAP_NONE)
            is_shared = true;
    map_free(&sizes);
    return is_shared;
}

enum weights weights_judge(const struct trace *trace, const block_list *lasting, const block_list *gradients)
{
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
    return is_enough && share_a_size(lasting, gradients) ? WEIGHTS_PRESENT : WEIGHTS_ABSENT;
}
