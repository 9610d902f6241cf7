#include "input/stream.h"

ssize_t stream_fill(struct stream *stream, char *data, size_t size, struct error *error)
{
    size_t have = 0;
    while (have < size) {
        ssize_t got = stream->read(stream, data + have, size - have, error);
        if (got < 0)
            return -1;
        if (!got)
            break;
        have += (size_t)got;
    }
    return (ssize_t)have;
}

bool stream_is_cut(const struct stream *stream)
{
    while (stream && !stream->cut)
        stream = stream->below;
    return stream != NULL;
}

void stream_free(struct stream *stream)
{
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

struct replay {
    struct stream stream;
    size_t length, given;
    char head[];
};

static ssize_t read_replay(struct stream *stream, char *data, size_t size, struct error *error)
{
    struct replay *replay = (struct replay *)stream;
    size_t count = MINIMUM(size, replay->length - replay->given);
    if (!count)
        return stream->below->read(stream->below, data, size, error);
    memcpy(data, replay->head + replay->given, count);
    replay->given += count;
    return (ssize_t)count;
}

struct stream *stream_replay(struct stream *below, struct slice head)
{
    struct replay *replay = alloc_zeroed(1, sizeof *replay + head.length);
    replay->stream.read = read_replay;
    replay->stream.below = below;
    replay->length = head.length;
    memcpy(replay->head, head.data, head.length);
    return &replay->stream;
}
