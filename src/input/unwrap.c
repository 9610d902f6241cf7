#include "input/unwrap.h"

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/error.h"
#include "base/order.h"
#include "base/text_match.h"

#include <errno.h>
#include <iconv.h>
#include <isa-l/igzip_lib.h>
#include <stdint.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

/* UTF-16 and UTF-32, which iconv turns into UTF-8 in about 100 KiB */

#define NEVER_UTF8 '\xff'

enum {
    RECODE_INPUT_BYTES = 32 << 10,
    /* Two bytes become at most three, so iconv never runs out of room. */
    RECODE_OUTPUT_BYTES = 2 * RECODE_INPUT_BYTES,
};

struct recode {
    struct stream stream;
    iconv_t converter;
    size_t unit_bytes;
    size_t held;         /* bytes of `input` that are not converted yet */
    struct slice unread; /* part of `output` */
    char input[RECODE_INPUT_BYTES];
    char output[RECODE_OUTPUT_BYTES];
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
        ssize_t got =
            below->read(below, recode->input + recode->held, RECODE_INPUT_BYTES - recode->held, error);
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

/* Telling a wrapping from the first bytes */

#define EXACTLY(bytes) .length = sizeof(bytes) - 1, .least = bytes, .most = bytes
#define BETWEEN(low, high) .length = sizeof(low) - 1, .least = low, .most = high
#define UTF16(order) .wrapping = WRAPPING_WIDE_TEXT, .encoding = {.name = "UTF-16" order, .unit_bytes = 2}
#define UTF32(order) .wrapping = WRAPPING_WIDE_TEXT, .encoding = {.name = "UTF-32" order, .unit_bytes = 4}

/* The first signature that fits is used. */
static const struct signature signatures[] = {
    {EXACTLY("\x1f\x8b"), .wrapping = WRAPPING_GZIP},
    {EXACTLY("\x28\xb5\x2f\xfd"), .wrapping = WRAPPING_ZSTD},
    /* A skippable frame, with which pzstd starts. */
    {BETWEEN("\x50\x2a\x4d\x18", "\x5f\x2a\x4d\x18"), .wrapping = WRAPPING_ZSTD},

    /* Byte order marks. That of UTF-32LE starts like that of UTF-16LE, so it comes first. */
    {EXACTLY("\xff\xfe\x00\x00"), UTF32("LE")},
    {EXACTLY("\x00\x00\xfe\xff"), UTF32("BE")},
    {EXACTLY("\xff\xfe"), UTF16("LE")},
    {EXACTLY("\xfe\xff"), UTF16("BE")},

    /* UTF-16 without a mark: an ASCII character and one below U+0100. {" is 7b 00 22 00, or 00 7b 00 22. */
    {BETWEEN("\x01\x00\x01\x00", "\x7f\x00\xff\x00"), UTF16("LE")},
    {BETWEEN("\x00\x01\x00\x01", "\x00\x7f\x00\xff"), UTF16("BE")},
};

static bool fits(const struct signature *signature, struct slice head)
{
    if (head.length < signature->length)
        return false;
    for (size_t i = 0; i < signature->length; i++) {
        unsigned char byte = (unsigned char)head.data[i];
        if (byte < signature->least[i] || byte > signature->most[i])
            return false;
    }
    return true;
}

const struct signature *signature_find(struct slice head)
{
    static const struct signature none = {.wrapping = WRAPPING_NONE};
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (fits(&signatures[i], head))
            return &signatures[i];
    return &none;
}

/* Whether the byte means nothing after whole compressed data. Tools that write in blocks fill the last one
 * with zeros, and others add a line's end. */
static bool is_padding(char byte)
{
    return byte == '\0' || text_is_space(byte);
}

/* gzip, which ISA-L inflates in about 200 KiB */

enum {
    GZIP_INPUT_BYTES = 128 << 10,
    /* ISA-L mishandles a header that is split between calls, so a member starts with this much at hand. */
    GZIP_HEADER_BYTES = 16 << 10,
};

enum gzip_place { BETWEEN_MEMBERS, IN_MEMBER, AT_END };

struct gzip {
    struct stream stream;
    struct inflate_state state;
    enum gzip_place place;
    bool below_has_ended;
    uint8_t input[GZIP_INPUT_BYTES];
};

/* Makes sure of `least` bytes of input, unless it ends before that. */
static bool load_gzip_input(struct gzip *gzip, size_t least, struct error *error)
{
    size_t held = gzip->state.avail_in;
    if (held >= least || gzip->below_has_ended)
        return true;
    if (held > 0)
        memmove(gzip->input, gzip->state.next_in, held);

    size_t room = GZIP_INPUT_BYTES - held;
    ssize_t got = stream_fill(gzip->stream.below, (char *)gzip->input + held, room, error);
    if (got < 0)
        return false;
    gzip->below_has_ended = (size_t)got < room;
    gzip->state.next_in = gzip->input;
    gzip->state.avail_in = (uint32_t)(held + (size_t)got);
    return true;
}

static bool skip_gzip_padding(struct gzip *gzip, struct error *error)
{
    struct inflate_state *state = &gzip->state;
    for (;;) {
        if (!load_gzip_input(gzip, GZIP_HEADER_BYTES, error))
            return false;
        if (state->avail_in == 0 || !is_padding((char)*state->next_in))
            return true;
        state->next_in++;
        state->avail_in--;
    }
}

/* Moves into the next member, or to the end. */
static bool find_member(struct gzip *gzip, struct error *error)
{
    if (!skip_gzip_padding(gzip, error))
        return false;

    struct slice rest = {.data = (const char *)gzip->state.next_in, .length = gzip->state.avail_in};
    if (signature_find(rest)->wrapping != WRAPPING_GZIP) {
        /* Other bytes may be a member that has lost its header. */
        gzip->stream.cut = rest.length > 0;
        gzip->place = AT_END;
        return true;
    }
    isal_inflate_reset(&gzip->state);
    gzip->state.crc_flag = ISAL_GZIP;
    gzip->place = IN_MEMBER;
    return true;
}

/* Returns the number of bytes that came out, which may be 0 before the end, or -1 on failure. */
static ssize_t inflate_some(struct gzip *gzip, char *data, size_t size, struct error *error)
{
    if (!load_gzip_input(gzip, 1, error))
        return -1;

    /* ISA-L may hold output back, so it is called even without input. */
    struct inflate_state *state = &gzip->state;
    bool had_input = state->avail_in > 0;
    state->next_out = (uint8_t *)data;
    state->avail_out = (uint32_t)MINIMUM(size, UINT32_MAX);
    int status = isal_inflate(state);
    if (status != ISAL_DECOMP_OK) {
        const char *reason = status == ISAL_INCORRECT_CHECKSUM ? "wrong checksum" : "it does not inflate";
        error_set(error, "the gzip data is corrupt (%s), so no figure from it can be trusted", reason);
        error_advise(error, "copy or record the trace again");
        return -1;
    }

    ssize_t inflated = state->next_out - (uint8_t *)data;
    if (state->block_state == ISAL_BLOCK_FINISH) {
        gzip->place = BETWEEN_MEMBERS;
    } else if (inflated == 0 && !had_input) {
        gzip->stream.cut = true;
        gzip->place = AT_END;
    }
    return inflated;
}

static ssize_t read_gzip(struct stream *stream, char *data, size_t size, struct error *error)
{
    struct gzip *gzip = (struct gzip *)stream;
    while (gzip->place != AT_END) {
        if (gzip->place == IN_MEMBER) {
            ssize_t inflated = inflate_some(gzip, data, size, error);
            if (inflated != 0)
                return inflated;
        } else if (!find_member(gzip, error)) {
            return -1;
        }
    }
    return 0;
}

struct stream *gzip_open(struct stream *below)
{
    struct gzip *gzip = alloc_zeroed(1, sizeof *gzip);
    gzip->stream.read = read_gzip;
    gzip->stream.below = below;
    gzip->place = BETWEEN_MEMBERS;
    isal_inflate_init(&gzip->state);
    return &gzip->stream;
}

/* zstd, which libzstd decompresses */

enum {
    ZSTD_INPUT_BYTES = 128 << 10,
    LARGEST_WINDOW_LOG = 31, /* what `zstd --long=31` needs */
};

struct zstd {
    struct stream stream;
    ZSTD_DCtx *context;
    ZSTD_inBuffer pending; /* part of `input` */
    bool in_frame;
    char input[ZSTD_INPUT_BYTES];
};

/* Leaves `pending` empty only at the end of the input. */
static bool load_zstd_input(struct zstd *zstd, struct error *error)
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

static bool skip_zstd_padding(struct zstd *zstd, struct error *error)
{
    for (;;) {
        if (!load_zstd_input(zstd, error))
            return false;
        if (zstd->pending.size == 0 || !is_padding(zstd->input[zstd->pending.pos]))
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
        bool loaded = zstd->in_frame ? load_zstd_input(zstd, error) : skip_zstd_padding(zstd, error);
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
