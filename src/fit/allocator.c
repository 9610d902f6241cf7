#include "fit/allocator.h"

#include <glib.h>
#include <stdlib.h>

/* No history exhausts this many addresses. */
#define LARGEST_RANGE (INT64_C(1) << 62)

enum part_state { PART_USED, PART_FREE, PART_UNMAPPED };

/* A block, a gap or a run of unmapped pages. Those of one segment form a list, in which no two gaps and no
 * two such runs are neighbours. */
struct part {
    int64_t offset; /* in its segment */
    int64_t size;
    uint64_t segment_address; /* of equal gaps, the lowest is taken */
    struct part *previous;
    struct part *next;
    struct free_space *space;
    GSequenceIter *entry; /* in its space's gaps or holes, unless it is used */
    GList *release;       /* in its space's `releasable`, or NULL */
    enum part_state state;
    bool is_expandable;
};

/* What the small or the large blocks of one pool can use. Empty when zeroed. */
struct free_space {
    GSequence *gaps;   /* by size, and then by address */
    GSequence *holes;  /* the unmapped parts of its expandable segment, by address */
    GQueue releasable; /* the gaps that are a whole segment, or hold a whole page of an expandable one */
    bool is_small;
    bool is_private;
};

struct allocator {
    const struct allocator_start *start;
    struct allocator_options options;
    struct free_space *spaces; /* two for each pool */
    struct part **parts;       /* by block; NULL unless it is live */
    int64_t reserved;
    uint64_t range_count; /* of expandable segments, whose addresses only give their order */
};

/* Parts */

static gint compare_addresses(gconstpointer a, gconstpointer b, gpointer unused)
{
    (void)unused;
    const struct part *first = a;
    const struct part *second = b;
    if (first->segment_address != second->segment_address)
        return ORDER(first->segment_address, second->segment_address);
    return ORDER(first->offset, second->offset);
}

static gint compare_sizes(gconstpointer a, gconstpointer b, gpointer unused)
{
    const struct part *first = a;
    const struct part *second = b;
    return first->size != second->size ? ORDER(first->size, second->size) : compare_addresses(a, b, unused);
}

static struct free_space *space_of(struct allocator *allocator, size_t pool, bool is_small)
{
    struct free_space *space = &allocator->spaces[is_small ? 2 * pool : 2 * pool + 1];
    if (!space->gaps)
        *space = (struct free_space){.gaps = g_sequence_new(NULL),
                                     .holes = g_sequence_new(NULL),
                                     .is_small = is_small,
                                     .is_private = allocator->start->pools.items[pool].is_private};
    return space;
}

/* The part counts as used from then on. */
static struct part *take(struct part *part)
{
    if (part->entry)
        g_sequence_remove(part->entry);
    if (part->release)
        g_queue_delete_link(&part->space->releasable, part->release);
    part->entry = NULL;
    part->release = NULL;
    part->state = PART_USED;
    return part;
}

/* Cuts a used part in two, and returns the second, which starts that far into it. */
static struct part *split(struct part *part, int64_t size)
{
    struct part *rest = alloc_zeroed(1, sizeof *rest);
    *rest = *part;
    rest->offset += size;
    rest->size -= size;
    rest->previous = part;
    if (rest->next)
        rest->next->previous = rest;
    part->size = size;
    part->next = rest;
    return rest;
}

static void join_next(struct part *part)
{
    struct part *next = take(part->next);
    part->size += next->size;
    part->next = next->next;
    if (part->next)
        part->next->previous = part;
    free(next);
}

static int64_t page_of(const struct free_space *space)
{
    return space->is_small ? SMALL_PAGE : LARGE_PAGE;
}

/* Returns how much of a gap the device could get back, and sets where that starts. */
static int64_t find_releasable(const struct part *gap, int64_t *offset)
{
    *offset = gap->offset;
    if (!gap->is_expandable)
        return gap->previous || gap->next ? 0 : gap->size;
    int64_t page = page_of(gap->space);
    *offset = (gap->offset + page - 1) / page * page;
    return MAXIMUM((gap->offset + gap->size) / page * page - *offset, 0);
}

/* Makes a used part free or unmapped, and returns it, joined with such neighbours. */
static struct part *give_up(struct part *part, enum part_state state)
{
    if (part->next && part->next->state == state)
        join_next(part);
    if (part->previous && part->previous->state == state) {
        part = take(part->previous);
        join_next(part);
    }
    part->state = state;
    if (state == PART_UNMAPPED) {
        part->entry = g_sequence_insert_sorted(part->space->holes, part, compare_addresses, NULL);
        return part;
    }
    part->entry = g_sequence_insert_sorted(part->space->gaps, part, compare_sizes, NULL);
    int64_t unused;
    if (find_releasable(part, &unused) > 0) {
        g_queue_push_tail(&part->space->releasable, part);
        part->release = g_queue_peek_tail_link(&part->space->releasable);
    }
    return part;
}

/* Takes that range out of a gap or a hole, whose two ends stay what they were. */
static struct part *take_range(struct part *part, int64_t offset, int64_t size)
{
    enum part_state state = part->state;
    take(part);
    if (offset > part->offset) {
        part = split(part, offset - part->offset);
        give_up(part->previous, state);
    }
    if (size < part->size)
        give_up(split(part, size), state);
    return part;
}

/* Segments */

static struct part *add_segment(struct free_space *space, uint64_t address, int64_t size, bool is_expandable)
{
    struct part *part = alloc_zeroed(1, sizeof *part);
    *part = (struct part){
        .size = size, .segment_address = address, .space = space, .is_expandable = is_expandable};
    return give_up(part, is_expandable ? PART_UNMAPPED : PART_FREE);
}

static void empty_cache(struct allocator *allocator)
{
    for (size_t i = 0; i < 2 * allocator->start->pools.count; i++) {
        struct free_space *space = &allocator->spaces[i];
        while (!space->is_private && !g_queue_is_empty(&space->releasable)) {
            struct part *gap = g_queue_peek_head(&space->releasable);
            int64_t offset;
            int64_t size = find_releasable(gap, &offset);
            allocator->reserved -= size;
            if (gap->is_expandable)
                give_up(take_range(gap, offset, size), PART_UNMAPPED);
            else
                free(take(gap));
        }
    }
}

static bool reserve(struct allocator *allocator, int64_t bytes)
{
    if (bytes > allocator->options.limit - allocator->reserved)
        return false;
    allocator->reserved += bytes;
    return true;
}

/* The lowest gap or hole from which unused addresses run on for that size, or NULL. */
static struct part *find_room(const struct free_space *space, int64_t size)
{
    GSequenceIter *entry = g_sequence_get_begin_iter(space->holes);
    for (; !g_sequence_iter_is_end(entry); entry = g_sequence_iter_next(entry)) {
        struct part *first = g_sequence_get(entry);
        if (first->previous && first->previous->state == PART_FREE)
            first = first->previous;
        int64_t room = 0;
        for (const struct part *part = first; part && part->state != PART_USED && room < size;
             part = part->next)
            room += part->size;
        if (room >= size)
            return first;
    }
    return NULL;
}

/* Returns a gap of at least that size, or NULL if the device has no room for it. */
static struct part *map_pages(struct allocator *allocator, struct free_space *space, int64_t size)
{
    int64_t page = page_of(space);
    struct part *gap = find_room(space, size);
    if (!gap) {
        /* A segment has an eighth more addresses than the device has memory. */
        int64_t range = MAXIMUM(MINIMUM(allocator->options.limit, LARGEST_RANGE) / 8 * 9, size);
        gap = add_segment(space, allocator->range_count, (range + page - 1) / page * page, true);
        allocator->range_count++;
    }
    while (gap->state == PART_UNMAPPED || gap->size < size) {
        struct part *hole = gap->state == PART_UNMAPPED ? gap : gap->next;
        int64_t missing = hole == gap ? size : size - gap->size;
        int64_t mapped = MINIMUM((missing + page - 1) / page * page, hole->size);
        if (!reserve(allocator, mapped))
            return NULL;
        gap = give_up(take_range(hole, hole->offset, mapped), PART_FREE);
    }
    return gap;
}

/* A new segment gets the address that the block had, so that a recorded run meets its gaps in the same order.
 */
static struct part *grow(struct allocator *allocator, struct free_space *space, int64_t size,
                         uint64_t address)
{
    if (allocator->options.is_expandable)
        return map_pages(allocator, space, size);
    int64_t segment_size = rounding_segment_size(size, false);
    return reserve(allocator, segment_size) ? add_segment(space, address, segment_size, false) : NULL;
}

/* Requests */

static int64_t size_with_hole(const struct part *gap)
{
    return gap->next && gap->next->state == PART_UNMAPPED ? gap->size + gap->next->size : gap->size;
}

static struct part *find_gap(const struct allocator *allocator, const struct free_space *space, int64_t size)
{
    struct part too_small = {.size = size - 1, .segment_address = UINT64_MAX, .offset = INT64_MAX};
    GSequenceIter *entry = g_sequence_search(space->gaps, &too_small, compare_sizes, NULL);
    if (g_sequence_iter_is_end(entry))
        return NULL;
    /* A gap that could grow counts as that much larger, so inner gaps are used up first. */
    struct part *gap = g_sequence_get(entry);
    while (gap->is_expandable) {
        entry = g_sequence_iter_next(entry);
        if (g_sequence_iter_is_end(entry) || size_with_hole(g_sequence_get(entry)) >= size_with_hole(gap))
            break;
        gap = g_sequence_get(entry);
    }
    return rounding_forbids_gap(&allocator->start->rounding, gap->size, size) ? NULL : gap;
}

static bool keeps_rest(const struct allocator *allocator, const struct part *gap, int64_t size)
{
    int64_t max_split_size = allocator->start->rounding.max_split_size;
    if (gap->space->is_small || gap->is_expandable)
        return gap->size - size < SMALLEST_BLOCK;
    return gap->size - size <= LARGEST_SMALL_BLOCK || (max_split_size > 0 && size >= max_split_size);
}

/* Returns NULL if the device is full. */
static struct part *allocate(struct allocator *allocator, const struct history_block *block, int64_t request)
{
    int64_t size = rounding_apply(&allocator->start->rounding, request);
    struct free_space *space = space_of(allocator, block->pool, size <= LARGEST_SMALL_BLOCK);
    struct part *gap = find_gap(allocator, space, size);
    if (!gap)
        gap = grow(allocator, space, size, block->address);
    if (!gap) {
        empty_cache(allocator);
        gap = grow(allocator, space, size, block->address);
    }
    if (!gap)
        return NULL;
    return take_range(gap, gap->offset, keeps_rest(allocator, gap, size) ? gap->size : size);
}

/* The start */

static struct part *lay_segment(struct allocator *allocator, const struct start_segment *older)
{
    const struct segment *segment = &older->segment;
    int64_t size = segments_size_of(segment);
    allocator->reserved += size;
    struct free_space *space = space_of(allocator, segment->pool, older->is_small);
    if (!segment->is_expandable)
        return add_segment(space, segment->start, size, false);
    const struct start_pool *pool = &allocator->start->pools.items[segment->pool];
    if (g_sequence_is_empty(space->holes))
        add_segment(space, older->is_small ? pool->first_small_page : pool->first_large_page, LARGEST_RANGE,
                    true);
    struct part *hole = g_sequence_get(g_sequence_iter_prev(g_sequence_get_end_iter(space->holes)));
    int64_t offset = (int64_t)MINIMUM(segment->start - hole->segment_address, (uint64_t)LARGEST_RANGE / 2);
    return give_up(take_range(hole, MAXIMUM(offset, hole->offset), size), PART_FREE);
}

struct older_place {
    uint64_t address;
    uint32_t block;
};

static int compare_places(const void *a, const void *b)
{
    const struct older_place *first = a;
    const struct older_place *second = b;
    return ORDER(first->address, second->address);
}

/* A block that lies in no gap, as in a history that contradicts itself, is allocated anew. */
static void lay_out_start(struct allocator *allocator, const struct history *history)
{
    ARRAY(struct older_place) places = {0};
    for (uint32_t i = 0; i < history->blocks.count; i++)
        if (history->blocks.items[i].origin == ORIGIN_OLDER)
            *ARRAY_PUSH(places) =
                (struct older_place){.address = history->blocks.items[i].address, .block = i};
    ARRAY_SORT(places, compare_places);

    size_t next = 0;
    ARRAY_EACH (older, allocator->start->segments) {
        struct part *gap = lay_segment(allocator, older);
        for (; next < places.count && places.items[next].address < older->segment.end; next++) {
            uint32_t block = places.items[next].block;
            if (!gap || gap->state != PART_FREE)
                continue;
            int64_t size = history->blocks.items[block].size;
            int64_t offset = (int64_t)(places.items[next].address - gap->segment_address);
            if (size == 0 || offset < gap->offset || offset > gap->offset + gap->size - size)
                continue;
            allocator->parts[block] = take_range(gap, offset, size);
            gap = allocator->parts[block]->next;
        }
    }
    free(places.items);
}

/* The play */

static void free_listed_part(gpointer part, gpointer unused)
{
    (void)unused;
    free(part);
}

static void close_allocator(struct allocator *allocator, size_t block_count)
{
    for (size_t i = 0; i < block_count; i++)
        free(allocator->parts[i]);
    for (size_t i = 0; i < 2 * allocator->start->pools.count; i++) {
        struct free_space *space = &allocator->spaces[i];
        if (!space->gaps)
            continue;
        g_queue_clear(&space->releasable);
        g_sequence_foreach(space->gaps, free_listed_part, NULL);
        g_sequence_foreach(space->holes, free_listed_part, NULL);
        g_sequence_free(space->gaps);
        g_sequence_free(space->holes);
    }
    free(allocator->spaces);
    free(allocator->parts);
}

/* Returns false if the event is a request that fails. */
static bool play_event(struct allocator *allocator, const struct history *history,
                       const struct history_event *event, int64_t *sizes)
{
    if (event->kind == EVENT_EMPTY_CACHE) {
        empty_cache(allocator);
        return true;
    }
    struct part **part = &allocator->parts[event->block];
    if (event->kind == EVENT_ALLOCATE && sizes[event->block] > 0) {
        if (!*part)
            *part = allocate(allocator, &history->blocks.items[event->block], sizes[event->block]);
        if (!*part)
            return false;
        sizes[event->block] = (*part)->size;
    } else if (*part && (event->kind == EVENT_FREE || event->kind == EVENT_FREE_COMPLETED)) {
        give_up(*part, PART_FREE);
        *part = NULL;
    }
    return true;
}

struct allocator_outcome allocator_play(const struct history *history, const struct allocator_start *start,
                                        struct allocator_options options, int64_t *sizes)
{
    struct allocator allocator = {
        .start = start,
        .options = options,
        .spaces = alloc_zeroed(2 * start->pools.count, sizeof *allocator.spaces),
        .parts = alloc_zeroed(history->blocks.count, sizeof(struct part *)),
    };
    if (options.starts_as_recorded)
        lay_out_start(&allocator, history);
    if (allocator.reserved > options.limit)
        empty_cache(&allocator);

    struct allocator_outcome outcome = {.fits = allocator.reserved <= options.limit,
                                        .peak_reserved = allocator.reserved};
    for (size_t i = 0; i < history->events.count && outcome.fits; i++) {
        outcome.fits = play_event(&allocator, history, &history->events.items[i], sizes);
        outcome.peak_reserved = MAXIMUM(outcome.peak_reserved, allocator.reserved);
    }
    close_allocator(&allocator, history->blocks.count);
    return outcome;
}
