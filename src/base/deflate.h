/* deflate.h - fast compression through ISA-L, for gzip exports and the pixels of a PNG.
 * A deflater takes under 1 MiB, whatever passes through it. */
#ifndef TRACEPEAK_BASE_DEFLATE_H
#define TRACEPEAK_BASE_DEFLATE_H

#include "base/buffer.h"

/* The header and the checksum around the data. */
enum deflate_wrapper { DEFLATE_GZIP, DEFLATE_ZLIB };

struct deflater;

/* Starts a stream. The caller frees it with deflate_free. */
struct deflater *deflate_new(enum deflate_wrapper wrapper);

/* Compresses `data`, which must be under 4 GiB, and appends what is ready to `out`; that may be nothing.
 * The call with `last` appends all the rest and ends the stream. */
void deflate_add(struct deflater *deflater, struct slice data, bool last, struct buffer *out);

/* Frees the deflater, which may be NULL. */
void deflate_free(struct deflater *deflater);

#endif
