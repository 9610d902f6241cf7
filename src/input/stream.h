/* stream.h - the layers between a file and its text. Each layer reads the one below it, and owns it.
 * A layer is one allocation that starts with a `struct stream`, so its functions cast that to their own type.
 * One thread at a time reads a stream. */
#ifndef TRACEPEAK_INPUT_STREAM_H
#define TRACEPEAK_INPUT_STREAM_H

#include "base/error.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

struct stream {
    /* Reads from 1 to `size` bytes and returns how many; `size` is never 0. Returns 0 at the end, as often as
     * it is called. Returns -1 and fills `error` on failure. */
    ssize_t (*read)(struct stream *stream, char *data, size_t size, struct error *error);
    /* Frees what this layer holds besides its own struct. May be NULL. */
    void (*release)(struct stream *stream);
    struct stream *below;  /* NULL in the lowest layer */
    atomic_bool cut;       /* the layer's format says that more should have come */
    atomic_bool abandoned; /* the stream is being freed, so a thread that waits in this layer must stop */
};

/* Reads until `size` bytes or the end, and returns how many. Returns -1 and fills `error` on failure. */
ssize_t stream_fill(struct stream *stream, char *data, size_t size, struct error *error);

/* After the end was read: whether any layer ended early. False for NULL. */
bool stream_is_cut(const struct stream *stream);

/* Frees all layers, without waiting for more input. Accepts NULL. */
void stream_free(struct stream *stream);

#endif
