/* stream.h - the layers between a file and its text. Each layer reads the one below it, and owns it.
 * A layer is one allocation that starts with a `struct stream`, so its functions cast that to their own type.
 * One thread at a time reads a stream. */
#ifndef TRACEPEAK_INPUT_STREAM_H
#define TRACEPEAK_INPUT_STREAM_H

#include "base/buffer.h"
#include "base/error.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

/* Any stream */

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

/* Whether any layer ended early. Ask only after the end was read. Returns false for NULL. */
bool stream_is_cut(const struct stream *stream);

/* Frees all layers, without waiting for more input. Accepts NULL. */
void stream_free(struct stream *stream);

/* A layer that puts bytes back. With it, the start of a pipe can be looked at and then read. */

/* Gives a copy of `head`, then what is left of `below`, which it takes over. */
struct stream *stream_put_back(struct stream *below, struct slice head);

/* A layer that reads up to 2 MiB ahead. With it, one thread decompresses while another scans. */

/* Takes over `below`, which only a new thread reads from now on. Returns `below` itself if the system gives
 * no thread. A failure of `below` is reported when the reader gets that far. */
struct stream *prefetch_open(struct stream *below);

#endif
