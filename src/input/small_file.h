/* small_file.h - reads all of a small text, such as a rules file or a saved summary. */
#ifndef TRACEPEAK_INPUT_SMALL_FILE_H
#define TRACEPEAK_INPUT_SMALL_FILE_H

#include "base/buffer.h"
#include "base/error.h"

/* Appends the text as UTF-8 without a byte order mark. The error does not name the path. */
bool small_file_read(const char *path, struct buffer *text, struct error *error);

#endif
