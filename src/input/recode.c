#include "input/recode.h"

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/order.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <string.h>

#define NEVER_UTF8 '\xff'

enum {
    INPUT_BYTES = 32 << 10,
    /* Two bytes become at most three, so iconv never runs out of room. */
    OUTPUT_BYTES = 2 * INPUT_BYTES,
};

struct recode {
    struct stream stream;
    iconv_t converter;
    size_t unit_bytes;
    size_t held;         /* bytes of `input` that are not converted yet */
    struct slice unread; /* part of `output` */
    char input[INPUT_BYTES];
    char output[OUTPUT_BYTES];
};

/* Converts all of the input but an unfinished character at its end, which moves to the front. */
static void convert(struct recode *recode)
{
    char *in = recode->input;
    char *out = recode->output;
    size_t room = sizeof recode->output;
    for (;;) {
        size_t status = iconv(recode->converter, &in, &recode->held, &out, &room);
        bool at_bad_unit = status == (size_t)-1 && errno == EILSEQ;
        if (!at_bad_unit)
            break;
        /* One bad unit is damage to one event, which the reader must see. Failing here would lose the whole
         * trace, and iconv's //IGNORE would hide it. */
        *out = NEVER_UTF8;
        out++;
        room--;
        in += recode->unit_bytes;
        recode->held -= recode->unit_bytes;
    }
    memmove(recode->input, in, recode->held);
    recode->unread = slice_between(recode->output, out);
}

static ssize_t read_recoded(struct stream *stream, char *data, size_t size, struct error *error)
{
    struct recode *recode = (struct recode *)stream;
    struct stream *below = stream->below;
    while (recode->unread.length == 0) {
        ssize_t got = below->read(below, recode->input + recode->held, INPUT_BYTES - recode->held, error);
        if (got <= 0)
            return got;
        recode->held += (size_t)got;
        convert(recode);
    }
    size_t count = MINIMUM(size, recode->unread.length);
    memcpy(data, recode->unread.data, count);
    recode->unread = slice_after(recode->unread, count);
    return (ssize_t)count;
}

static void release_recode(struct stream *stream)
{
    struct recode *recode = (struct recode *)stream;
    iconv_close(recode->converter);
}

struct stream *recode_open(struct stream *below, struct encoding encoding, struct error *error)
{
    iconv_t converter = iconv_open("UTF-8", encoding.name);
    if ((intptr_t)converter == -1) {
        error_set(error, "it is %s text, which this system cannot convert", encoding.name);
        error_advise(error, "save it as UTF-8");
        return NULL;
    }
    struct recode *recode = alloc_zeroed(1, sizeof *recode);
    recode->stream.read = read_recoded;
    recode->stream.release = release_recode;
    recode->stream.below = below;
    recode->converter = converter;
    recode->unit_bytes = encoding.unit_bytes;
    return &recode->stream;
}
