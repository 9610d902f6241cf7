#include "store/cursor.h"

#include "base/alloc.h"
#include "base/order.h"

#include <stdbool.h>
#include <stdint.h>

/* The first few lanes read many records at a time. The others read few, since there may be hundreds. */
enum { FEW_LANES = 16, WIDE_READ = 1024, NARROW_READ = 160 };

struct file_reader {
    struct spill_place place;
    size_t capacity;
    struct record records[];
};

/* The position in one sorted run. */
struct lane {
    const struct record *next; /* the loaded records that are still to come */
    const struct record *end;
    const struct sorted_run *run;
    size_t loaded;              /* records of the run, so far */
    struct file_reader *reader; /* for a run in the file, while the lane is open */
};

struct cursor {
    /* Until this time, the top lane's records come before those of all others. Most records do. */
    int64_t alone_until;
    struct lane *top; /* NULL before the first record and after the last */

    struct spill_file *file;
    struct lane *lanes; /* by first time */
    size_t lane_count;
    size_t opened;             /* the lanes before this one are open or finished */
    int64_t next_opening;      /* the first time of that lane */
    ARRAY(struct lane *) heap; /* the open lanes; the top one holds the record that was given last */
};

static int compare_first_times(const void *a, const void *b)
{
    const struct lane *first = a;
    const struct lane *second = b;
    return ORDER(first->run->first_time, second->run->first_time);
}

static inline bool lane_before(const struct lane *a, const struct lane *b)
{
    if (a->next->time != b->next->time)
        return a->next->time < b->next->time;
    /* The earlier run wins a tie, so it comes first unless the other must. */
    if (a->run < b->run)
        return !record_before(b->next, a->next);
    return record_before(a->next, b->next);
}

/* Loads more of the lane's run. Returns false at its end, or if the file has failed. */
static bool load_records(struct cursor *cursor, struct lane *lane)
{
    const struct sorted_run *run = lane->run;
    size_t count = run->count - lane->loaded;
    if (count == 0 || cursor->file->failed)
        return false;

    if (run->records) {
        lane->next = run->records;
    } else {
        struct file_reader *reader = lane->reader;
        count =
            spill_file_read(cursor->file, &reader->place, MINIMUM(count, reader->capacity), reader->records);
        if (count == 0)
            return false;
        lane->next = reader->records;
    }
    lane->end = lane->next + count;
    lane->loaded += count;
    return true;
}

static void add_to_heap(struct cursor *cursor, struct lane *lane)
{
    size_t place = cursor->heap.count;
    *ARRAY_PUSH(cursor->heap) = lane;
    struct lane **heap = cursor->heap.items;
    while (place > 0) {
        size_t parent = (place - 1) / 2;
        if (!lane_before(lane, heap[parent]))
            break;
        heap[place] = heap[parent];
        place = parent;
    }
    heap[place] = lane;
}

/* Puts `lane` at the top, and lets it sink to its place. */
static void replace_top_of_heap(struct cursor *cursor, struct lane *lane)
{
    struct lane **heap = cursor->heap.items;
    size_t count = cursor->heap.count;
    size_t place = 0;
    for (size_t child = 1; child < count; child = 2 * place + 1) {
        if (child + 1 < count && lane_before(heap[child + 1], heap[child]))
            child++;
        if (!lane_before(heap[child], lane))
            break;
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = lane;
}

static void open_next_lane(struct cursor *cursor)
{
    struct lane *lane = &cursor->lanes[cursor->opened];
    cursor->opened++;
    if (cursor->opened < cursor->lane_count)
        cursor->next_opening = cursor->lanes[cursor->opened].run->first_time;

    if (!lane->run->records) {
        size_t capacity = cursor->heap.count < FEW_LANES ? WIDE_READ : NARROW_READ;
        lane->reader = alloc_resize(NULL, 1, sizeof *lane->reader + capacity * sizeof(struct record));
        lane->reader->place =
            (struct spill_place){.offset = lane->run->place_in_file, .end = lane->run->end_in_file};
        lane->reader->capacity = capacity;
    }
    if (load_records(cursor, lane))
        add_to_heap(cursor, lane);
    else
        free(lane->reader);
}

/* Whether a lane that is not open yet may hold the next record. */
static bool must_open_lane(const struct cursor *cursor)
{
    if (cursor->opened == cursor->lane_count)
        return false;
    if (cursor->heap.count == 0)
        return true;
    return cursor->next_opening <= cursor->heap.items[0]->next->time;
}

/* Moves past the record that was given last. */
static void advance(struct cursor *cursor)
{
    struct lane *lane = cursor->heap.items[0];
    lane->next++;
    if (lane->next == lane->end) {
        if (!load_records(cursor, lane)) {
            free(lane->reader);
            lane = ARRAY_LAST(cursor->heap);
            cursor->heap.count--;
        }
    }
    replace_top_of_heap(cursor, lane);
}

struct cursor *cursor_over_runs(const struct sorted_run *runs, size_t count, struct spill_file *file)
{
    struct lane *lanes = alloc_zeroed(count, sizeof *lanes);
    for (size_t i = 0; i < count; i++)
        lanes[i].run = &runs[i];
    qsort(lanes, count, sizeof *lanes, compare_first_times);

    struct cursor *cursor = alloc_zeroed(1, sizeof *cursor);
    *cursor = (struct cursor){.file = file, .lanes = lanes, .lane_count = count};
    return cursor;
}

static int64_t first_time_of_others(const struct cursor *cursor)
{
    int64_t time = cursor->opened < cursor->lane_count ? cursor->next_opening : INT64_MAX;
    for (size_t child = 1; child <= 2 && child < cursor->heap.count; child++)
        time = MINIMUM(time, cursor->heap.items[child]->next->time);
    return time;
}

/* This is kept out of line, so that the usual path through cursor_next saves no registers. */
static __attribute__((noinline)) const struct record *find_next(struct cursor *cursor)
{
    if (cursor->top)
        advance(cursor);
    while (must_open_lane(cursor))
        open_next_lane(cursor);
    cursor->top = cursor->heap.count > 0 ? cursor->heap.items[0] : NULL;
    cursor->alone_until = first_time_of_others(cursor);
    return cursor->top ? cursor->top->next : NULL;
}

const struct record *cursor_next(struct cursor *cursor)
{
    struct lane *top = cursor->top;
    if (!top || top->next + 1 == top->end || top->next[1].time >= cursor->alone_until)
        return find_next(cursor);
    top->next++;
    return top->next;
}

void cursor_close(struct cursor *cursor)
{
    ARRAY_EACH (lane, cursor->heap)
        free((*lane)->reader);
    free(cursor->heap.items);
    free(cursor->lanes);
    free(cursor);
}
