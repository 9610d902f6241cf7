#include "input/replay.h"

#include "base/alloc.h"
#include "base/order.h"

#include <string.h>

struct replay {
    struct stream stream;
    struct slice unread; /* part of `head` */
    char head[];
};

static ssize_t read_replay(struct stream *stream, char *data, size_t size, struct error *error)
{
    struct replay *replay = (struct replay *)stream;
    if (replay->unread.length == 0)
        return stream->below->read(stream->below, data, size, error);

    size_t count = MINIMUM(size, replay->unread.length);
    memcpy(data, replay->unread.data, count);
    replay->unread = slice_after(replay->unread, count);
    return (ssize_t)count;
}

struct stream *replay_open(struct stream *below, struct slice head)
{
    struct replay *replay = alloc_zeroed(1, sizeof *replay + head.length);
    replay->stream.read = read_replay;
    replay->stream.below = below;
    memcpy(replay->head, head.data, head.length);
    replay->unread = (struct slice){.data = replay->head, .length = head.length};
    return &replay->stream;
}
