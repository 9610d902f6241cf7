/* deflate.h - fast compression through ISA-L, for gzip exports and the pixels of a PNG. */
#ifndef TRACEPEAK_BASE_DEFLATE_H
#define TRACEPEAK_BASE_DEFLATE_H

#include "base/buffer.h"

enum deflate_wrapper { DEFLATE_GZIP, DEFLATE_ZLIB };

struct deflater;

struct deflater *deflate_new(enum deflate_wrapper wrapper);
/* Appends what is ready to `out`. The call with `last` ends the stream. Takes under 4 GiB at a time. */
void deflate_add(struct deflater *deflater, struct slice data, bool last, struct buffer *out);
/* Accepts NULL. */
void deflate_free(struct deflater *deflater);

#endif
