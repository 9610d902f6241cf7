#include "memory/layout.h"

#include "base/map.h"
#include "base/order.h"
#include "model/segments.h"
#include "store/cursor.h"

#include <stdlib.h>

struct placed_block {
    uint64_t address;
    struct piece piece;
};

struct arena {
    segment_list segments;
    ARRAY(struct placed_block) blocks;
    struct map places; /* from an address */

    size_t failure_count;
    struct record last_change; /* of any device */
};

/* The sweep */

static void occupy(struct arena *arena, uint64_t address, int64_t size, enum piece_kind kind)
{
    map_put(&arena->places, address, (uint32_t)arena->blocks.count);
    *ARRAY_PUSH(arena->blocks) =
        (struct placed_block){.address = address, .piece = {.size = size, .kind = kind}};
}

static void release(struct arena *arena, uint64_t address)
{
    uint32_t place = map_remove(&arena->places, address);
    if (place == MAP_NONE)
        return;
    arena->blocks.items[place] = ARRAY_LAST(arena->blocks);
    arena->blocks.count--;
    if (place < arena->blocks.count)
        map_put(&arena->places, arena->blocks.items[place].address, place);
}

/* Finds the segments at that position, and what lies in them besides the blocks that a replay knows. */
static void sweep(struct trace *trace, uint32_t device, uint64_t position, struct arena *arena)
{
    struct segments segments = {0};
    ARRAY_EACH (older, trace->older.segments)
        if (older->device == device)
            segments_add(&segments, older->segment);
    ARRAY_EACH (older, trace->older.blocks)
        if (older->device == device && (older->is_pending || older->stack == NAME_NONE))
            occupy(arena, older->address, older->size, older->is_pending ? PIECE_PENDING : PIECE_OLDER);

    /* Such a trace has no cycles, so each of its changes is a record. */
    struct cursor *cursor = trace_open_memory_events(trace);
    const struct record *record;
    for (uint64_t passed = 0; passed < position && (record = cursor_next(cursor)); passed++) {
        arena->last_change = *record;
        if (record->device != device)
            continue;
        uint64_t address = record->memory.address;
        int64_t bytes = record->memory.bytes;
        if (record->kind == RECORD_SEGMENT || record->kind == RECORD_MAPPING) {
            segments_follow(&segments, record, record->pool);
        } else if (record->kind == RECORD_FAILURE) {
            arena->failure_count++;
        } else if (record->kind == RECORD_RELEASE) {
            release(arena, address);
        } else if (record->kind == RECORD_MEMORY && bytes < 0) {
            release(arena, address);
            occupy(arena, address, -bytes, PIECE_PENDING);
        }
    }
    cursor_close(cursor);
    arena->segments = segments_take(&segments);
}

/* The result */

static int compare_addresses(const void *a, const void *b)
{
    const struct placed_block *first = a;
    const struct placed_block *second = b;
    return ORDER(first->address, second->address);
}

static int compare_sizes(const void *a, const void *b)
{
    const struct laid_segment *first = a;
    const struct laid_segment *second = b;
    if (first->size != second->size)
        return ORDER(second->size, first->size);
    return ORDER(first->first_piece, second->first_piece);
}

static void add_gap(struct heap_layout *layout, uint64_t start, uint64_t end)
{
    if (end <= start)
        return;
    int64_t size = (int64_t)(end - start);
    layout->free += size;
    layout->gap_count++;
    layout->largest_free = MAXIMUM(layout->largest_free, size);
    *ARRAY_PUSH(layout->pieces) = (struct piece){.size = size, .kind = PIECE_FREE};
}

/* `next` is the place of the first block that may lie in the segment, and is moved past those that do. In a
 * history that contradicts itself, blocks may overlap or stick out, and are cut. */
static void lay_segment(const struct arena *arena, const struct segment *segment, size_t *next,
                        struct heap_layout *layout)
{
    struct laid_segment laid = {.size = segments_size_of(segment), .first_piece = layout->pieces.count};
    int64_t free_before = layout->free;
    uint64_t reached = segment->start;
    for (; *next < arena->blocks.count && arena->blocks.items[*next].address < segment->end; *next += 1) {
        struct placed_block block = arena->blocks.items[*next];
        if (block.address < reached)
            continue;
        add_gap(layout, reached, block.address);
        block.piece.size = MINIMUM(block.piece.size, (int64_t)(segment->end - block.address));
        *ARRAY_PUSH(layout->pieces) = block.piece;
        if (block.piece.kind == PIECE_PENDING)
            layout->pending += block.piece.size;
        reached = block.address + (uint64_t)block.piece.size;
    }
    add_gap(layout, reached, segment->end);

    if (reached > segment->start && !segment->is_expandable)
        layout->inactive_split += layout->free - free_before;
    layout->reserved += laid.size;
    laid.piece_count = layout->pieces.count - laid.first_piece;
    *ARRAY_PUSH(layout->segments) = laid;
}

/* The layout's segments must still be in the order of the arena's. */
static void list_gaps(const struct allocator_info *allocator, const struct arena *arena,
                      const struct heap_layout *layout, segment_gaps_list *list)
{
    for (size_t i = 0; i < arena->segments.count; i++) {
        const struct segment *segment = &arena->segments.items[i];
        const struct laid_segment *laid = &layout->segments.items[i];
        struct segment_gaps gaps = {.pool = allocator->pools.items[segment->pool],
                                    .is_expandable = segment->is_expandable};
        int64_t page = gaps.pool.is_small ? SMALL_PAGE : LARGE_PAGE;
        for (size_t place = 0; place < laid->piece_count; place++) {
            const struct piece *piece = &layout->pieces.items[laid->first_piece + place];
            if (piece->kind != PIECE_FREE)
                continue;
            gaps.free += piece->size;
            gaps.largest = MAXIMUM(gaps.largest, piece->size);
            gaps.whole_pages += piece->size / page * page;
        }
        gaps.is_empty = gaps.free == laid->size;
        *ARRAY_PUSH(*list) = gaps;
    }
}

static void judge_failure(const struct allocator_info *allocator, uint32_t device, const struct arena *arena,
                          struct heap_layout *layout)
{
    const struct record *failure = &arena->last_change;
    if (failure->kind != RECORD_FAILURE || failure->device != device ||
        failure->memory.device_free == UNKNOWN)
        return;
    const struct failed_request *of_device = allocator->failed_requests.items;
    while (of_device->device != device)
        of_device++;
    segment_gaps_list gaps = {0};
    list_gaps(allocator, arena, layout, &gaps);
    layout->failure = failure_judge(&(struct failure_scene){
        .request = failure->memory.bytes,
        .pool = of_device[arena->failure_count - 1].pool,
        .device_free = failure->memory.device_free,
        .pending = layout->pending,
        .segments = &gaps,
        .settings = &allocator->settings,
    });
    free(gaps.items);
}

static void drop_lists(struct heap_layout *layout)
{
    free(layout->segments.items);
    free(layout->pieces.items);
    memset(&layout->segments, 0, sizeof layout->segments);
    memset(&layout->pieces, 0, sizeof layout->pieces);
}

void layout_measure(struct trace *trace, uint32_t device, uint64_t position, const block_list *live,
                    bool lists_pieces, struct heap_layout *layout)
{
    struct arena arena = {0};
    sweep(trace, device, position, &arena);
    ARRAY_EACH (block, *live) {
        struct piece piece = {.size = block->size, .kind = PIECE_OF_ROLE, .role = block->role};
        if (block->size > 0)
            *ARRAY_PUSH(arena.blocks) = (struct placed_block){.address = block->address, .piece = piece};
    }
    ARRAY_SORT(arena.blocks, compare_addresses);

    *layout = (struct heap_layout){.is_known = true};
    size_t next = 0;
    ARRAY_EACH (segment, arena.segments)
        lay_segment(&arena, segment, &next, layout);
    judge_failure(&trace->allocator, device, &arena, layout);
    ARRAY_SORT(layout->segments, compare_sizes);
    if (!lists_pieces)
        drop_lists(layout);
    free(arena.segments.items);
    free(arena.blocks.items);
    map_free(&arena.places);
}

void layout_free(struct heap_layout *layout)
{
    drop_lists(layout);
    *layout = (struct heap_layout){0};
}
