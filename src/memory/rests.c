#include "memory/rests.h"

#include "base/order.h"
#include "model/allocator.h"

#include <stdlib.h>

#define LARGEST_REST LARGEST_SMALL_BLOCK

static void add_block(struct large_blocks *blocks, struct large_block block)
{
    map_put(&blocks->places, block.address, (uint32_t)blocks->list.count);
    *ARRAY_PUSH(blocks->list) = block;
}

/* Returns whether there was a block at that address. */
static bool take_block(struct large_blocks *blocks, uint64_t address, struct large_block *taken)
{
    uint32_t place = map_remove(&blocks->places, address);
    if (place == MAP_NONE)
        return false;
    *taken = blocks->list.items[place];
    blocks->list.items[place] = ARRAY_LAST(blocks->list);
    blocks->list.count--;
    if (place < blocks->list.count)
        map_put(&blocks->places, blocks->list.items[place].address, place);
    return true;
}

/* A gap ends at another block, or with its segment, which the device aligns. */
static bool ends_gap(const struct rests *rests, uint64_t address)
{
    return address % SMALL_PAGE == 0 || map_get(&rests->fresh.places, address) != MAP_NONE ||
           map_get(&rests->older.places, address) != MAP_NONE;
}

void rests_apply(struct rests *rests, uint64_t address, int64_t bytes)
{
    if (address == 0 || llabs(bytes) <= LARGEST_SMALL_BLOCK)
        return;
    /* An allocation too ends the block at its address, whose free the trace has then missed. */
    struct large_block block;
    if (!take_block(&rests->fresh, address, &block) && take_block(&rests->older, address, &block)) {
        rests->slack -= block.slack;
        *ARRAY_PUSH(rests->gone) = block;
    }
    if (bytes > 0)
        add_block(&rests->fresh,
                  (struct large_block){.address = address,
                                       .size = bytes,
                                       .fills_gap = ends_gap(rests, address + (uint64_t)bytes)});
}

/* Blocks that wait for a partner, the smallest first. */
struct queue {
    struct large_block *next;
    struct large_block *end;
};

enum { GONE_EXACT, GONE_FILLING, FRESH_EXACT, FRESH_FILLING, QUEUE_COUNT };

static int compare_blocks(const void *a, const void *b)
{
    const struct large_block *first = a;
    const struct large_block *second = b;
    if (first->fills_gap != second->fills_gap)
        return ORDER(first->fills_gap, second->fills_gap);
    return first->size != second->size ? ORDER(first->size, second->size)
                                       : ORDER(first->address, second->address);
}

/* Sorts the blocks, of which there must be some, into those that have no rest and those that may. */
static void line_up(large_block_list *blocks, struct queue *exact, struct queue *filling)
{
    ARRAY_SORT(*blocks, compare_blocks);
    *filling = (struct queue){.next = blocks->items, .end = blocks->items + blocks->count};
    while (filling->next < filling->end && !filling->next->fills_gap)
        filling->next++;
    *exact = (struct queue){.next = blocks->items, .end = filling->next};
}

/* Returns NULL unless the next block may have been asked for with that size or less. */
static struct large_block *take_partner(struct queue *queue, int64_t size)
{
    if (queue->next == queue->end || queue->next->size - (queue->next->fills_gap ? LARGEST_REST : 0) > size)
        return NULL;
    return queue->next++;
}

/* Returns QUEUE_COUNT if all are empty. */
static size_t find_smallest(const struct queue *queues)
{
    size_t smallest = QUEUE_COUNT;
    for (size_t i = 0; i < QUEUE_COUNT; i++)
        if (queues[i].next < queues[i].end &&
            (smallest == QUEUE_COUNT || queues[i].next->size < queues[smallest].next->size))
            smallest = i;
    return smallest;
}

/* The smallest block has the fewest possible partners, so it chooses first. */
static void pair_blocks(struct rests *rests)
{
    struct queue queues[QUEUE_COUNT];
    line_up(&rests->gone, &queues[GONE_EXACT], &queues[GONE_FILLING]);
    line_up(&rests->fresh.list, &queues[FRESH_EXACT], &queues[FRESH_FILLING]);
    for (size_t smallest; (smallest = find_smallest(queues)) != QUEUE_COUNT;) {
        struct large_block *block = queues[smallest].next++;
        bool is_fresh = smallest >= FRESH_EXACT;
        struct large_block *partner = take_partner(&queues[is_fresh ? GONE_EXACT : FRESH_EXACT], block->size);
        if (!partner)
            partner = take_partner(&queues[is_fresh ? GONE_FILLING : FRESH_FILLING], block->size);
        if (!partner)
            continue;
        struct large_block *fresh = is_fresh ? block : partner;
        struct large_block *gone = is_fresh ? partner : block;
        /* A tensor that grows a little in each step soon has more than any rest explains. */
        int64_t slack = fresh->size - gone->size + gone->slack;
        fresh->slack = llabs(slack) <= LARGEST_REST ? (int32_t)slack : 0;
        gone->is_replaced = true;
    }
    size_t waiting = 0;
    ARRAY_EACH (block, rests->gone)
        if (!block->is_replaced)
            rests->gone.items[waiting++] = *block;
    rests->gone.count = waiting;
}

void rests_start_step(struct rests *rests)
{
    if (rests->gone.count > 0 && rests->fresh.list.count > 0)
        pair_blocks(rests);
    ARRAY_EACH (block, rests->fresh.list) {
        rests->slack += block->slack;
        map_remove(&rests->fresh.places, block->address);
        add_block(&rests->older, *block);
    }
    rests->fresh.list.count = 0;
}

void rests_end_step(struct rests *rests)
{
    rests_start_step(rests);
    rests->gone.count = 0;
}

void rests_free(struct rests *rests)
{
    free(rests->fresh.list.items);
    map_free(&rests->fresh.places);
    free(rests->older.list.items);
    map_free(&rests->older.places);
    free(rests->gone.items);
}
