#include "formats/snapshot/rewind.h"

#include "base/units.h"
#include "base/unknown.h"

#include <stdlib.h>

/* Fewer blocks with one stack for both allocation and free may be temporaries that one line makes and
 * frees. */
enum { FEWEST_REPEATED_STACKS = 16 };

static void add_to_survey(struct history_survey *survey, const struct entry *entry, bool is_last)
{
    survey->counts[entry->action]++;
    if (entry->stack != NO_STACK)
        survey->counts_with_stack[entry->action]++;
    /* Entries come last first, and one without a time leaves the whole history without one. */
    if (is_last || survey->first_time != UNKNOWN)
        survey->first_time = entry->time;
}

static void expect(struct device_start *start, bool fits)
{
    if (!fits)
        start->contradictions++;
}

static void load_segment(const struct snapshot_contents *contents, const struct dumped_segment *dumped,
                         struct device_start *start)
{
    if (!segments_add(&start->heap.segments, dumped->segment)) {
        start->contradictions++;
        return;
    }
    /* Mapped pages merge, so no entry need start where an expandable segment does. */
    if (dumped->has_frames && !dumped->segment.is_expandable)
        map_put(&start->recorded_segments, dumped->segment.start, 0);
    uint64_t address = dumped->segment.start;
    for (uint32_t i = 0; i < dumped->blocks.count; i++) {
        if (address >= dumped->segment.end) {
            start->contradictions++;
            return;
        }
        const struct dumped_block *block = &contents->blocks.items[dumped->blocks.first + i];
        if (block->state != BLOCK_FREE) {
            struct heap_block *used = heap_put(&start->heap, address, block->requested, block->size);
            used->stack = block->stack;
            used->has_frames = block->has_frames;
            used->is_pending = block->state == BLOCK_PENDING;
        }
        if (block->state == BLOCK_ALLOCATED)
            start->dumped_level += block->size;
        address += (uint64_t)block->size;
    }
    expect(start, address == dumped->segment.end);
}

struct segment rewind_segment_of(const struct entry *entry)
{
    return (struct segment){
        .start = entry->address,
        .end = entry->address + (uint64_t)entry->size,
        .pool = entry->pool,
        .is_pool_guessed = true,
        .is_expandable = entry->action == ACTION_SEGMENT_MAP || entry->action == ACTION_SEGMENT_UNMAP,
    };
}

static void undo_allocation(struct device_start *start, const struct entry *entry, uint64_t place)
{
    struct heap_block *block = heap_find(&start->heap, entry->address);
    expect(start, block && (block->requested == entry->size || block->requested == UNKNOWN));
    if (!block)
        return;
    if (block->is_pending)
        start->missing_requests++;
    if (block->size == 0 && block->freeing_stack == entry->stack)
        start->freed_alike++;
    else if (block->size == 0)
        start->freed_elsewhere++;
    if (block->size > 0)
        *ARRAY_PUSH(start->survivors) =
            (struct survivor){.entry = place, .size = block->size, .stack = block->stack};
    heap_remove(&start->heap, block);
}

static void restore_block(struct device_start *start, const struct entry *entry, bool is_pending)
{
    struct heap_block *block = heap_put(&start->heap, entry->address, entry->size, 0);
    block->freeing_stack = entry->stack;
    block->is_pending = is_pending;
}

static void undo_request(struct device_start *start, const struct entry *entry)
{
    struct heap_block *block = heap_find(&start->heap, entry->address);
    if (block) {
        expect(start, block->is_pending);
        block->is_pending = false;
        /* A free that waited for a stream is completed by some later allocation, and has that one's stack. */
        block->freeing_stack = entry->stack;
        return;
    }
    start->missing_completions++;
    restore_block(start, entry, false);
}

static void undo_completion(struct device_start *start, const struct entry *entry)
{
    struct heap_block *block = heap_find(&start->heap, entry->address);
    expect(start, !block);
    if (block)
        heap_remove(&start->heap, block);
    restore_block(start, entry, true);
}

static void undo_new_segment(struct device_start *start, const struct entry *entry)
{
    const struct segment *segment = segments_find(&start->heap.segments, entry->address);
    *ARRAY_PUSH(start->segment_pools) = segment ? segment->pool : entry->pool;
    map_remove(&start->recorded_segments, entry->address);
    expect(start, entry->size == 0 || segments_remove(&start->heap.segments, rewind_segment_of(entry)));
}

static void undo(struct device_start *start, const struct entry *entry, uint64_t place)
{
    switch (entry->action) {
    case ACTION_ALLOC:
        undo_allocation(start, entry, place);
        break;
    case ACTION_FREE_REQUESTED:
        undo_request(start, entry);
        break;
    case ACTION_FREE_COMPLETED:
        undo_completion(start, entry);
        break;
    case ACTION_SEGMENT_ALLOC:
    case ACTION_SEGMENT_MAP:
        undo_new_segment(start, entry);
        break;
    case ACTION_SEGMENT_FREE:
    case ACTION_SEGMENT_UNMAP:
        expect(start, entry->size == 0 || segments_add(&start->heap.segments, rewind_segment_of(entry)));
        break;
    default:
        break;
    }
}

static bool check_segment_count(const struct device_start *start, struct error *error)
{
    if (start->heap.segments.count <= MOST_SEGMENTS)
        return true;
    error_set(error, "a device has more than %s segments, which is the limit",
              units_count(MOST_SEGMENTS).text);
    error_advise(error, "check that PyTorch wrote it");
    return false;
}

bool rewind_history(struct snapshot_contents *contents, struct device_start *start, struct error *error)
{
    start->heap.rounding = &contents->settings.rounding;
    start->heap.never_splits = start->is_pinned;
    start->survey.first_time = UNKNOWN;
    struct item_range segments = start->is_pinned ? contents->host_segments : contents->segments;
    for (uint32_t i = 0; i < segments.count; i++) {
        const struct dumped_segment *segment = &contents->all_segments.items[segments.first + i];
        if (start->is_pinned || segment->device == start->device)
            load_segment(contents, segment, start);
        if (!check_segment_count(start, error))
            return false;
    }
    for (uint32_t left = start->history.count; left > 0; left--) {
        uint64_t place = (uint64_t)start->history.first + left - 1;
        const struct entry *entry = entry_list_get(&contents->entries, place);
        add_to_survey(&start->survey, entry, left == start->history.count);
        undo(start, entry, place);
        if (!check_segment_count(start, error))
            return false;
    }
    const int64_t *counts = start->survey.counts;
    bool lacks_requests = start->missing_requests > 0 && counts[ACTION_FREE_REQUESTED] == 0;
    start->lacks_completions = start->missing_completions > 0 && counts[ACTION_FREE_COMPLETED] == 0;
    if (!start->lacks_completions)
        start->contradictions += start->missing_completions;
    /* A segment or block with frames was made while recording was on, so its entry must have been there
     * once. */
    start->has_lost_start = start->recorded_segments.count > 0;
    ARRAY_EACH (block, start->heap.blocks)
        if (block->has_frames)
            start->has_lost_start = true;
    /* If the history frees a block that it did not allocate, it gives only the size that was asked for. */
    ARRAY_EACH (block, start->heap.blocks) {
        if (block->size > 0)
            continue;
        bool unused;
        block->size = heap_size_for(&start->heap, block->address, block->requested, &unused);
        if (lacks_requests)
            block->is_pending = false;
    }
    /* With context="alloc", a free repeats the stack of the allocation, and so has none of its own. */
    if (start->freed_alike >= FEWEST_REPEATED_STACKS && start->freed_elsewhere == 0) {
        start->survey.counts_with_stack[ACTION_FREE_REQUESTED] = 0;
        start->survey.counts_with_stack[ACTION_FREE_COMPLETED] = 0;
    }
    return true;
}

void rewind_free(struct device_start *start)
{
    heap_free(&start->heap);
    free(start->survivors.items);
    free(start->segment_pools.items);
    map_free(&start->recorded_segments);
}
