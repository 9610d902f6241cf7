/* Merges a store's segments. A segment is opened only when the merge reaches its first time, so a trace
 * that is nearly in order, or in reverse, has few open at once however long it is. */
#include "store/store.h"

#include "base/files.h"

enum { FEW_LANES = 16, WIDE_READ = 1024, NARROW_READ = 160 };

/* The reading position in one segment. */
struct lane {
    const struct record *next, *end;
    const struct segment *segment;
    struct record *buffer;
    size_t buffer_count, loaded;
};

struct cursor {
    struct store *store;
    struct lane *lanes; /* by first time */
    size_t opened;
    int64_t next_opening;
    ARRAY(struct lane *) heap;
    bool started;
};

static int compare_first_times(const void *a, const void *b)
{
    return ORDER(((const struct lane *)a)->segment->first_time,
                 ((const struct lane *)b)->segment->first_time);
}

static bool lane_before(const struct lane *a, const struct lane *b)
{
    if (a->next->time != b->next->time)
        return a->next->time < b->next->time;
    return a->segment < b->segment ? !record_before(b->next, a->next) : record_before(a->next, b->next);
}

/* False at the segment's end. */
static bool refill(struct cursor *cursor, struct lane *lane)
{
    const struct segment *segment = lane->segment;
    struct store *store = cursor->store;
    size_t count = segment->count - lane->loaded;
    if (count && segment->records) {
        lane->next = segment->records;
    } else if (count && !store->failed) {
        if (!lane->buffer) {
            lane->buffer_count = cursor->heap.count < FEW_LANES ? WIDE_READ : NARROW_READ;
            lane->buffer = alloc_resize(NULL, lane->buffer_count, sizeof *lane->buffer);
        }
        count = MINIMUM(count, lane->buffer_count);
        if (!files_read_at(store->descriptor, lane->buffer, count * sizeof *lane->buffer,
                           segment->offset + lane->loaded * sizeof *lane->buffer))
            store->failed = !files_scratch_failed(&store->failure);
        lane->next = lane->buffer;
    }
    if (!count || store->failed) {
        free(lane->buffer);
        lane->buffer = NULL;
        return false;
    }
    lane->end = lane->next + count;
    lane->loaded += count;
    return true;
}

static void open_next_lane(struct cursor *cursor)
{
    struct lane *lane = &cursor->lanes[cursor->opened++];
    cursor->next_opening =
        cursor->opened < cursor->store->segments.count ? lane[1].segment->first_time : INT64_MAX;
    if (!refill(cursor, lane))
        return;
    size_t i = cursor->heap.count;
    *ARRAY_PUSH(cursor->heap) = lane;
    for (; i && lane_before(lane, cursor->heap.items[(i - 1) / 2]); i = (i - 1) / 2)
        cursor->heap.items[i] = cursor->heap.items[(i - 1) / 2];
    cursor->heap.items[i] = lane;
}

static void advance(struct cursor *cursor)
{
    struct lane **heap = cursor->heap.items, *lane = heap[0];
    if (++lane->next == lane->end && !refill(cursor, lane))
        lane = heap[--cursor->heap.count];
    size_t i = 0;
    for (size_t child; (child = 2 * i + 1) < cursor->heap.count; i = child) {
        child += child + 1 < cursor->heap.count && lane_before(heap[child + 1], heap[child]);
        if (!lane_before(heap[child], lane))
            break;
        heap[i] = heap[child];
    }
    heap[i] = lane;
}

struct cursor *cursor_open(struct store *store)
{
    struct cursor *cursor = alloc_zeroed(1, sizeof *cursor);
    cursor->store = store;
    cursor->lanes = alloc_zeroed(store->segments.count, sizeof *cursor->lanes);
    for (size_t i = 0; i < store->segments.count; i++)
        cursor->lanes[i].segment = &store->segments.items[i];
    qsort(cursor->lanes, store->segments.count, sizeof *cursor->lanes, compare_first_times);
    return cursor;
}

const struct record *cursor_next(struct cursor *cursor)
{
    if (cursor->started && cursor->heap.count)
        advance(cursor);
    cursor->started = true;
    while (cursor->opened < cursor->store->segments.count &&
           (!cursor->heap.count || cursor->next_opening <= cursor->heap.items[0]->next->time))
        open_next_lane(cursor);
    return cursor->heap.count ? cursor->heap.items[0]->next : NULL;
}

void cursor_close(struct cursor *cursor)
{
    ARRAY_EACH (lane, cursor->heap)
        free((*lane)->buffer);
    free(cursor->heap.items);
    free(cursor->lanes);
    free(cursor);
}
