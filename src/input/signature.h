/* signature.h - tells compression and wide encodings from a file's first bytes. Its name plays no part. */
#ifndef TRACEPEAK_INPUT_SIGNATURE_H
#define TRACEPEAK_INPUT_SIGNATURE_H

#include "base/buffer.h"
#include "input/recode.h"

/* No signature is longer. */
enum { SIGNATURE_BYTES = 4 };

enum wrapping {
    WRAPPING_NONE, /* UTF-8 text or binary data, to be read as it is */
    WRAPPING_GZIP,
    WRAPPING_ZSTD,
    WRAPPING_WIDE_TEXT,
};

struct signature {
    /* Each of the first `length` bytes lies from its `least` to its `most`. */
    size_t length;
    unsigned char least[SIGNATURE_BYTES + 1]; /* written as a string, which ends in a NUL */
    unsigned char most[SIGNATURE_BYTES + 1];
    enum wrapping wrapping;
    struct encoding encoding; /* of wide text */
};

/* The signature that `head` starts with, or else one of WRAPPING_NONE. The result is static. */
const struct signature *signature_find(struct slice head);

/* Whether the byte means nothing after whole compressed data. Tools that write in blocks fill the last one
 * with zeros, and others add a line's end. */
bool signature_is_padding(char byte);

#endif
