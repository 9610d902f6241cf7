/* zstd.h - the layer that decompresses zstd. Memory follows the window that a frame asks for, up to 2 GiB. */
#ifndef TRACEPEAK_INPUT_ZSTD_H
#define TRACEPEAK_INPUT_ZSTD_H

#include "input/stream.h"

/* Takes over `below`. Reads any number of frames, and fails on one that is corrupt or has a wrong checksum,
 * and on bytes that are no frame. The stream is cut if a frame ends early. */
struct stream *zstd_open(struct stream *below);

#endif
