/* source.h - the content of a file, a pipe or standard input, whatever its compression and encoding.
 * Up to three wrappings are taken off: gzip, zstd, and UTF-16 or UTF-32, which become UTF-8. Anything else,
 * binary data too, passes unchanged. Memory does not depend on the size of the file.
 *
 * The content starts after a byte order mark. Offsets count unwrapped bytes, the mark included, so that in a
 * plain file they are those that an editor shows. No error names the path. */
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

/* "-" is standard input. Reads the head, so it waits for a pipe. Returns NULL and fills `error` on failure.
 */
struct source *source_open(const char *path, const struct source_options *options, struct error *error);

/* The start of the content: all of it, or about 64 KiB. It is read again by source_read, and stays valid
 * until source_rewind or source_close. */
struct slice source_head(const struct source *source);

/* The offset of the content's first byte: 3 after a byte order mark, or else 0. */
uint64_t source_start(const struct source *source);

/* The size of a plain file, one that is regular and has no wrapping; 0 for any other source. */
uint64_t source_plain_size(const struct source *source);

/* Fills `data` unless the content ends, and returns the number of bytes. Returns -1 and fills `error` on
 * failure. Many threads can read a plain file, at any offset. Any other source is for one thread, and goes on
 * where it was whatever `offset` says. */
ssize_t source_read(struct source *source, uint64_t offset, char *data, size_t size, struct error *error);

/* Whether the compressed data stopped before its own end. Ask only after the end was read. */
bool source_is_cut(const struct source *source);

/* Goes back to the start of a regular file, or of a pipe that was opened as rewindable.
 * Returns false and fills `error` on failure; the source can then only be closed. */
bool source_rewind(struct source *source, struct error *error);

/* Does not wait for the rest of a pipe. Accepts NULL. */
void source_close(struct source *source);

#endif
