/* unwrap.h - the layers of a stream that undo compression and wide encodings, and the signatures that tell
 * which one is needed. */
#ifndef TRACEPEAK_INPUT_UNWRAP_H
#define TRACEPEAK_INPUT_UNWRAP_H

#include "base/buffer.h"
#include "base/error.h"
#include "input/stream.h"

/* UTF-16 and UTF-32, which iconv turns into UTF-8 in about 100 KiB */

struct encoding {
    const char *name; /* as iconv knows it */
    size_t unit_bytes;
};

/* Takes over `below`. A unit that is no character, such as a lone surrogate, becomes the byte 0xff, and part
 * of a character at the end is dropped. A byte order mark is converted like any other character.
 * Returns NULL and fills `error` if the system lacks the encoding; `below` then stays the caller's. */
struct stream *recode_open(struct stream *below, struct encoding encoding, struct error *error);

/* Telling a wrapping from the first bytes. A file's name plays no part. */

/* No signature is longer than this. */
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

/* gzip, which ISA-L inflates in about 200 KiB */

/* Takes over `below`. Reads any number of members, and fails on one that is corrupt or has a wrong checksum.
 * Zeros after a member are passed over. The stream is cut if a member ends early, or other bytes follow it.
 */
struct stream *gzip_open(struct stream *below);

/* zstd. Memory follows the window that a frame asks for, up to 2 GiB. */

/* Takes over `below`. Reads any number of frames, and fails on one that is corrupt or has a wrong checksum,
 * and on bytes that are no frame. The stream is cut if a frame ends early. */
struct stream *zstd_open(struct stream *below);

#endif
