/* Reads the list of events range by range, on one thread or several.
 * A thread guesses where the first event of its range starts. When the range's turn comes, the guess is
 * compared with where the range before it really ended, and the range is read again if they differ. */
#include "read/chrome/events.h"

#include "base/threads.h"
#include "read/chrome/recover/resync.h"

enum { LOOK_BEHIND = 512, SLOTS_PER_THREAD = 2 };
#define NO_GUESS UINT64_MAX

struct slot {
    bool ready;
    uint64_t start, end;
    enum events_status status;
    struct batch batch;
    struct error error;
};

struct ranges {
    const struct event_reader *model;
    struct batch_sink sink;
    uint64_t origin, count;
    struct slot *slots;
    size_t slot_count;

    pthread_mutex_t mutex;
    pthread_cond_t changed;
    uint64_t claimed, handed_over;
    bool handing_over, done;

    /* These belong to the thread that is handing over. */
    uint64_t position;
    enum events_status status;
    struct error *error;
};

static uint64_t range_end(const struct ranges *ranges, uint64_t index)
{
    return index + 1 == ranges->count ? UINT64_MAX
                                      : ranges->origin + (index + 1) * ranges->model->options->range_bytes;
}

static void read_range(struct event_reader *reader, uint64_t until, struct slot *slot)
{
    slot->start = read_buffer_offset(&reader->tape, reader->tape.next);
    batch_clear(&slot->batch);
    slot->status = events_read(reader, until, &slot->batch, &slot->error);
    slot->end = read_buffer_offset(&reader->tape, reader->tape.next);
}

/* Moves the tape to the first event at or after `offset`, as far as can be told from there. */
static bool guess_start(struct read_buffer *tape, uint64_t offset, uint64_t until)
{
    size_t behind = (size_t)MINIMUM(offset, LOOK_BEHIND);
    read_buffer_seek(tape, offset - behind);
    struct lookahead view = lookahead_of(tape);
    const char *start;
    do
        start =
            lookahead_has(&view, view.start + behind) ? resync_next_event(&view, view.start + behind) : NULL;
    while (tape->end_offset < until && lookahead_widen(&view, tape));
    if (start)
        tape->next = start;
    return start != NULL;
}

static void read_ahead(struct ranges *ranges, struct event_reader *reader, uint64_t index, struct slot *slot)
{
    uint64_t until = reader->tape.wanted_until = range_end(ranges, index);
    slot->start = NO_GUESS;
    if (!index)
        read_buffer_seek(&reader->tape, ranges->origin);
    if (!index || guess_start(&reader->tape, range_end(ranges, index - 1), until))
        read_range(reader, until, slot);
}

static void hand_over(struct ranges *ranges, struct event_reader *reader, uint64_t index, struct slot *slot)
{
    uint64_t until = reader->tape.wanted_until = range_end(ranges, index);
    if (ranges->position >= until)
        return;
    if (slot->start != ranges->position) {
        read_buffer_seek(&reader->tape, ranges->position);
        read_range(reader, until, slot);
    }
    ranges->position = slot->end;
    ranges->status = slot->status;
    if (slot->status == EVENTS_FAILED)
        *ranges->error = slot->error;
    else if (!ranges->sink.take(ranges->sink.context, &slot->batch, ranges->error))
        ranges->status = EVENTS_FAILED;
}

static void work(void *context, size_t thread)
{
    (void)thread;
    struct ranges *ranges = context;
    struct event_reader reader;
    events_open(&reader, ranges->model->options, ranges->model->tape.source);
    reader.lines = ranges->model->lines;
    pthread_mutex_lock(&ranges->mutex);
    while (!ranges->done) {
        uint64_t index = ranges->handed_over;
        struct slot *slot = &ranges->slots[index % ranges->slot_count];
        if (slot->ready && !ranges->handing_over) {
            ranges->handing_over = true;
            pthread_mutex_unlock(&ranges->mutex);
            hand_over(ranges, &reader, index, slot);
            pthread_mutex_lock(&ranges->mutex);
            ranges->handing_over = slot->ready = false;
            ranges->handed_over++;
            ranges->done = ranges->status != EVENTS_PAUSED;
            pthread_cond_broadcast(&ranges->changed);
        } else if (ranges->claimed < MINIMUM(ranges->count, index + ranges->slot_count)) {
            index = ranges->claimed++;
            slot = &ranges->slots[index % ranges->slot_count];
            pthread_mutex_unlock(&ranges->mutex);
            read_ahead(ranges, &reader, index, slot);
            pthread_mutex_lock(&ranges->mutex);
            slot->ready = true;
        } else {
            pthread_cond_wait(&ranges->changed, &ranges->mutex);
        }
    }
    pthread_mutex_unlock(&ranges->mutex);
    events_close(&reader);
}

static void read_in_parallel(struct ranges *ranges, size_t threads)
{
    ranges->slot_count = SLOTS_PER_THREAD * threads;
    ranges->slots = alloc_zeroed(ranges->slot_count, sizeof *ranges->slots);
    pthread_mutex_init(&ranges->mutex, NULL);
    pthread_cond_init(&ranges->changed, NULL);
    threads_for_each(threads, threads, work, ranges);
    pthread_cond_destroy(&ranges->changed);
    pthread_mutex_destroy(&ranges->mutex);
    for (size_t i = 0; i < ranges->slot_count; i++)
        batch_free(&ranges->slots[i].batch);
    free(ranges->slots);
}

enum events_status events_read_all(struct event_reader *reader, bool parallel, struct batch_sink sink,
                                   struct error *error)
{
    struct read_buffer *tape = &reader->tape;
    const struct read_options *options = reader->options;
    uint64_t origin = read_buffer_offset(tape, tape->next), size = source_plain_size(tape->source);
    uint64_t count = size > origin ? (size - origin) / options->range_bytes + 1 : 0;
    if (parallel && options->threads > 1 && count > 1) {
        struct ranges ranges = {.model = reader,
                                .sink = sink,
                                .origin = origin,
                                .count = count,
                                .position = origin,
                                .error = error};
        read_in_parallel(&ranges, (size_t)MINIMUM(options->threads, count));
        read_buffer_seek(tape, ranges.position);
        return ranges.status;
    }
    struct batch batch = {0};
    enum events_status status = EVENTS_PAUSED;
    while (status == EVENTS_PAUSED) {
        batch_clear(&batch);
        status =
            events_read(reader, read_buffer_offset(tape, tape->next) + options->range_bytes, &batch, error);
        if (status != EVENTS_FAILED && !sink.take(sink.context, &batch, error))
            status = EVENTS_FAILED;
    }
    batch_free(&batch);
    return status;
}
