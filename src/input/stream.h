/* stream.h - the layers between a file descriptor and UTF-8 text. Each layer owns the one below it. */
#ifndef TRACEPEAK_INPUT_STREAM_H
#define TRACEPEAK_INPUT_STREAM_H

#include "base/buffer.h"
#include "base/error.h"

#include <stdatomic.h>
#include <stdint.h>
#include <sys/types.h>

struct stream {
    /* At least one byte, 0 at the end, or -1 on failure. */
    ssize_t (*read)(struct stream *stream, char *data, size_t size, struct error *error);
    /* Frees what this layer holds besides its own struct. May be NULL. */
    void (*release)(struct stream *stream);
    struct stream *below;
    atomic_bool cut;       /* the layer's format says that more should have come */
    atomic_bool abandoned; /* set on the lowest layer: stop waiting for a pipe */
};

/* Reads until `size` bytes or the end. */
ssize_t stream_fill(struct stream *stream, char *data, size_t size, struct error *error);
/* Whether any layer ended early. */
bool stream_is_cut(const struct stream *stream);
/* Frees all layers. Accepts NULL. */
void stream_free(struct stream *stream);

/* Gives `head` again, then what is left of `below`. */
struct stream *stream_replay(struct stream *below, struct slice head);
struct stream *stream_gzip(struct stream *below);
struct stream *stream_zstd(struct stream *below);
/* Converts from an iconv encoding. NULL on failure, and `below` stays the caller's. */
struct stream *stream_recode(struct stream *below, const char *encoding, struct error *error);
/* Reads `below` ahead on a thread of its own, if the system gives one. */
struct stream *stream_prefetch(struct stream *below);

#endif
