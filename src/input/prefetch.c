/* The layer that decompresses on one thread while another scans. */
#include "input/stream.h"

#include "base/threads.h"

enum { BLOCK_BYTES = 1 << 18, BLOCK_COUNT = 8 };

struct block {
    ssize_t length; /* 0 or -1 in the last block */
    char data[BLOCK_BYTES];
};

struct prefetch {
    struct stream stream;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    size_t produced, consumed; /* blocks */
    size_t given;              /* bytes of the block being consumed */
    struct error failure;
    struct block blocks[BLOCK_COUNT];
};

static void *produce(void *argument)
{
    struct prefetch *prefetch = argument;
    bool more = true;
    while (more) {
        struct block *block = &prefetch->blocks[prefetch->produced % BLOCK_COUNT];
        block->length = stream_fill(prefetch->stream.below, block->data, BLOCK_BYTES, &prefetch->failure);
        more = block->length > 0;
        pthread_mutex_lock(&prefetch->mutex);
        prefetch->produced++;
        pthread_cond_signal(&prefetch->changed);
        while (more && prefetch->produced - prefetch->consumed == BLOCK_COUNT && !prefetch->stream.abandoned)
            pthread_cond_wait(&prefetch->changed, &prefetch->mutex);
        more = more && !prefetch->stream.abandoned;
        pthread_mutex_unlock(&prefetch->mutex);
    }
    return NULL;
}

static ssize_t read_prefetched(struct stream *stream, char *data, size_t size, struct error *error)
{
    struct prefetch *prefetch = (struct prefetch *)stream;
    pthread_mutex_lock(&prefetch->mutex);
    while (prefetch->consumed == prefetch->produced)
        pthread_cond_wait(&prefetch->changed, &prefetch->mutex);
    pthread_mutex_unlock(&prefetch->mutex);

    const struct block *block = &prefetch->blocks[prefetch->consumed % BLOCK_COUNT];
    if (block->length < 0)
        *error = prefetch->failure;
    if (block->length <= 0)
        return block->length;
    size_t count = MINIMUM(size, (size_t)block->length - prefetch->given);
    memcpy(data, block->data + prefetch->given, count);
    prefetch->given += count;
    if (prefetch->given == (size_t)block->length) {
        prefetch->given = 0;
        pthread_mutex_lock(&prefetch->mutex);
        prefetch->consumed++;
        pthread_cond_signal(&prefetch->changed);
        pthread_mutex_unlock(&prefetch->mutex);
    }
    return (ssize_t)count;
}

static void release_prefetch(struct stream *stream)
{
    struct prefetch *prefetch = (struct prefetch *)stream;
    pthread_mutex_lock(&prefetch->mutex);
    pthread_cond_signal(&prefetch->changed);
    pthread_mutex_unlock(&prefetch->mutex);
    pthread_join(prefetch->thread, NULL);
    pthread_cond_destroy(&prefetch->changed);
    pthread_mutex_destroy(&prefetch->mutex);
}

struct stream *stream_prefetch(struct stream *below)
{
    struct prefetch *prefetch = alloc_zeroed(1, sizeof *prefetch);
    prefetch->stream.read = read_prefetched;
    prefetch->stream.release = release_prefetch;
    prefetch->stream.below = below;
    pthread_mutex_init(&prefetch->mutex, NULL);
    pthread_cond_init(&prefetch->changed, NULL);
    if (threads_start(&prefetch->thread, produce, prefetch))
        return &prefetch->stream;
    free(prefetch);
    return below;
}
