/* The gzip layer: any number of members, each checked against its checksum. */
#include "input/stream.h"

#include <isa-l/igzip_lib.h>

enum { INPUT_BYTES = 1 << 17 };

struct gzip {
    struct stream stream;
    struct inflate_state state;
    bool in_member, drained, ended;
    uint8_t input[INPUT_BYTES];
};

/* Tops the input up. ISA-L mishandles a header that is split between calls, so each member starts
 * with a generous amount. */
static bool load(struct gzip *gzip, size_t least, struct error *error)
{
    size_t held = gzip->state.avail_in;
    if (held >= least || gzip->drained)
        return true;
    if (held)
        memmove(gzip->input, gzip->state.next_in, held);
    ssize_t got = stream_fill(gzip->stream.below, (char *)gzip->input + held, INPUT_BYTES - held, error);
    if (got < 0)
        return false;
    gzip->drained = (size_t)got < INPUT_BYTES - held;
    gzip->state.next_in = gzip->input;
    gzip->state.avail_in = (uint32_t)(held + (size_t)got);
    return true;
}

static bool start_member(struct gzip *gzip, struct error *error)
{
    struct inflate_state *state = &gzip->state;
    /* Zeros after a member are padding. */
    for (;; state->next_in++, state->avail_in--) {
        if (!load(gzip, INPUT_BYTES / 8, error))
            return false;
        if (!state->avail_in || *state->next_in)
            break;
    }
    if (state->avail_in < 2 || state->next_in[0] != 0x1f || state->next_in[1] != 0x8b) {
        gzip->stream.cut = state->avail_in > 0;
        gzip->ended = true;
        return true;
    }
    isal_inflate_reset(state);
    state->crc_flag = ISAL_GZIP;
    gzip->in_member = true;
    return true;
}

static ssize_t read_gzip(struct stream *stream, char *data, size_t size, struct error *error)
{
    struct gzip *gzip = (struct gzip *)stream;
    struct inflate_state *state = &gzip->state;
    while (!gzip->ended) {
        if (!(gzip->in_member ? load(gzip, 1, error) : start_member(gzip, error)))
            return -1;
        if (gzip->ended)
            break;
        bool starved = !state->avail_in;
        state->next_out = (uint8_t *)data;
        state->avail_out = (uint32_t)MINIMUM(size, UINT32_MAX);
        int status = isal_inflate(state);
        if (status != ISAL_DECOMP_OK) {
            error_set_joined(
                error,
                "the gzip data is corrupt (%s), so no figure from it can be trusted; copy or record "
                "the trace again",
                status == ISAL_INCORRECT_CHECKSUM ? "wrong checksum" : "it does not inflate");
            return -1;
        }
        gzip->in_member = state->block_state != ISAL_BLOCK_FINISH;
        if (state->next_out > (uint8_t *)data)
            return state->next_out - (uint8_t *)data;
        if (starved && gzip->in_member)
            stream->cut = gzip->ended = true;
    }
    return 0;
}

struct stream *stream_gzip(struct stream *below)
{
    struct gzip *gzip = alloc_zeroed(1, sizeof *gzip);
    gzip->stream.read = read_gzip;
    gzip->stream.below = below;
    isal_inflate_init(&gzip->state);
    return &gzip->stream;
}
