/* infile.h - the bytes of a file, a pipe or standard input, as they are. Nothing is buffered.
 * Whatever is not a regular file with bytes left in it counts as a pipe. No error names the path. */
#ifndef TRACEPEAK_INPUT_INFILE_H
#define TRACEPEAK_INPUT_INFILE_H

#include "base/error.h"
#include "input/stream.h"

#include <stdatomic.h>
#include <stdint.h>
#include <sys/types.h>

struct infile {
    int descriptor;
    uint64_t start;             /* where offset 0 lies: standard input may have been read in part */
    uint64_t size;              /* counted from `start`, when the file was opened; 0 for a pipe */
    _Atomic uint64_t *progress; /* gains each byte that is read; may be NULL */
};

/* "-" is standard input. Returns false and fills `error` on failure, or for a terminal.
 * The caller must call infile_close in either case. */
bool infile_open(struct infile *file, const char *path, _Atomic uint64_t *progress, struct error *error);

/* Whether the file has a size, and can be read at any offset. */
bool infile_is_regular(const struct infile *file);

/* Reads a pipe to its end into a scratch file, which takes its place. Does nothing to a regular file.
 * Returns false and fills `error` on failure. */
bool infile_make_regular(struct infile *file, struct error *error);

/* Reads `size` bytes of a regular file, or fewer at its end, and returns how many. Safe on many threads.
 * Returns -1 and fills `error` on failure. */
ssize_t infile_read_at(const struct infile *file, uint64_t offset, char *data, size_t size,
                       struct error *error);

/* The lowest layer of a stream: a regular file from its start, or a pipe from where it is.
 * The caller frees it with stream_free, before it closes the file. */
struct stream *infile_stream(const struct infile *file);

/* Standard input itself stays open. */
void infile_close(struct infile *file);

#endif
