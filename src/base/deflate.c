#include "base/deflate.h"

#include "base/alloc.h"

#include <isa-l/igzip_lib.h>
#include <stdint.h>

enum {
    LEVEL = 2, /* of 0 to 3; the size of `work` must match it */
    READY_BYTES = 64 << 10,
};

struct deflater {
    struct isal_zstream stream;
    uint8_t work[ISAL_DEF_LVL2_DEFAULT];
    uint8_t ready[READY_BYTES];
};

struct deflater *deflate_new(enum deflate_wrapper wrapper)
{
    struct deflater *deflater = alloc_zeroed(1, sizeof *deflater);
    isal_deflate_init(&deflater->stream);
    deflater->stream.gzip_flag = wrapper == DEFLATE_GZIP ? IGZIP_GZIP : IGZIP_ZLIB;
    deflater->stream.level = LEVEL;
    deflater->stream.level_buf = deflater->work;
    deflater->stream.level_buf_size = sizeof deflater->work;
    return deflater;
}

/* Runs ISA-L until it wants more input or `ready` is full. */
static void deflate_some(struct deflater *deflater, struct buffer *out)
{
    struct isal_zstream *stream = &deflater->stream;
    stream->next_out = deflater->ready;
    stream->avail_out = READY_BYTES;
    int status = isal_deflate(stream);
    if (status != COMP_OK)
        abort(); /* only wrong settings make it fail */
    buffer_append(out, deflater->ready, READY_BYTES - stream->avail_out);
}

void deflate_add(struct deflater *deflater, struct slice data, bool last, struct buffer *out)
{
    struct isal_zstream *stream = &deflater->stream;
    stream->next_in = (uint8_t *)data.data; /* ISA-L lacks the const, but only reads */
    stream->avail_in = (uint32_t)data.length;
    stream->end_of_stream = last ? 1 : 0;
    do {
        deflate_some(deflater, out);
    } while (stream->avail_in > 0);
    while (last && stream->internal_state.state != ZSTATE_END)
        deflate_some(deflater, out);
}

void deflate_free(struct deflater *deflater)
{
    free(deflater);
}
