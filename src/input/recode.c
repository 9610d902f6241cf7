/* The layer that turns UTF-16 or UTF-32 into UTF-8, through iconv. */
#include "input/stream.h"

#include <errno.h>
#include <iconv.h>

enum { INPUT_BYTES = 1 << 15 };

struct recode {
    struct stream stream;
    iconv_t converter;
    size_t unit, held, ready, given;
    char input[INPUT_BYTES], output[2 * INPUT_BYTES];
};

static void convert(struct recode *recode)
{
    char *in = recode->input, *out = recode->output;
    size_t room = sizeof recode->output;
    while (iconv(recode->converter, &in, &recode->held, &out, &room) == (size_t)-1 && errno == EILSEQ) {
        /* A byte that is never UTF-8, so that the reader sees the damage. */
        *out++ = '\xff';
        room--;
        in += recode->unit;
        recode->held -= recode->unit;
    }
    memmove(recode->input, in, recode->held);
    recode->ready = (size_t)(out - recode->output);
    recode->given = 0;
}

static ssize_t read_recoded(struct stream *stream, char *data, size_t size, struct error *error)
{
    struct recode *recode = (struct recode *)stream;
    while (recode->given == recode->ready) {
        ssize_t got = stream->below->read(stream->below, recode->input + recode->held,
                                          INPUT_BYTES - recode->held, error);
        if (got <= 0)
            return got;
        recode->held += (size_t)got;
        convert(recode);
    }
    size_t count = MINIMUM(size, recode->ready - recode->given);
    memcpy(data, recode->output + recode->given, count);
    recode->given += count;
    return (ssize_t)count;
}

static void release_recoder(struct stream *stream)
{
    iconv_close(((struct recode *)stream)->converter);
}

struct stream *stream_recode(struct stream *below, const char *encoding, struct error *error)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        error_set_joined(error, "it is %s text, which this system cannot convert; save it as UTF-8",
                         encoding);
        return NULL;
    }
    struct recode *recode = alloc_zeroed(1, sizeof *recode);
    recode->stream.read = read_recoded;
    recode->stream.release = release_recoder;
    recode->stream.below = below;
    recode->converter = converter;
    recode->unit = strstr(encoding, "32") ? 4 : 2;
    return &recode->stream;
}
