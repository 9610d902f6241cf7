/* source.h - a file, pipe or standard input as UTF-8 text, whatever its compression and encoding. */
#ifndef TRACEPEAK_INPUT_SOURCE_H
#define TRACEPEAK_INPUT_SOURCE_H

#include "base/buffer.h"
#include "base/error.h"

#include <stdatomic.h>
#include <stdint.h>
#include <sys/types.h>

struct source_options {
    bool prefetch;              /* decompress on a second thread */
    bool rewindable;            /* copy a pipe to a scratch file, so that source_rewind works */
    _Atomic uint64_t *progress; /* gains each byte read from the file; may be NULL */
};

struct source;

/* "-" is standard input. NULL on failure. */
struct source *source_open(const char *path, const struct source_options *options, struct error *error);
/* The start of the text: all of it, or 64 KiB. */
struct slice source_head(const struct source *source);
/* The size of a plain file, which many threads can read at any offset; 0 for any other source. */
uint64_t source_plain_size(const struct source *source);
/* Fills `data` unless the text ends; -1 on failure. Only a plain file heeds `offset`: the others go on
 * where they were. */
ssize_t source_read(struct source *source, uint64_t offset, char *data, size_t size, struct error *error);
/* After the end was read: whether the compressed data stopped before its own end. */
bool source_is_cut(const struct source *source);
bool source_rewind(struct source *source, struct error *error);
/* Accepts NULL. */
void source_close(struct source *source);

#endif
