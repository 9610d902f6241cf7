#include "formats/snapshot/playback.h"

#include "base/order.h"
#include "base/unknown.h"

/* Without a clock, entries stand this far apart, so that a viewer of an export shows one a microsecond. */
enum { NANOSECONDS_AN_ENTRY = 1000 };

/* Far below where a sum could leave 64 bits, and far above any device. */
#define LARGEST_TOTAL (INT64_C(1) << 56)

struct playback {
    const struct playback_stage *stage;
    struct device_start *start;
    struct heap *heap;
    uint16_t device;
    int64_t time;
    int64_t time_of_last_event;
    int64_t level;
    int64_t reserved;
    int64_t misjudged;
    struct map latest_pools; /* from a stream to the pool of its latest allocation, if any request fails */
    struct loaded_stack latest_allocator;
    bool awaits_backward; /* the last event was in a backward pass, or in the call that starts one */
    uint64_t main_root;   /* of the last event outside backward; 0 before any */
    record_list batch;    /* what the builder has yet to get */
};

/* Returns the record for the caller to complete. It is made in its place, since a copy would take as long
 * again. */
static struct record *add_record(struct playback *playback, enum record_kind kind, uint64_t address,
                                 int64_t bytes)
{
    if (playback->batch.count == BUILDER_BATCH_RECORDS) {
        builder_add_batch(playback->stage->builder, &playback->batch);
        playback->batch.count = 0;
    }
    struct record *record = ARRAY_PUSH(playback->batch);
    *record = (struct record){
        .kind = (uint8_t)kind,
        .time = playback->time,
        .device = playback->device,
        .memory = {.bytes = bytes,
                   .total = playback->level,
                   .reserved = playback->reserved,
                   .address = address},
    };
    return record;
}

/* The same for an allocation, a free or a failed request. */
static struct record *add_event(struct playback *playback, enum record_kind kind, uint64_t address,
                                int64_t bytes, struct loaded_stack stack)
{
    /* Entries share microseconds, and a span cannot start or end between two of one time. */
    if (playback->time == playback->time_of_last_event &&
        loop_spans_would_turn(playback->stage->spans, stack))
        playback->time++;
    playback->time_of_last_event = playback->time;
    playback->awaits_backward = stack.in_backward || stack.calls_backward;
    if (!stack.in_backward)
        playback->main_root = stack.root;
    if (playback->start->shows_loop)
        loop_spans_add_event(playback->stage->spans, stack, playback->time);
    struct record *event = add_record(playback, kind, address, bytes);
    event->stack = stack.number;
    if (kind == RECORD_MEMORY)
        event->flags = RECORD_HAS_ADDRESS;
    return event;
}

/* The engine calls a hook on the backward thread, so its Python frames start with the hook itself. */
static bool seems_a_hook(const struct playback *playback, struct loaded_stack stack)
{
    if (!playback->awaits_backward || stack.in_backward)
        return false;
    return playback->main_root != 0 && stack.root != playback->main_root;
}

static struct loaded_stack find_stack(const struct playback *playback, const struct entry *entry)
{
    struct stack_loader *stacks = playback->stage->stacks;
    enum action kind = entry->action == ACTION_OOM ? ACTION_ALLOC : entry->action;
    const int64_t *with_stack = playback->start->survey.counts_with_stack;
    bool is_recorded = with_stack[kind] > 0 || with_stack[entry->action] > 0;
    if (!is_recorded && kind != ACTION_ALLOC)
        return playback->latest_allocator;
    struct loaded_stack stack = stack_loader_load(stacks, entry->stack);
    if (!is_recorded || stack_loader_has_native_frames(stacks))
        return stack;
    /* Only Python frames are recorded, and the backward thread has none of its own. */
    if (entry->stack == NO_STACK || seems_a_hook(playback, stack))
        return stack_loader_load_in_backward(stacks, entry->stack);
    return stack;
}

static struct loaded_stack with_label(const struct playback *playback, struct loaded_stack stack,
                                      const struct entry *entry)
{
    stack.number = user_labels_apply(playback->stage->labels, stack.number, entry->label);
    return stack;
}

static void request_free(struct playback *playback, struct heap_block *block, const struct entry *entry)
{
    if (block->is_pending)
        return;
    block->is_pending = true;
    playback->level -= block->size;
    add_event(playback, RECORD_MEMORY, block->address, -block->size, find_stack(playback, entry));
}

static void complete_free(struct playback *playback, struct heap_block *block, const struct entry *entry)
{
    request_free(playback, block, entry);
    if (playback->stage->allocator)
        add_record(playback, RECORD_RELEASE, block->address, 0);
    heap_remove(playback->heap, block);
}

static void play_free(struct playback *playback, const struct entry *entry)
{
    struct heap_block *block = heap_find(playback->heap, entry->address);
    if (!block)
        return;
    if (entry->action == ACTION_FREE_COMPLETED || playback->start->lacks_completions)
        complete_free(playback, block, entry);
    else
        request_free(playback, block, entry);
}

static void note_pool_of_stream(struct playback *playback, const struct entry *allocation)
{
    const struct allocator_info *allocator = playback->stage->allocator;
    if (!allocator || playback->start->survey.counts[ACTION_OOM] == 0)
        return;
    const struct segment *segment = segments_find(&playback->heap->segments, allocation->address);
    if (segment)
        map_put(&playback->latest_pools, allocator->pools.items[allocation->pool].stream, segment->pool);
}

/* Before PyTorch 2.13 an entry names no private pool. A graph is captured on a stream of its own, never the
 * default one, so a request there goes where the one before it went. */
static void note_failed_request(struct playback *playback, const struct entry *failure)
{
    struct allocator_info *allocator = playback->stage->allocator;
    if (!allocator)
        return;
    struct pool pool = allocator->pools.items[failure->pool];
    uint32_t latest = map_get(&playback->latest_pools, pool.stream);
    if (!pool_id_is_known(pool.id) && pool.stream != 0 && latest != MAP_NONE)
        pool.id = allocator->pools.items[latest].id;
    if (!pool_id_is_known(pool.id))
        pool.id = (struct pool_id){0};
    *ARRAY_PUSH(allocator->failed_requests) =
        (struct failed_request){.pool = pool, .device = playback->device};
}

static void play_allocation(struct playback *playback, struct entry entry, uint64_t place)
{
    /* Only in a history that contradicts itself. */
    struct heap_block *earlier = heap_find(playback->heap, entry.address);
    if (earlier)
        complete_free(playback, earlier, &entry);

    bool lacks_segment;
    int64_t size = heap_size_for(playback->heap, entry.address, entry.size, &lacks_segment);
    if (lacks_segment)
        playback->misjudged++;
    struct device_start *start = playback->start;
    if (start->survivors.count > 0 && ARRAY_LAST(start->survivors).entry == place) {
        struct survivor survivor = ARRAY_LAST(start->survivors);
        start->survivors.count--;
        if (survivor.size != size)
            playback->misjudged++;
        size = survivor.size;
        /* With context="state", only blocks have stacks. */
        if (entry.stack == NO_STACK)
            entry.stack = survivor.stack;
    }

    heap_put(playback->heap, entry.address, entry.size, size);
    playback->level += size;
    playback->latest_allocator = find_stack(playback, &entry);
    struct record *allocation = add_event(playback, RECORD_MEMORY, entry.address, size,
                                          with_label(playback, playback->latest_allocator, &entry));
    allocation->flags |= RECORD_HAS_REQUEST;
    allocation->memory.requested = entry.size;
}

static void play_segment(struct playback *playback, const struct entry *entry, bool is_added)
{
    struct segment segment = rewind_segment_of(entry);
    struct device_start *start = playback->start;
    if (is_added && start->segment_pools.count > 0) {
        segment.pool = ARRAY_LAST(start->segment_pools);
        start->segment_pools.count--;
    }
    struct segments *segments = &playback->heap->segments;
    if (entry->size == 0 || segments->count > MOST_SEGMENTS)
        return;
    bool fits = is_added ? segments_add(segments, segment) : segments_remove(segments, segment);
    if (!fits)
        return;
    int64_t bytes = is_added ? entry->size : -entry->size;
    playback->reserved += bytes;
    enum record_kind kind = segment.is_expandable ? RECORD_MAPPING : RECORD_SEGMENT;
    add_record(playback, kind, segment.start, bytes)->pool = segment.pool;
}

static void play_entry(struct playback *playback, const struct entry *entry, uint64_t place)
{
    switch (entry->action) {
    case ACTION_ALLOC:
        note_pool_of_stream(playback, entry);
        play_allocation(playback, *entry, place);
        break;
    case ACTION_FREE_REQUESTED:
    case ACTION_FREE_COMPLETED:
        play_free(playback, entry);
        break;
    case ACTION_SEGMENT_ALLOC:
    case ACTION_SEGMENT_MAP:
        play_segment(playback, entry, true);
        break;
    case ACTION_SEGMENT_FREE:
    case ACTION_SEGMENT_UNMAP:
        play_segment(playback, entry, false);
        break;
    case ACTION_OOM:
        note_failed_request(playback, entry);
        add_event(playback, RECORD_FAILURE, entry->address, entry->size,
                  with_label(playback, find_stack(playback, entry), entry));
        break;
    default:
        break;
    }
}

static bool check_totals(const struct playback *playback, struct error *error)
{
    if (playback->level <= LARGEST_TOTAL && playback->reserved <= LARGEST_TOTAL)
        return true;
    error_set(error, "its blocks or segments add up to more than 64 PiB");
    error_advise(error, "check that PyTorch wrote it");
    return false;
}

static bool add_older_segments(struct playback *playback, struct error *error)
{
    segment_list segments = segments_take(&playback->heap->segments);
    bool is_countable = true;
    for (size_t i = 0; i < segments.count && is_countable; i++) {
        segments_add(&playback->heap->segments, segments.items[i]);
        builder_add_older_segment(
            playback->stage->builder,
            (struct older_segment){.segment = segments.items[i], .device = playback->device});
        playback->reserved += segments_size_of(&segments.items[i]);
        is_countable = check_totals(playback, error);
    }
    free(segments.items);
    return is_countable;
}

static bool open_device(struct playback *playback, struct error *error)
{
    const struct playback_stage *stage = playback->stage;
    if (!add_older_segments(playback, error))
        return false;
    ARRAY_EACH (block, playback->heap->blocks) {
        struct older_block older = {
            .address = block->address,
            .size = block->size,
            .requested = block->requested,
            .stack = NAME_NONE,
            .device = playback->device,
            .is_pending = block->is_pending,
        };
        if (block->stack != NO_STACK)
            older.stack = stack_loader_load(stage->stacks, block->stack).number;
        builder_add_older_block(stage->builder, older);
        if (!block->is_pending)
            playback->level += block->size;
        if (!check_totals(playback, error))
            return false;
    }
    add_record(playback, RECORD_LEVEL, 0, 0);
    return true;
}

bool playback_history(const struct playback_stage *stage, uint16_t device, struct device_start *start,
                      struct playback_outcome *outcome, struct error *error)
{
    struct playback playback = {
        .stage = stage,
        .start = start,
        .heap = &start->heap,
        .device = device,
        .time = stage->start_time,
        .time_of_last_event = UNKNOWN,
        .latest_allocator = stack_loader_load(stage->stacks, NO_STACK),
    };
    if (!open_device(&playback, error))
        return false;
    bool fits = true;
    for (uint32_t i = 0; i < start->history.count && fits; i++) {
        uint64_t place = (uint64_t)start->history.first + i;
        const struct entry *entry = entry_list_get(stage->entries, place);
        /* The order of the entries holds, even if the machine's clock was set back. */
        playback.time =
            MAXIMUM(playback.time, stage->has_clock ? entry->time : (int64_t)i * NANOSECONDS_AN_ENTRY);
        play_entry(&playback, entry, place);
        fits = check_totals(&playback, error);
    }
    builder_add_batch(stage->builder, &playback.batch);
    free(playback.batch.items);
    map_free(&playback.latest_pools);
    loop_spans_end_device(stage->spans);
    *outcome = (struct playback_outcome){
        .level = playback.level, .end_time = playback.time, .misjudged = playback.misjudged};
    return fits;
}
