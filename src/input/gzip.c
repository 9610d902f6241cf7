#include "input/gzip.h"

#include "base/alloc.h"
#include "base/error.h"
#include "base/order.h"
#include "input/signature.h"

#include <isa-l/igzip_lib.h>
#include <stdint.h>
#include <string.h>

enum {
    INPUT_BYTES = 128 << 10,
    /* ISA-L mishandles a header that is split between calls, so a member starts with this much at hand. */
    HEADER_BYTES = 16 << 10,
};

enum gzip_place { BETWEEN_MEMBERS, IN_MEMBER, AT_END };

struct gzip {
    struct stream stream;
    struct inflate_state state;
    enum gzip_place place;
    bool below_has_ended;
    uint8_t input[INPUT_BYTES];
};

/* Makes sure of `least` bytes of input, unless it ends before that. */
static bool load_input(struct gzip *gzip, size_t least, struct error *error)
{
    size_t held = gzip->state.avail_in;
    if (held >= least || gzip->below_has_ended)
        return true;
    if (held > 0)
        memmove(gzip->input, gzip->state.next_in, held);

    size_t room = INPUT_BYTES - held;
    ssize_t got = stream_fill(gzip->stream.below, (char *)gzip->input + held, room, error);
    if (got < 0)
        return false;
    gzip->below_has_ended = (size_t)got < room;
    gzip->state.next_in = gzip->input;
    gzip->state.avail_in = (uint32_t)(held + (size_t)got);
    return true;
}

static bool skip_padding(struct gzip *gzip, struct error *error)
{
    struct inflate_state *state = &gzip->state;
    for (;;) {
        if (!load_input(gzip, HEADER_BYTES, error))
            return false;
        if (state->avail_in == 0 || !signature_is_padding((char)*state->next_in))
            return true;
        state->next_in++;
        state->avail_in--;
    }
}

/* Moves into the next member, or to the end. */
static bool find_member(struct gzip *gzip, struct error *error)
{
    if (!skip_padding(gzip, error))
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

static void describe_corruption(int status, struct error *error)
{
    const char *reason = status == ISAL_INCORRECT_CHECKSUM ? "wrong checksum" : "it does not inflate";
    error_set(error, "the gzip data is corrupt (%s), so no figure from it can be trusted", reason);
    error_advise(error, "copy or record the trace again");
}

/* Returns the number of bytes that came out, which may be 0 before the end, or -1 on failure. */
static ssize_t inflate_some(struct gzip *gzip, char *data, size_t size, struct error *error)
{
    if (!load_input(gzip, 1, error))
        return -1;

    /* ISA-L may hold output back, so it is called even without input. */
    struct inflate_state *state = &gzip->state;
    bool had_input = state->avail_in > 0;
    state->next_out = (uint8_t *)data;
    state->avail_out = (uint32_t)MINIMUM(size, UINT32_MAX);
    int status = isal_inflate(state);
    if (status != ISAL_DECOMP_OK) {
        describe_corruption(status, error);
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
