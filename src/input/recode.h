/* recode.h - the layer that turns UTF-16 or UTF-32 into UTF-8 through iconv, in about 100 KiB. */
#ifndef TRACEPEAK_INPUT_RECODE_H
#define TRACEPEAK_INPUT_RECODE_H

#include "base/error.h"
#include "input/stream.h"

struct encoding {
    const char *name; /* as iconv knows it */
    size_t unit_bytes;
};

/* Takes over `below`. A unit that is no character, such as a lone surrogate, becomes the byte 0xff, and part
 * of a character at the end is dropped. A byte order mark is converted like any other character.
 * Returns NULL and fills `error` if the system lacks the encoding; `below` then stays the caller's. */
struct stream *recode_open(struct stream *below, struct encoding encoding, struct error *error);

#endif
