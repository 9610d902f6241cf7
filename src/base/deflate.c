#include "base/deflate.h"

#include "base/alloc.h"

#include <isa-l/igzip_lib.h>

struct deflater {
    struct isal_zstream stream;
    uint8_t work[ISAL_DEF_LVL2_DEFAULT];
    uint8_t ready[1 << 16];
};

struct deflater *deflate_new(enum deflate_wrapper wrapper)
{
    struct deflater *deflater = alloc_zeroed(1, sizeof *deflater);
    isal_deflate_init(&deflater->stream);
    deflater->stream.gzip_flag = wrapper == DEFLATE_GZIP ? IGZIP_GZIP : IGZIP_ZLIB;
    deflater->stream.level = 2;
    deflater->stream.level_buf = deflater->work;
    deflater->stream.level_buf_size = sizeof deflater->work;
    return deflater;
}

void deflate_add(struct deflater *deflater, struct slice data, bool last, struct buffer *out)
{
    struct isal_zstream *stream = &deflater->stream;
    stream->next_in = (uint8_t *)data.data;
    stream->avail_in = (uint32_t)data.length;
    stream->end_of_stream = last;
    do {
        stream->next_out = deflater->ready;
        stream->avail_out = sizeof deflater->ready;
        if (isal_deflate(stream) != COMP_OK)
            abort(); /* only wrong settings make it fail */
        buffer_append(out, deflater->ready, sizeof deflater->ready - stream->avail_out);
    } while (stream->avail_in || (last && stream->internal_state.state != ZSTATE_END));
}

void deflate_free(struct deflater *deflater)
{
    free(deflater);
}
