#include "input/stream.h"

#include <stdlib.h>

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
