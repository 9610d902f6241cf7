#include "formats/snapshot/heap.h"

#include "base/order.h"

#include <stdlib.h>

#define STRIDE ((uint64_t)LARGEST_SMALL_BLOCK)

/* By default, a block that is not split is at most 20 MiB larger than its request. */
#define LARGEST_UNSPLIT_REMAINDER (256 * STRIDE)

static bool is_large(const struct heap *heap, const struct heap_block *block)
{
    int64_t size = block->size > 0 ? block->size : rounding_apply(heap->rounding, block->requested);
    return size > LARGEST_SMALL_BLOCK;
}

struct heap_block *heap_find(struct heap *heap, uint64_t address)
{
    uint32_t place = map_get(&heap->places, address);
    return place == MAP_NONE ? NULL : &heap->blocks.items[place];
}

void heap_remove(struct heap *heap, struct heap_block *block)
{
    if (is_large(heap, block))
        map_remove(&heap->large_starts, block->address / STRIDE);
    uint32_t place = map_remove(&heap->places, block->address);
    *block = ARRAY_LAST(heap->blocks);
    heap->blocks.count--;
    if (place < heap->blocks.count)
        map_put(&heap->places, block->address, place);
}

struct heap_block *heap_put(struct heap *heap, uint64_t address, int64_t requested, int64_t size)
{
    map_put(&heap->places, address, (uint32_t)heap->blocks.count);
    struct heap_block *block = ARRAY_PUSH(heap->blocks);
    *block = (struct heap_block){.address = address, .requested = requested, .size = size};
    if (is_large(heap, block))
        map_put(&heap->large_starts, address / STRIDE, (uint32_t)(address % STRIDE));
    return block;
}

/* The start of the first large block from `from` on and before `until`; without one, `until`. */
static uint64_t next_large_start(const struct heap *heap, uint64_t from, uint64_t until)
{
    for (uint64_t stride = from / STRIDE; stride * STRIDE < until; stride++) {
        uint32_t offset = map_get(&heap->large_starts, stride);
        uint64_t start = stride * STRIDE + offset;
        if (offset != MAP_NONE && start >= from)
            return MINIMUM(start, until);
    }
    return until;
}

int64_t heap_size_for(const struct heap *heap, uint64_t address, int64_t requested, bool *lacks_segment)
{
    *lacks_segment = false;
    const struct segment *whole = heap->never_splits ? segments_find(&heap->segments, address) : NULL;
    if (whole)
        return (int64_t)(whole->end - address);
    int64_t size = rounding_apply(heap->rounding, requested);
    if (size <= LARGEST_SMALL_BLOCK)
        return size;
    const struct segment *segment = segments_find(&heap->segments, address);
    *lacks_segment = !segment;
    uint64_t end = address + (uint64_t)size;
    if (!segment || segment->is_expandable || end > segment->end)
        return size;

    /* A remainder too small for a large block stays with this one, and so does any once it is not to be
     * split. */
    int64_t max_split_size = heap->rounding->max_split_size;
    uint64_t most_kept = max_split_size > 0 && size >= max_split_size ? LARGEST_UNSPLIT_REMAINDER : STRIDE;
    uint64_t gap_end = next_large_start(heap, end, MINIMUM(segment->end, end + most_kept + 1));
    return gap_end - end <= most_kept ? (int64_t)(gap_end - address) : size;
}

void heap_free(struct heap *heap)
{
    segments_free(&heap->segments);
    free(heap->blocks.items);
    map_free(&heap->places);
    map_free(&heap->large_starts);
}
