#include "input/source.h"

#include "base/alloc.h"
#include "input/infile.h"
#include "input/stream.h"
#include "input/unwrap.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    HEAD_BYTES = 64 << 10,
    /* Three layers are enough for wide text that was compressed twice. Without a limit, a file that inflates
     * to itself would never end. */
    MOST_WRAPPINGS = 3,
};

struct source {
    struct infile file;
    bool prefetch;
    struct stream *stream; /* NULL for a plain file */
    bool is_wrapped;
    size_t mark_length;
    struct slice head; /* part of `first_bytes` */
    char first_bytes[HEAD_BYTES];
};

/* Returns NULL and fills `error` on failure; `below` then stays the caller's. */
static struct stream *open_layer(const struct signature *signature, struct stream *below, struct error *error)
{
    switch (signature->wrapping) {
    case WRAPPING_GZIP:
        return gzip_open(below);
    case WRAPPING_ZSTD:
        return zstd_open(below);
    case WRAPPING_WIDE_TEXT:
        return recode_open(below, signature->encoding, error);
    case WRAPPING_NONE:
        break;
    }
    return below;
}

/* Adds a layer to the stream for each wrapping, from the outside in. */
static bool unwrap(struct source *source, struct error *error)
{
    source->is_wrapped = false;
    for (int depth = 0; depth < MOST_WRAPPINGS; depth++) {
        char bytes[SIGNATURE_BYTES];
        ssize_t got = stream_fill(source->stream, bytes, sizeof bytes, error);
        if (got < 0)
            return false;
        struct slice start = {.data = bytes, .length = (size_t)got};
        source->stream = stream_put_back(source->stream, start);

        const struct signature *signature = signature_find(start);
        if (signature->wrapping == WRAPPING_NONE)
            break;
        struct stream *layer = open_layer(signature, source->stream, error);
        if (!layer)
            return false;
        source->stream = layer;
        source->is_wrapped = true;
    }
    return true;
}

/* Reads the head, and puts it back without its byte order mark. That of wide text is UTF-8 too by now. */
static bool read_head(struct source *source, struct error *error)
{
    ssize_t got = stream_fill(source->stream, source->first_bytes, HEAD_BYTES, error);
    if (got < 0)
        return false;
    struct slice start = {.data = source->first_bytes, .length = (size_t)got};
    source->mark_length = slice_starts(start, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    source->head = slice_after(start, source->mark_length);
    source->stream = stream_put_back(source->stream, source->head);
    return true;
}

bool source_rewind(struct source *source, struct error *error)
{
    stream_free(source->stream);
    source->stream = infile_stream(&source->file);
    if (!unwrap(source, error))
        return false;
    if (!read_head(source, error))
        return false;

    bool is_plain = !source->is_wrapped && infile_is_regular(&source->file);
    if (is_plain) {
        stream_free(source->stream);
        source->stream = NULL;
    } else if (source->is_wrapped && source->prefetch) {
        source->stream = prefetch_open(source->stream);
    }
    return true;
}

struct source *source_open(const char *path, const struct source_options *options, struct error *error)
{
    struct source *source = alloc_zeroed(1, sizeof *source);
    source->prefetch = options->prefetch;
    bool opened = infile_open(&source->file, path, options->progress, error);
    if (opened && options->rewindable)
        opened = infile_make_regular(&source->file, error);
    if (!opened || !source_rewind(source, error)) {
        source_close(source);
        return NULL;
    }
    return source;
}

struct slice source_head(const struct source *source)
{
    return source->head;
}

uint64_t source_start(const struct source *source)
{
    return source->mark_length;
}

uint64_t source_plain_size(const struct source *source)
{
    return source->stream ? 0 : source->file.size;
}

ssize_t source_read(struct source *source, uint64_t offset, char *data, size_t size, struct error *error)
{
    if (source->stream)
        return stream_fill(source->stream, data, size, error);
    return infile_read_at(&source->file, offset, data, size, error);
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
    infile_close(&source->file);
    free(source);
}
