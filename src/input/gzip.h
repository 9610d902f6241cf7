/* gzip.h - the layer that inflates gzip through ISA-L, in about 200 KiB. */
#ifndef TRACEPEAK_INPUT_GZIP_H
#define TRACEPEAK_INPUT_GZIP_H

#include "input/stream.h"

/* Takes over `below`. Reads any number of members, and fails on one that is corrupt or has a wrong checksum.
 * Zeros after a member are passed over. The stream is cut if a member ends early, or other bytes follow it.
 */
struct stream *gzip_open(struct stream *below);

#endif
