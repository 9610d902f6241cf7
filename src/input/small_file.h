/* small_file.h - reads all of a small text into memory, such as a rules file or a saved summary. */
#ifndef TRACEPEAK_INPUT_SMALL_FILE_H
#define TRACEPEAK_INPUT_SMALL_FILE_H

#include "base/buffer.h"
#include "base/error.h"

/* Appends the content, as source.h defines it, to `text`. Returns false and appends nothing if the file
 * cannot be read, is cut short or holds 64 MiB or more; `error` then says why, but does not name the path. */
bool small_file_read(const char *path, struct buffer *text, struct error *error);

#endif
