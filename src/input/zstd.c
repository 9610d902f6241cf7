#include "input/zstd.h"

#include "base/alloc.h"
#include "base/error.h"
#include "input/signature.h"

#include <zstd.h>
#include <zstd_errors.h>

enum {
    INPUT_BYTES = 128 << 10,
    LARGEST_WINDOW_LOG = 31, /* what `zstd --long=31` needs */
};

struct zstd {
    struct stream stream;
    ZSTD_DCtx *context;
    ZSTD_inBuffer pending; /* part of `input` */
    bool in_frame;
    char input[INPUT_BYTES];
};

/* Leaves `pending` empty only at the end of the input. */
static bool load_input(struct zstd *zstd, struct error *error)
{
    if (zstd->pending.pos < zstd->pending.size)
        return true;
    struct stream *below = zstd->stream.below;
    ssize_t got = below->read(below, zstd->input, sizeof zstd->input, error);
    if (got < 0)
        return false;
    zstd->pending = (ZSTD_inBuffer){.src = zstd->input, .size = (size_t)got};
    return true;
}

static bool skip_padding(struct zstd *zstd, struct error *error)
{
    for (;;) {
        if (!load_input(zstd, error))
            return false;
        if (zstd->pending.size == 0 || !signature_is_padding(zstd->input[zstd->pending.pos]))
            return true;
        zstd->pending.pos++;
    }
}

static bool decompress_some(struct zstd *zstd, ZSTD_outBuffer *out, struct error *error)
{
    size_t status = ZSTD_decompressStream(zstd->context, out, &zstd->pending);
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
        alloc_fail();
    if (ZSTD_isError(status)) {
        error_set(error, "the zstd data is corrupt (%s), so no figure from it can be trusted",
                  ZSTD_getErrorName(status));
        error_advise(error, "copy or record the trace again");
        return false;
    }
    /* The status is 0 once a frame is whole and all of its output has been given. */
    zstd->in_frame = status != 0;
    return true;
}

static ssize_t read_zstd(struct stream *stream, char *data, size_t size, struct error *error)
{
    struct zstd *zstd = (struct zstd *)stream;
    ZSTD_outBuffer out = {.dst = data, .size = size};
    while (!stream->cut) {
        bool loaded = zstd->in_frame ? load_input(zstd, error) : skip_padding(zstd, error);
        if (!loaded)
            return -1;
        bool has_input = zstd->pending.size > 0;
        if (!has_input && !zstd->in_frame)
            return 0;

        /* zstd may hold output back, so within a frame it is called even without input. */
        if (!decompress_some(zstd, &out, error))
            return -1;
        if (out.pos > 0)
            return (ssize_t)out.pos;
        if (!has_input && zstd->in_frame)
            stream->cut = true;
    }
    return 0;
}

static void release_zstd(struct stream *stream)
{
    struct zstd *zstd = (struct zstd *)stream;
    ZSTD_freeDCtx(zstd->context);
}

struct stream *zstd_open(struct stream *below)
{
    struct zstd *zstd = alloc_zeroed(1, sizeof *zstd);
    zstd->stream.read = read_zstd;
    zstd->stream.release = release_zstd;
    zstd->stream.below = below;
    zstd->context = alloc_check(ZSTD_createDCtx());
    ZSTD_DCtx_setParameter(zstd->context, ZSTD_d_windowLogMax, LARGEST_WINDOW_LOG);
    return &zstd->stream;
}
