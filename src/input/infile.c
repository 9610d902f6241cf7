#include "input/infile.h"

#include "base/alloc.h"
#include "base/files.h"
#include "base/order.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PIPE_BYTES = 1 << 20,
    COPY_BYTES = 64 << 10,
    PATIENCE_MILLISECONDS = 100, /* how long a silent pipe can hold up stream_free */
};

struct infile_stream {
    struct stream stream;
    const struct infile *file;
    uint64_t offset;
    bool ended;
};

bool infile_is_regular(const struct infile *file)
{
    return file->size > 0;
}

static void count_progress(const struct infile *file, size_t bytes)
{
    if (file->progress)
        atomic_fetch_add_explicit(file->progress, bytes, memory_order_relaxed);
}

static void describe_read_failure(int cause, struct error *error)
{
    error_set(error, "cannot read it: %s", strerror(cause));
    error_advise(error, "check the file and the disk that holds it");
}

static bool has_shrunk(const struct infile *file)
{
    struct stat status;
    if (fstat(file->descriptor, &status) != 0)
        return false;
    return (uint64_t)status.st_size < file->start + file->size;
}

ssize_t infile_read_at(const struct infile *file, uint64_t offset, char *data, size_t size,
                       struct error *error)
{
    if (offset >= file->size)
        return 0;
    size_t length = (size_t)MINIMUM(size, file->size - offset);
    if (files_read_at(file->descriptor, data, length, file->start + offset)) {
        count_progress(file, length);
        return (ssize_t)length;
    }

    int cause = errno;
    if (has_shrunk(file)) {
        error_set(error, "the file shrank while it was read");
        error_advise(error, "try again when nothing is writing it");
    } else {
        describe_read_failure(cause, error);
    }
    return -1;
}

/* A read that blocked could not be stopped when the stream is freed, so this waits in short turns. */
static ssize_t read_pipe(struct infile_stream *layer, char *data, size_t size, struct error *error)
{
    struct pollfd request = {.fd = layer->file->descriptor, .events = POLLIN};
    while (!layer->stream.abandoned) {
        int ready = poll(&request, 1, PATIENCE_MILLISECONDS);
        if (ready == 0)
            continue;
        ssize_t got = read(request.fd, data, size);
        if (got >= 0) {
            count_progress(layer->file, (size_t)got);
            return got;
        }
        if (errno != EINTR && errno != EAGAIN) {
            describe_read_failure(errno, error);
            return -1;
        }
    }
    return 0;
}

static ssize_t read_infile(struct stream *stream, char *data, size_t size, struct error *error)
{
    struct infile_stream *layer = (struct infile_stream *)stream;
    /* A named pipe would go on if another writer opened it. */
    if (layer->ended)
        return 0;

    ssize_t got;
    if (infile_is_regular(layer->file))
        got = infile_read_at(layer->file, layer->offset, data, size, error);
    else
        got = read_pipe(layer, data, size, error);
    if (got > 0)
        layer->offset += (uint64_t)got;
    layer->ended = got == 0;
    return got;
}

struct stream *infile_stream(const struct infile *file)
{
    struct infile_stream *layer = alloc_zeroed(1, sizeof *layer);
    layer->stream.read = read_infile;
    layer->file = file;
    return &layer->stream;
}

static bool copy_stream(struct stream *from, struct infile *to, struct error *error)
{
    char block[COPY_BYTES];
    for (;;) {
        ssize_t got = stream_fill(from, block, sizeof block, error);
        if (got < 0)
            return false;
        if (got == 0)
            return true;
        if (!files_write(to->descriptor, block, (size_t)got)) {
            files_describe_scratch_failure(error);
            return false;
        }
        to->size += (uint64_t)got;
    }
}

bool infile_make_regular(struct infile *file, struct error *error)
{
    if (infile_is_regular(file))
        return true;
    struct infile copy = {.descriptor = files_open_scratch(error), .progress = file->progress};
    if (copy.descriptor < 0)
        return false;

    struct stream *original = infile_stream(file);
    bool copied = copy_stream(original, &copy, error);
    stream_free(original);
    infile_close(file);
    *file = copy;
    return copied;
}

bool infile_open(struct infile *file, const char *path, _Atomic uint64_t *progress, struct error *error)
{
    *file = (struct infile){.progress = progress};
    if (strcmp(path, "-") == 0)
        file->descriptor = dup(STDIN_FILENO);
    else
        file->descriptor = open(path, O_RDONLY | O_CLOEXEC);

    struct stat status;
    if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0) {
        error_set(error, "cannot open it: %s", strerror(errno));
        error_advise(error, "check the path and its permissions");
        return false;
    }
    if (isatty(file->descriptor)) {
        error_set(error, "it is a terminal");
        error_advise(error, "pipe a trace in or name a file");
        return false;
    }
    /* The size stays 0 for a pipe, and for a file like those of /proc, which claim to be empty. */
    off_t position = S_ISREG(status.st_mode) ? lseek(file->descriptor, 0, SEEK_CUR) : -1;
    if (position >= 0 && position < status.st_size) {
        file->start = (uint64_t)position;
        file->size = (uint64_t)(status.st_size - position);
    }
#ifdef F_SETPIPE_SZ
    /* A larger pipe is only faster, so a refusal does no harm. */
    if (!infile_is_regular(file))
        fcntl(file->descriptor, F_SETPIPE_SZ, PIPE_BYTES);
#endif
    return true;
}

void infile_close(struct infile *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}
