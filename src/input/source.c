#include "input/source.h"

#include "base/files.h"
#include "input/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEAD_BYTES = 1 << 16, MAGIC_BYTES = 4, MOST_LAYERS = 3, PIPE_BYTES = 1 << 20, PATIENCE_MS = 100 };

struct source {
    struct source_options options;
    int descriptor;
    uint64_t start, size;  /* of a regular file; the size is 0 for anything else */
    struct stream *stream; /* NULL for a plain file */
    size_t head_length;
    char head[HEAD_BYTES];
};

static ssize_t read_failed(struct error *error)
{
    error_set_joined(error, "cannot read it: %s; check the file and the disk that holds it", strerror(errno));
    return -1;
}

static ssize_t count_progress(struct source *source, size_t length)
{
    if (source->options.progress)
        atomic_fetch_add_explicit(source->options.progress, length, memory_order_relaxed);
    return (ssize_t)length;
}

static ssize_t read_regular(struct source *source, uint64_t offset, char *data, size_t size,
                            struct error *error)
{
    size_t length = offset < source->size ? (size_t)MINIMUM(size, source->size - offset) : 0;
    if (files_read_at(source->descriptor, data, length, source->start + offset))
        return count_progress(source, length);
    struct stat status;
    if (fstat(source->descriptor, &status) != 0 || (uint64_t)status.st_size >= source->start + source->size)
        return read_failed(error);
    error_set_joined(error, "the file shrank while it was read; try again when nothing is writing it");
    return -1;
}

/* The lowest layer of a stream. */
struct raw {
    struct stream stream;
    struct source *source;
    uint64_t offset;
    bool ended;
};

static ssize_t read_pipe(struct raw *raw, char *data, size_t size, struct error *error)
{
    struct pollfd waiting = {.fd = raw->source->descriptor, .events = POLLIN};
    while (!raw->stream.abandoned) {
        if (poll(&waiting, 1, PATIENCE_MS) == 0)
            continue;
        ssize_t got = read(waiting.fd, data, size);
        if (got >= 0)
            return count_progress(raw->source, (size_t)got);
        if (errno != EINTR && errno != EAGAIN)
            return read_failed(error);
    }
    return 0;
}

static ssize_t read_raw(struct stream *stream, char *data, size_t size, struct error *error)
{
    struct raw *raw = (struct raw *)stream;
    if (raw->ended)
        return 0;
    ssize_t got = raw->source->size ? read_regular(raw->source, raw->offset, data, size, error)
                                    : read_pipe(raw, data, size, error);
    raw->ended = got == 0;
    raw->offset += got > 0 ? (uint64_t)got : 0;
    return got;
}

static struct stream *open_raw(struct source *source)
{
    struct raw *raw = alloc_zeroed(1, sizeof *raw);
    raw->stream.read = read_raw;
    raw->source = source;
    return &raw->stream;
}

/* Reads the start of the stream into the head, and arranges for it to be read again. */
static bool peek(struct source *source, size_t size, struct error *error)
{
    memset(source->head, 1, MAGIC_BYTES);
    ssize_t got = stream_fill(source->stream, source->head, size, error);
    if (got < 0)
        return false;
    source->head_length = (size_t)got;
    source->stream = stream_replay(source->stream, source_head(source));
    return true;
}

/* By the byte order mark, or else by the zero half of a first character that is ASCII. */
static const char *wide_encoding(const char *head)
{
    if (memcmp(head, "\xff\xfe\0\0", 4) == 0)
        return "UTF-32LE";
    if (memcmp(head, "\0\0\xfe\xff", 4) == 0)
        return "UTF-32BE";
    if (memcmp(head, "\xff\xfe", 2) == 0 || (head[0] > 0 && !head[1] && head[2] && !head[3]))
        return "UTF-16LE";
    if (memcmp(head, "\xfe\xff", 2) == 0 || (!head[0] && head[1] > 0 && !head[2] && head[3]))
        return "UTF-16BE";
    return NULL;
}

static bool is_zstd(const char *head)
{
    bool skippable_frame = (head[0] & 0xf0) == 0x50 && memcmp(head + 1, "\x2a\x4d\x18", 3) == 0;
    return skippable_frame || memcmp(head, "\x28\xb5\x2f\xfd", 4) == 0;
}

bool source_rewind(struct source *source, struct error *error)
{
    stream_free(source->stream);
    source->stream = open_raw(source);
    int layers = 0;
    for (; layers < MOST_LAYERS; layers++) {
        if (!peek(source, MAGIC_BYTES, error))
            return false;
        const char *encoding = wide_encoding(source->head);
        struct stream *layer;
        if (memcmp(source->head, "\x1f\x8b", 2) == 0)
            layer = stream_gzip(source->stream);
        else if (is_zstd(source->head))
            layer = stream_zstd(source->stream);
        else if (encoding)
            layer = stream_recode(source->stream, encoding, error);
        else
            break;
        if (!layer)
            return false;
        source->stream = layer;
    }
    if (!peek(source, HEAD_BYTES, error))
        return false;
    if (layers && source->options.prefetch) {
        source->stream = stream_prefetch(source->stream);
    } else if (!layers && source->size) {
        stream_free(source->stream);
        source->stream = NULL;
    }
    return true;
}

static bool copy_to_scratch(struct source *source, struct error *error)
{
    int copy = files_open_scratch(error);
    if (copy < 0)
        return false;
    struct stream *pipe = open_raw(source);
    uint64_t size = 0;
    ssize_t got;
    while ((got = stream_fill(pipe, source->head, HEAD_BYTES, error)) > 0) {
        if (!files_write(copy, source->head, (size_t)got)) {
            files_scratch_failed(error);
            break;
        }
        size += (uint64_t)got;
    }
    stream_free(pipe);
    close(source->descriptor);
    source->descriptor = copy;
    source->size = size;
    return got == 0;
}

static bool open_descriptor(struct source *source, const char *path, struct error *error)
{
    struct stat status;
    source->descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (source->descriptor < 0 || fstat(source->descriptor, &status) != 0)
        return error_set_joined(error, "cannot open it: %s; check the path and its permissions",
                                strerror(errno));
    if (isatty(source->descriptor))
        return error_set_joined(error, "it is a terminal; pipe a trace in or name a file");
    off_t position = S_ISREG(status.st_mode) ? lseek(source->descriptor, 0, SEEK_CUR) : -1;
    if (position >= 0 && position < status.st_size) {
        source->start = (uint64_t)position;
        source->size = (uint64_t)(status.st_size - position);
        return true;
    }
#ifdef F_SETPIPE_SZ
    fcntl(source->descriptor, F_SETPIPE_SZ, PIPE_BYTES); /* only a matter of speed */
#endif
    return !source->options.rewindable || copy_to_scratch(source, error);
}

struct source *source_open(const char *path, const struct source_options *options, struct error *error)
{
    struct source *source = alloc_zeroed(1, sizeof *source);
    source->options = *options;
    if (open_descriptor(source, path, error) && source_rewind(source, error))
        return source;
    source_close(source);
    return NULL;
}

struct slice source_head(const struct source *source)
{
    return (struct slice){source->head, source->head_length};
}

uint64_t source_plain_size(const struct source *source)
{
    return source->stream ? 0 : source->size;
}

ssize_t source_read(struct source *source, uint64_t offset, char *data, size_t size, struct error *error)
{
    return source->stream ? stream_fill(source->stream, data, size, error)
                          : read_regular(source, offset, data, size, error);
}

bool source_is_cut(const struct source *source)
{
    return stream_is_cut(source->stream);
}

void source_close(struct source *source)
{
    if (!source)
        return;
    stream_free(source->stream);
    if (source->descriptor >= 0)
        close(source->descriptor);
    free(source);
}
