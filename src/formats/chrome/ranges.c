/* An event belongs to the range in which it starts. A thread that claims a range guesses where its first
 * event is, and reads it into a slot. Ranges are delivered in the order of the file, by whichever thread is
 * free. Then the guess is compared with where the range before really ended, and the range is read again if
 * they differ. So a wrong guess costs time, but never changes the result. */
#include "formats/chrome/ranges.h"

#include "base/alloc.h"
#include "base/threads.h"
#include "formats/chrome/resync.h"
#include "input/read_buffer.h"
#include "input/source.h"
#include "json/lookahead.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

enum { DEFAULT_RANGE_BYTES = 2 << 20 };

/* Whether a brace starts an event depends on the text before it, so a guess reads this much of that. */
enum { LOOK_BEHIND_BYTES = 512 };

/* With a second slot, a thread can go on while its last range waits for its turn. */
enum { SLOTS_PER_THREAD = 2 };

#define NO_GUESS UINT64_MAX

/* A slot holds the result of reading one range. */
struct slot {
    bool ready;     /* to be delivered; under the mutex */
    uint64_t start; /* the offset at which reading began, or NO_GUESS */
    uint64_t end;
    enum events_status status;
    struct batch batch;
    struct error error;
};

struct ranges {
    /* These stay as they are while threads run. */
    const struct event_reader *original; /* each thread opens one like it */
    struct batch_sink sink;
    uint64_t origin; /* the offset of the first range */
    uint64_t range_bytes;
    uint64_t count;
    struct slot *slots; /* a ring, by the index of the range */
    size_t slot_count;

    /* These are under the mutex. */
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    uint64_t claimed;   /* so many ranges were given to a thread */
    uint64_t delivered; /* and so many to the sink */
    bool delivering;
    bool done;

    /* These belong to the thread that is delivering. */
    uint64_t position; /* where the ranges that were delivered really ended */
    enum events_status status;
    struct error *error;
};

static uint64_t range_bytes_of(const struct event_reader *reader)
{
    size_t requested = reader->request->options.range_bytes;
    return requested > 0 ? requested : DEFAULT_RANGE_BYTES;
}

enum events_status ranges_read_in_turn(struct event_reader *reader, struct batch_sink sink,
                                       struct error *error)
{
    struct batch batch = {0};
    enum events_status status = EVENTS_MORE;
    while (status == EVENTS_MORE) {
        status = events_read(reader, events_position(reader) + range_bytes_of(reader), &batch, error);
        if (status == EVENTS_FAILED)
            break;
        if (!sink.receive(sink.context, &batch, error))
            status = EVENTS_FAILED;
    }
    batch_free(&batch);
    return status;
}

static uint64_t range_start(const struct ranges *ranges, uint64_t index)
{
    return ranges->origin + index * ranges->range_bytes;
}

/* The last range has no end, so that it always finds the end of the list. */
static uint64_t range_end(const struct ranges *ranges, uint64_t index)
{
    if (index + 1 == ranges->count)
        return UINT64_MAX;
    return range_start(ranges, index + 1);
}

static struct slot *slot_of(const struct ranges *ranges, uint64_t index)
{
    return &ranges->slots[index % ranges->slot_count];
}

/* Reads from where the input stands. */
static void fill_slot(struct slot *slot, struct event_reader *reader, uint64_t until)
{
    slot->start = events_position(reader);
    slot->status = events_read(reader, until, &slot->batch, &slot->error);
    slot->end = events_position(reader);
}

static void fill_slot_from(struct slot *slot, struct event_reader *reader, uint64_t start, uint64_t until)
{
    read_buffer_seek(&reader->input, start);
    fill_slot(slot, reader, until);
}

/* Moves the input to the first event at or after `offset`, as far as can be told from there. Returns false if
 * it finds none in the text up to about `until`. */
static bool guess_first_event(struct read_buffer *input, uint64_t offset, uint64_t until)
{
    size_t behind = (size_t)MINIMUM(offset, LOOK_BEHIND_BYTES);
    read_buffer_seek(input, offset - behind);
    struct lookahead ahead = lookahead_of(input);
    const char *event;
    do {
        event = NULL;
        if (lookahead_has(&ahead, ahead.start + behind))
            event = resync_next_event(&ahead, ahead.start + behind);
        /* Without this bound, each range in a long text without events would read on through all of it. */
        if (input->end_offset >= until)
            break;
    } while (lookahead_widen(&ahead, input));

    if (!event)
        return false;
    input->next = event;
    return true;
}

static void read_by_guess(struct ranges *ranges, struct event_reader *reader, uint64_t index)
{
    struct slot *slot = slot_of(ranges, index);
    uint64_t start = range_start(ranges, index);
    uint64_t until = range_end(ranges, index);
    reader->input.wanted_until = until;
    if (index == 0)
        fill_slot_from(slot, reader, start, until);
    else if (guess_first_event(&reader->input, start, until))
        fill_slot(slot, reader, until);
    else
        slot->start = NO_GUESS;
}

static void deliver(struct ranges *ranges, struct event_reader *reader, uint64_t index)
{
    struct slot *slot = slot_of(ranges, index);
    uint64_t until = range_end(ranges, index);
    /* An event that started earlier covers all of this range. */
    if (ranges->position >= until)
        return;
    if (slot->start != ranges->position) {
        reader->input.wanted_until = until;
        fill_slot_from(slot, reader, ranges->position, until);
    }

    ranges->position = slot->end;
    ranges->status = slot->status;
    if (slot->status == EVENTS_FAILED) {
        *ranges->error = slot->error;
        return;
    }
    if (!ranges->sink.receive(ranges->sink.context, &slot->batch, ranges->error))
        ranges->status = EVENTS_FAILED;
}

/* The next four are called with the mutex held. The two that work release it meanwhile. */

static bool can_deliver(const struct ranges *ranges)
{
    return !ranges->delivering && slot_of(ranges, ranges->delivered)->ready;
}

static void deliver_next(struct ranges *ranges, struct event_reader *reader)
{
    uint64_t index = ranges->delivered;
    ranges->delivering = true;
    pthread_mutex_unlock(&ranges->mutex);

    deliver(ranges, reader, index);

    pthread_mutex_lock(&ranges->mutex);
    slot_of(ranges, index)->ready = false;
    ranges->delivered++;
    ranges->delivering = false;
    ranges->done = ranges->status != EVENTS_MORE;
    pthread_cond_broadcast(&ranges->changed);
}

static bool can_claim(const struct ranges *ranges)
{
    bool has_free_slot = ranges->claimed - ranges->delivered < ranges->slot_count;
    return has_free_slot && ranges->claimed < ranges->count;
}

static void read_next(struct ranges *ranges, struct event_reader *reader)
{
    uint64_t index = ranges->claimed;
    ranges->claimed++;
    pthread_mutex_unlock(&ranges->mutex);

    read_by_guess(ranges, reader, index);

    pthread_mutex_lock(&ranges->mutex);
    /* No other thread need wake: if it is this range's turn, this thread delivers it next. */
    slot_of(ranges, index)->ready = true;
}

static void run_thread(void *context, size_t thread)
{
    (void)thread;
    struct ranges *ranges = context;
    struct event_reader reader;
    events_open(&reader, ranges->original->request, ranges->original->input.source);
    reader.needs_commas = ranges->original->needs_commas;

    pthread_mutex_lock(&ranges->mutex);
    while (!ranges->done) {
        if (can_deliver(ranges))
            deliver_next(ranges, &reader);
        else if (can_claim(ranges))
            read_next(ranges, &reader);
        else
            pthread_cond_wait(&ranges->changed, &ranges->mutex);
    }
    pthread_mutex_unlock(&ranges->mutex);
    events_close(&reader);
}

static void run_threads(struct ranges *ranges, size_t threads)
{
    ranges->slot_count = SLOTS_PER_THREAD * threads;
    ranges->slots = alloc_zeroed(ranges->slot_count, sizeof *ranges->slots);
    pthread_mutex_init(&ranges->mutex, NULL);
    pthread_cond_init(&ranges->changed, NULL);

    threads_for_each(threads, threads, run_thread, ranges);

    pthread_cond_destroy(&ranges->changed);
    pthread_mutex_destroy(&ranges->mutex);
    for (size_t i = 0; i < ranges->slot_count; i++)
        batch_free(&ranges->slots[i].batch);
    free(ranges->slots);
}

enum events_status ranges_read_in_parallel(struct event_reader *reader, struct batch_sink sink,
                                           struct error *error)
{
    /* Only a plain file has a size. */
    uint64_t size = source_plain_size(reader->input.source);
    uint64_t position = events_position(reader);
    uint64_t count = size > position ? (size - position) / range_bytes_of(reader) + 1 : 0;
    size_t threads = (size_t)MINIMUM(reader->request->options.threads, count);
    if (threads <= 1)
        return ranges_read_in_turn(reader, sink, error);

    struct ranges ranges = {
        .original = reader,
        .sink = sink,
        .origin = position,
        .range_bytes = range_bytes_of(reader),
        .count = count,
        .position = position,
        .status = EVENTS_MORE,
        .error = error,
    };
    run_threads(&ranges, threads);
    read_buffer_seek(&reader->input, ranges.position);
    return ranges.status;
}
