#include "formats/snapshot/playback.h"

#include "base/order.h"
#include "base/unknown.h"

/* Without a clock, entries stand this far apart, so that a viewer of an export shows one a microsecond. */
enum { NANOSECONDS_AN_ENTRY = 1000 };

/* Far below where a sum could leave 64 bits, and far above any device. */
#define LARGEST_TOTAL (INT64_C(1) << 56)

struct replay {
    const struct replay_stage *stage;
    struct device_start *start;
    struct heap *heap;
    uint16_t device;
    int64_t time;
    int64_t time_of_last_event;
    int64_t level;
    int64_t reserved;
    int64_t misjudged;
    struct loaded_stack latest_allocator;
    bool is_in_backward; /* at the last event */
    uint64_t main_root;  /* of the last event outside backward; 0 before any */
};

static struct record make_record(const struct replay *replay, enum record_kind kind, uint64_t address,
                                 int64_t bytes)
{
    return (struct record){
        .kind = (uint8_t)kind,
        .time = replay->time,
        .device = replay->device,
        .memory = {.bytes = bytes, .total = replay->level, .reserved = replay->reserved, .address = address},
    };
}

static void add_record(const struct replay *replay, enum record_kind kind, uint64_t address, int64_t bytes)
{
    struct record record = make_record(replay, kind, address, bytes);
    builder_add_record(replay->stage->builder, &record);
}

/* Adds an allocation, a free or a failed request. */
static void add_event(struct replay *replay, struct record event, struct loaded_stack stack)
{
    /* Entries share microseconds, and a span cannot start or end between two of one time. */
    if (loop_spans_would_turn(replay->stage->spans, stack) && event.time == replay->time_of_last_event) {
        replay->time++;
        event.time++;
    }
    replay->time_of_last_event = event.time;
    replay->is_in_backward = stack.in_backward;
    if (!stack.in_backward)
        replay->main_root = stack.root;
    loop_spans_take_event(replay->stage->spans, stack, event.time);
    event.stack = stack.number;
    if (event.kind == RECORD_MEMORY)
        event.flags |= RECORD_HAS_ADDRESS;
    builder_add_record(replay->stage->builder, &event);
}

/* The engine calls a hook on the backward thread, so its Python frames start with the hook itself. */
static bool seems_a_hook(const struct replay *replay, struct loaded_stack stack)
{
    if (!replay->is_in_backward || stack.in_backward || stack.in_optimizer)
        return false;
    return replay->main_root != 0 && stack.root != replay->main_root;
}

static struct loaded_stack find_stack(const struct replay *replay, const struct entry *entry)
{
    struct stack_loader *stacks = replay->stage->stacks;
    enum action kind = entry->action == ACTION_OOM ? ACTION_ALLOC : entry->action;
    const int64_t *with_stack = replay->start->survey.counts_with_stack;
    bool is_recorded = with_stack[kind] > 0 || with_stack[entry->action] > 0;
    if (!is_recorded && kind != ACTION_ALLOC)
        return replay->latest_allocator;
    struct loaded_stack stack = stack_loader_load(stacks, entry->stack);
    if (!is_recorded || stack_loader_has_native_frames(stacks))
        return stack;
    /* Only Python frames are recorded, and the backward thread has none of its own. */
    if (entry->stack == NO_STACK || seems_a_hook(replay, stack))
        return stack_loader_load_in_backward(stacks, entry->stack);
    return stack;
}

static void request_free(struct replay *replay, struct heap_block *block, const struct entry *entry)
{
    if (block->is_pending)
        return;
    block->is_pending = true;
    replay->level -= block->size;
    add_event(replay, make_record(replay, RECORD_MEMORY, block->address, -block->size),
              find_stack(replay, entry));
}

static void complete_free(struct replay *replay, struct heap_block *block, const struct entry *entry)
{
    request_free(replay, block, entry);
    if (replay->stage->wants_layout)
        add_record(replay, RECORD_RELEASE, block->address, 0);
    heap_remove(replay->heap, block);
}

static void take_free(struct replay *replay, const struct entry *entry)
{
    struct heap_block *block = heap_find(replay->heap, entry->address);
    if (!block)
        return;
    if (entry->action == ACTION_FREE_COMPLETED || replay->start->lacks_completions)
        complete_free(replay, block, entry);
    else
        request_free(replay, block, entry);
}

static void take_allocation(struct replay *replay, struct entry entry, uint64_t place)
{
    /* Only in a history that contradicts itself. */
    struct heap_block *earlier = heap_find(replay->heap, entry.address);
    if (earlier)
        complete_free(replay, earlier, &entry);

    int64_t size = heap_size_for(replay->heap, entry.address, entry.size);
    if (size > LARGEST_SMALL_BLOCK && !segments_find(&replay->heap->segments, entry.address))
        replay->misjudged++;
    struct device_start *start = replay->start;
    if (start->survivors.count > 0 && ARRAY_LAST(start->survivors).entry == place) {
        struct survivor survivor = ARRAY_LAST(start->survivors);
        start->survivors.count--;
        if (survivor.size != size)
            replay->misjudged++;
        size = survivor.size;
        /* With context="state", only blocks have stacks. */
        if (entry.stack == NO_STACK)
            entry.stack = survivor.stack;
    }

    heap_put(replay->heap,
             (struct heap_block){.address = entry.address, .requested = entry.size, .size = size});
    replay->level += size;
    replay->latest_allocator = find_stack(replay, &entry);
    struct record allocation = make_record(replay, RECORD_MEMORY, entry.address, size);
    allocation.flags = RECORD_HAS_REQUEST;
    allocation.memory.requested = entry.size;
    add_event(replay, allocation, replay->latest_allocator);
}

static void take_segment(struct replay *replay, const struct entry *entry, bool is_added)
{
    struct segment segment = rewind_segment_of(entry);
    segment_list *segments = &replay->heap->segments;
    if (entry->size == 0 || segments->count > MOST_SEGMENTS)
        return;
    bool fits = is_added ? segments_add(segments, segment) : segments_remove(segments, segment);
    if (!fits)
        return;
    int64_t bytes = is_added ? entry->size : -entry->size;
    replay->reserved += bytes;
    add_record(replay, segment.is_expandable ? RECORD_MAPPING : RECORD_SEGMENT, segment.start, bytes);
}

static void take_entry(struct replay *replay, const struct entry *entry, uint64_t place)
{
    switch (entry->action) {
    case ACTION_ALLOC:
        take_allocation(replay, *entry, place);
        break;
    case ACTION_FREE_REQUESTED:
    case ACTION_FREE_COMPLETED:
        take_free(replay, entry);
        break;
    case ACTION_SEGMENT_ALLOC:
    case ACTION_SEGMENT_MAP:
        take_segment(replay, entry, true);
        break;
    case ACTION_SEGMENT_FREE:
    case ACTION_SEGMENT_UNMAP:
        take_segment(replay, entry, false);
        break;
    case ACTION_OOM:
        add_event(replay, make_record(replay, RECORD_FAILURE, entry->address, entry->size),
                  find_stack(replay, entry));
        break;
    default:
        break;
    }
}

static bool check_totals(const struct replay *replay, struct error *error)
{
    if (replay->level <= LARGEST_TOTAL && replay->reserved <= LARGEST_TOTAL)
        return true;
    error_set(error, "its blocks or segments add up to more than 64 PiB");
    error_advise(error, "check that PyTorch wrote it");
    return false;
}

static bool open_device(struct replay *replay, struct error *error)
{
    const struct replay_stage *stage = replay->stage;
    ARRAY_EACH (segment, replay->heap->segments) {
        replay->reserved += segments_size_of(segment);
        if (!check_totals(replay, error))
            return false;
        builder_add_older_segment(stage->builder,
                                  (struct older_segment){.segment = *segment, .device = replay->device});
    }
    ARRAY_EACH (block, replay->heap->blocks) {
        struct older_block older = {
            .address = block->address,
            .size = block->size,
            .requested = block->requested,
            .stack = NAME_NONE,
            .device = replay->device,
            .is_pending = block->is_pending,
        };
        if (block->stack != NO_STACK)
            older.stack = stack_loader_load(stage->stacks, block->stack).number;
        builder_add_older_block(stage->builder, older);
        if (!block->is_pending)
            replay->level += block->size;
        if (!check_totals(replay, error))
            return false;
    }
    add_record(replay, RECORD_LEVEL, 0, 0);
    return true;
}

bool replay_history(const struct replay_stage *stage, uint16_t device, struct device_start *start,
                    struct replay_outcome *outcome, struct error *error)
{
    struct replay replay = {
        .stage = stage,
        .start = start,
        .heap = &start->heap,
        .device = device,
        .time = stage->start_time,
        .time_of_last_event = UNKNOWN,
        .latest_allocator = stack_loader_load(stage->stacks, NO_STACK),
    };
    if (!open_device(&replay, error))
        return false;
    for (uint32_t i = 0; i < start->history.count; i++) {
        uint64_t place = (uint64_t)start->history.first + i;
        struct entry entry = spool_get(stage->entries, place);
        /* The order of the entries holds, even if the machine's clock was set back. */
        replay.time = MAXIMUM(replay.time, stage->has_clock ? entry.time : (int64_t)i * NANOSECONDS_AN_ENTRY);
        take_entry(&replay, &entry, place);
        if (!check_totals(&replay, error))
            return false;
    }
    loop_spans_end_device(stage->spans);
    *outcome = (struct replay_outcome){
        .level = replay.level, .end_time = replay.time, .misjudged = replay.misjudged};
    return true;
}
