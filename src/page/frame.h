/* frame.h - the start and the end of an HTML file that stands alone: it has its style in it, and its policy
 * forbids the browser any request. */
#ifndef TRACEPEAK_PAGE_FRAME_H
#define TRACEPEAK_PAGE_FRAME_H

#include "base/buffer.h"

#include <stdbool.h>

/* Whether the file starts as frame_open starts one, and so is a page or an index that tracepeak wrote. */
bool frame_is_in_file(const char *path);

/* Appends all up to and with the heading. `subtitle` may be NULL. */
void frame_open(struct buffer *out, const char *title, const char *subtitle);

void frame_close(struct buffer *out);

#endif
