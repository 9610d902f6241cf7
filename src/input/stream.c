#include "input/stream.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/order.h"
#include "base/threads.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Any stream */

ssize_t stream_fill(struct stream *stream, char *data, size_t size, struct error *error)
{
    size_t have = 0;
    while (have < size) {
        ssize_t got = stream->read(stream, data + have, size - have, error);
        if (got < 0)
            return -1;
        if (got == 0)
            break;
        have += (size_t)got;
    }
    return (ssize_t)have;
}

bool stream_is_cut(const struct stream *stream)
{
    for (const struct stream *layer = stream; layer; layer = layer->below)
        if (layer->cut)
            return true;
    return false;
}

void stream_free(struct stream *stream)
{
    /* All layers are told first: the top one joins its thread, which may be waiting in the lowest. */
    for (struct stream *layer = stream; layer; layer = layer->below)
        layer->abandoned = true;

    while (stream) {
        struct stream *below = stream->below;
        if (stream->release)
            stream->release(stream);
        free(stream);
        stream = below;
    }
}

/* A layer that puts bytes back */

struct put_back {
    struct stream stream;
    struct slice unread; /* part of `head` */
    char head[];
};

static ssize_t read_put_back(struct stream *stream, char *data, size_t size, struct error *error)
{
    struct put_back *put_back = (struct put_back *)stream;
    if (put_back->unread.length == 0)
        return stream->below->read(stream->below, data, size, error);

    size_t count = MINIMUM(size, put_back->unread.length);
    memcpy(data, put_back->unread.data, count);
    put_back->unread = slice_after(put_back->unread, count);
    return (ssize_t)count;
}

struct stream *stream_put_back(struct stream *below, struct slice head)
{
    struct put_back *put_back = alloc_zeroed(1, sizeof *put_back + head.length);
    put_back->stream.read = read_put_back;
    put_back->stream.below = below;
    memcpy(put_back->head, head.data, head.length);
    put_back->unread = (struct slice){.data = put_back->head, .length = head.length};
    return &put_back->stream;
}

/* A layer that reads up to 2 MiB ahead */

enum { CHUNK_BYTES = 256 << 10, CHUNK_COUNT = 8 };

struct chunk {
    ssize_t length; /* in the last chunk, 0 for the end or -1 for a failure */
    char data[CHUNK_BYTES];
};

/* The chunks form a ring. Those from `consumed` up to `produced` belong to the reader and the others to the
 * producer, so only the two counts need the mutex. The ring is never both full and empty, so at most one
 * thread waits, and one condition serves both. */
struct prefetch {
    struct stream stream;
    pthread_t producer;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    size_t produced;
    size_t consumed;
    size_t given;         /* bytes of the chunk that is being consumed */
    struct error failure; /* belongs to the last chunk */
    struct chunk chunks[CHUNK_COUNT];
};

/* Returns NULL if the stream is abandoned. */
static struct chunk *wait_for_free_chunk(struct prefetch *prefetch)
{
    pthread_mutex_lock(&prefetch->mutex);
    while (prefetch->produced - prefetch->consumed == CHUNK_COUNT && !prefetch->stream.abandoned)
        pthread_cond_wait(&prefetch->changed, &prefetch->mutex);
    pthread_mutex_unlock(&prefetch->mutex);
    if (prefetch->stream.abandoned)
        return NULL;
    return &prefetch->chunks[prefetch->produced % CHUNK_COUNT];
}

static const struct chunk *wait_for_full_chunk(struct prefetch *prefetch)
{
    pthread_mutex_lock(&prefetch->mutex);
    while (prefetch->consumed == prefetch->produced)
        pthread_cond_wait(&prefetch->changed, &prefetch->mutex);
    pthread_mutex_unlock(&prefetch->mutex);
    return &prefetch->chunks[prefetch->consumed % CHUNK_COUNT];
}

/* Hands a chunk to the other thread by raising `produced` or `consumed`. */
static void pass_chunk(struct prefetch *prefetch, size_t *count)
{
    pthread_mutex_lock(&prefetch->mutex);
    *count += 1;
    pthread_cond_signal(&prefetch->changed);
    pthread_mutex_unlock(&prefetch->mutex);
}

static void *produce(void *argument)
{
    struct prefetch *prefetch = argument;
    for (;;) {
        struct chunk *chunk = wait_for_free_chunk(prefetch);
        if (!chunk)
            return NULL;
        chunk->length = stream_fill(prefetch->stream.below, chunk->data, CHUNK_BYTES, &prefetch->failure);
        bool is_last = chunk->length <= 0;
        pass_chunk(prefetch, &prefetch->produced);
        if (is_last)
            return NULL;
    }
}

static ssize_t read_prefetched(struct stream *stream, char *data, size_t size, struct error *error)
{
    struct prefetch *prefetch = (struct prefetch *)stream;
    const struct chunk *chunk = wait_for_full_chunk(prefetch);

    /* The last chunk is never consumed, so every later call gets the same answer. */
    if (chunk->length == 0)
        return 0;
    if (chunk->length < 0) {
        *error = prefetch->failure;
        return -1;
    }

    size_t count = MINIMUM(size, (size_t)chunk->length - prefetch->given);
    memcpy(data, chunk->data + prefetch->given, count);
    prefetch->given += count;
    if (prefetch->given == (size_t)chunk->length) {
        prefetch->given = 0;
        pass_chunk(prefetch, &prefetch->consumed);
    }
    return (ssize_t)count;
}

static void release_prefetch(struct stream *stream)
{
    struct prefetch *prefetch = (struct prefetch *)stream;

    /* The signal is sent under the mutex, or the producer could miss it between its test of `abandoned` and
     * its wait. */
    pthread_mutex_lock(&prefetch->mutex);
    pthread_cond_signal(&prefetch->changed);
    pthread_mutex_unlock(&prefetch->mutex);

    pthread_join(prefetch->producer, NULL);
    pthread_cond_destroy(&prefetch->changed);
    pthread_mutex_destroy(&prefetch->mutex);
}

struct stream *prefetch_open(struct stream *below)
{
    struct prefetch *prefetch = alloc_zeroed(1, sizeof *prefetch);
    prefetch->stream.read = read_prefetched;
    prefetch->stream.release = release_prefetch;
    prefetch->stream.below = below;
    pthread_mutex_init(&prefetch->mutex, NULL);
    pthread_cond_init(&prefetch->changed, NULL);
    if (!threads_start(&prefetch->producer, produce, prefetch)) {
        pthread_cond_destroy(&prefetch->changed);
        pthread_mutex_destroy(&prefetch->mutex);
        free(prefetch);
        return below;
    }
    return &prefetch->stream;
}
