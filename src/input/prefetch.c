#include "input/prefetch.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/order.h"
#include "base/threads.h"

#include <pthread.h>
#include <string.h>

enum { BLOCK_BYTES = 256 << 10, BLOCK_COUNT = 8 };

struct block {
    ssize_t length; /* in the last block, 0 for the end or -1 for a failure */
    char data[BLOCK_BYTES];
};

/* The blocks form a ring. Those from `consumed` up to `produced` belong to the reader and the others to the
 * producer, so only the two counts need the mutex. The ring is never both full and empty, so at most one
 * thread waits, and one condition serves both. */
struct prefetch {
    struct stream stream;
    pthread_t producer;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    size_t produced;
    size_t consumed;
    size_t given;         /* bytes of the block that is being consumed */
    struct error failure; /* belongs to the last block */
    struct block blocks[BLOCK_COUNT];
};

/* Returns NULL if the stream is abandoned. */
static struct block *wait_for_free_block(struct prefetch *prefetch)
{
    pthread_mutex_lock(&prefetch->mutex);
    while (prefetch->produced - prefetch->consumed == BLOCK_COUNT && !prefetch->stream.abandoned)
        pthread_cond_wait(&prefetch->changed, &prefetch->mutex);
    pthread_mutex_unlock(&prefetch->mutex);
    if (prefetch->stream.abandoned)
        return NULL;
    return &prefetch->blocks[prefetch->produced % BLOCK_COUNT];
}

static const struct block *wait_for_full_block(struct prefetch *prefetch)
{
    pthread_mutex_lock(&prefetch->mutex);
    while (prefetch->consumed == prefetch->produced)
        pthread_cond_wait(&prefetch->changed, &prefetch->mutex);
    pthread_mutex_unlock(&prefetch->mutex);
    return &prefetch->blocks[prefetch->consumed % BLOCK_COUNT];
}

/* Hands a block to the other thread by raising `produced` or `consumed`. */
static void hand_over(struct prefetch *prefetch, size_t *count)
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
        struct block *block = wait_for_free_block(prefetch);
        if (!block)
            return NULL;
        block->length = stream_fill(prefetch->stream.below, block->data, BLOCK_BYTES, &prefetch->failure);
        bool is_last = block->length <= 0;
        hand_over(prefetch, &prefetch->produced);
        if (is_last)
            return NULL;
    }
}

static ssize_t read_prefetched(struct stream *stream, char *data, size_t size, struct error *error)
{
    struct prefetch *prefetch = (struct prefetch *)stream;
    const struct block *block = wait_for_full_block(prefetch);

    /* The last block is never consumed, so every later call gets the same answer. */
    if (block->length == 0)
        return 0;
    if (block->length < 0) {
        *error = prefetch->failure;
        return -1;
    }

    size_t count = MINIMUM(size, (size_t)block->length - prefetch->given);
    memcpy(data, block->data + prefetch->given, count);
    prefetch->given += count;
    if (prefetch->given == (size_t)block->length) {
        prefetch->given = 0;
        hand_over(prefetch, &prefetch->consumed);
    }
    return (ssize_t)count;
}

static void release_prefetch(struct stream *stream)
{
    struct prefetch *prefetch = (struct prefetch *)stream;

    /* Under the mutex, or the producer could miss it between its test of `abandoned` and its wait. */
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
