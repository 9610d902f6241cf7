#include "blocks/weights.h"

#include "base/order.h"
#include "base/units.h"
#include "model/pytorch.h"

#include <stdlib.h>

struct gradient_sizes gradient_sizes_find(const struct lasting *lasting)
{
    struct gradient_sizes sizes = {0};
    struct map in_pass = {0};
    uint32_t pass = 0;
    ARRAY_EACH (block, lasting->blocks) {
        if (block->part != PART_BACKWARD || block->is_interrupted || block->lacks_free ||
            block->role == ROLE_PERSISTENT)
            continue;
        if (block->birth.passes != pass)
            map_free(&in_pass);
        pass = block->birth.passes;
        if (map_increment(&in_pass, (uint64_t)block->size) >= gradient_sizes_count(&sizes, block->size)) {
            map_increment(&sizes.counts, (uint64_t)block->size);
            sizes.bytes += block->size;
        }
    }
    map_free(&in_pass);
    return sizes;
}

static bool is_weight(const struct lasting_block *block, int64_t backward_end)
{
    /* The first batch is set up too, but does not stay. State and buckets have their roles already. */
    return block->is_set_up && block->role == ROLE_COUNT &&
           (lasting_outlives(block, backward_end) || lasting_steps(block) > 2 || block->dies_in_optimizer);
}

void gradient_sizes_add_weights(struct gradient_sizes *sizes, const struct lasting *lasting,
                                int64_t backward_end)
{
    ARRAY_EACH (block, lasting->blocks) {
        if (is_weight(block, backward_end) && !block->is_bucket) {
            map_increment(&sizes->counts, (uint64_t)block->size);
            sizes->bytes += block->size;
        }
    }
}

/* An input that requires a gradient outlives backward, and has one that no weight is left for. It adds the
 * first step's inputs to `weight_sizes`. */
static int64_t bytes_of_input_gradients(const struct lasting *lasting, const struct gradient_sizes *gradients,
                                        struct map *weight_sizes, int64_t backward_end)
{
    int64_t bytes = 0;
    ARRAY_EACH (block, lasting->blocks) {
        bool is_input = block->is_set_up && block->role == ROLE_COUNT && !is_weight(block, backward_end) &&
                        lasting_passes(block) > 0;
        if (is_input &&
            map_increment(weight_sizes, (uint64_t)block->size) < gradient_sizes_count(gradients, block->size))
            bytes += block->size;
    }
    return bytes;
}

enum weights weights_find(const struct lasting *lasting, const struct gradient_sizes *gradients,
                          const struct map *backward_sizes, int64_t backward_end)
{
    int64_t bytes = 0;
    int64_t count = 0;
    struct map sizes = {0};
    bool has_size_from_backward = false;
    bool has_size_of_gradient = false;
    ARRAY_EACH (block, lasting->blocks) {
        if (!is_weight(block, backward_end))
            continue;
        bytes += block->size;
        count++;
        map_increment(&sizes, (uint64_t)block->size);
        if (map_get(backward_sizes, (uint64_t)block->size) != MAP_NONE)
            has_size_from_backward = true;
        if (gradient_sizes_count(gradients, block->size) > 0)
            has_size_of_gradient = true;
    }
    int64_t trainable = gradients->bytes;
    if (count > FEW_BLOCKS)
        trainable -= bytes_of_input_gradients(lasting, gradients, &sizes, backward_end);
    map_free(&sizes);

    /* Each gradient is as large as its weight. Buckets and padding make the sums differ a little, and FSDP
     * puts many gradients into one block. */
    enum { TOLERATED_PART = 10 };
    int64_t tolerance = trainable / TOLERATED_PART;
    if (count > FEW_BLOCKS && llabs(bytes - trainable) <= tolerance)
        return WEIGHTS_PRESENT;
    /* Backward makes a block of each weight's size, if only to add it to an older gradient. */
    if (backward_sizes->count > 0 && !has_size_from_backward)
        return WEIGHTS_ABSENT;
    /* Without gradients, the memory that stays may as well be the inputs. */
    if (trainable == 0)
        return WEIGHTS_UNCLEAR;
    /* Frozen weights add to the sum. A large input alone would reach it too, but has none of the sizes. */
    return bytes >= trainable - tolerance && has_size_of_gradient ? WEIGHTS_PRESENT : WEIGHTS_ABSENT;
}

/* A linear layer's backward multiplies matrices, and then transposes its weight's gradient unless the weight
 * is frozen. An adapter has no bias, so with adapters nearly each trained tensor is transposed. */
bool weights_are_only_adapters(const struct lasting *lasting, struct trace *trace)
{
    int64_t weights = 0;
    ARRAY_EACH (block, lasting->blocks)
        if (block->is_set_up && block->role == ROLE_PERSISTENT)
            weights++;

    int64_t products = 0;
    int64_t transposes = 0;
    struct cursor *cursor = trace_open_loop_spans(trace);
    const struct record *span;
    while ((span = cursor_next(cursor))) {
        products += pytorch_is_product_node(trace_span_name(trace, span));
        transposes += pytorch_is_transpose_node(trace_span_name(trace, span));
    }
    cursor_close(cursor);

    int64_t passes = MAXIMUM((int64_t)lasting->passes.count, 1);
    int64_t trained = transposes / passes;
    int64_t frozen = (products - transposes) / passes;
    return trained > FEW_BLOCKS && frozen > FEW_BLOCKS && llabs(weights - trained) <= FEW_BLOCKS;
}

/* What is set up may as well be the inputs, so only its absence says anything. Even a tiny model has more
 * tensors, or more sizes, than tokens have with their masks and positions. */
enum weights weights_find_without_backward(const struct lasting *lasting, int64_t baseline)
{
    enum { SMALLEST_TENSOR = 128, MOST_INPUTS = 6, MOST_SIZES_OF_INPUTS = 2 };
    int64_t bytes = baseline;
    int64_t count = 0;
    struct map sizes = {0};
    ARRAY_EACH (block, lasting->blocks) {
        if (block->is_set_up && block->role == ROLE_PERSISTENT && block->size >= SMALLEST_TENSOR) {
            bytes += block->size;
            count++;
            map_increment(&sizes, (uint64_t)block->size);
        }
    }
    bool is_absent = bytes < MIB && count <= MOST_INPUTS && sizes.count <= MOST_SIZES_OF_INPUTS;
    map_free(&sizes);
    return is_absent ? WEIGHTS_ABSENT : WEIGHTS_UNCLEAR;
}
