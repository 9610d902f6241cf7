/* spelling.h - turns the names and shapes of a Chrome trace into the form in which they are shown.
 * These run once for each distinct text of a batch, not for each event. */
#ifndef TRACEPEAK_FORMATS_CHROME_SPELLING_H
#define TRACEPEAK_FORMATS_CHROME_SPELLING_H

#include "base/buffer.h"

/* Appends a span's name, with the backslashes of a Windows path and a built-in's last bracket restored. */
void spelling_append_name(struct buffer *out, struct slice name);

/* Appends the text of "Input Dims" as printable ASCII without spaces, so that the layout of the file does
 * not tell equal shapes apart. */
void spelling_append_shapes(struct buffer *out, struct slice shapes);

#endif
