/* The zstd layer: any number of frames, each checked against its checksum if it has one. */
#include "input/stream.h"

#include <zstd.h>
#include <zstd_errors.h>

/* What `zstd --long=31` needs. Memory is taken only for the window that a frame asks for. */
enum { LARGEST_WINDOW_LOG = 31 };

struct zstd {
    struct stream stream;
    ZSTD_DCtx *context;
    ZSTD_inBuffer pending;
    bool in_frame;
    char input[1 << 17];
};

static ssize_t read_zstd(struct stream *stream, char *data, size_t size, struct error *error)
{
    struct zstd *zstd = (struct zstd *)stream;
    ZSTD_outBuffer out = {data, size, 0};
    while (!out.pos) {
        if (zstd->pending.pos == zstd->pending.size) {
            ssize_t got = stream->below->read(stream->below, zstd->input, sizeof zstd->input, error);
            if (got < 0 || (!got && !zstd->in_frame))
                return got;
            zstd->pending = (ZSTD_inBuffer){zstd->input, (size_t)got, 0};
        }
        size_t status = ZSTD_decompressStream(zstd->context, &out, &zstd->pending);
        if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
            alloc_fail();
        if (ZSTD_isError(status)) {
            error_set_joined(
                error,
                "the zstd data is corrupt (%s), so no figure from it can be trusted; copy or record "
                "the trace again",
                ZSTD_getErrorName(status));
            return -1;
        }
        zstd->in_frame = status != 0;
        if (!out.pos && !zstd->pending.size) {
            stream->cut = zstd->in_frame;
            zstd->in_frame = false;
            break;
        }
    }
    return (ssize_t)out.pos;
}

static void release_zstd(struct stream *stream)
{
    ZSTD_freeDCtx(((struct zstd *)stream)->context);
}

struct stream *stream_zstd(struct stream *below)
{
    struct zstd *zstd = alloc_zeroed(1, sizeof *zstd);
    zstd->stream.read = read_zstd;
    zstd->stream.release = release_zstd;
    zstd->stream.below = below;
    zstd->context = alloc_check(ZSTD_createDCtx());
    ZSTD_DCtx_setParameter(zstd->context, ZSTD_d_windowLogMax, LARGEST_WINDOW_LOG);
    return &zstd->stream;
}
