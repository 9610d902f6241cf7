/* frame.h - the start and the end of an HTML file that stands alone: it has its style in it, and its policy
 * forbids the browser any request. All of these append to `out`. */
#ifndef TRACEPEAK_PAGE_FRAME_H
#define TRACEPEAK_PAGE_FRAME_H

#include "base/buffer.h"

/* Up to and with the heading. `subtitle` may be NULL. */
void frame_open(struct buffer *out, const char *title, const char *subtitle);

void frame_close(struct buffer *out);

#endif
