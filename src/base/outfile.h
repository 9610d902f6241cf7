/* outfile.h - an output file that appears whole or not at all.
 * Bytes go to a temporary file beside the target, which a rename replaces at the end. Standard output,
 * pipes and devices are written directly. Nothing is buffered. Each file is for one thread at a time. */
#ifndef TRACEPEAK_BASE_OUTFILE_H
#define TRACEPEAK_BASE_OUTFILE_H

#include "base/buffer.h"
#include "base/error.h"

struct outfile;

/* Whether the path is "-", or one of the system's names for standard output. */
bool outfile_is_standard_output(const char *path);

/* Whether the path is standard output, a pipe or a device, and so has a name that the user did not choose. */
bool outfile_is_stream(const char *path);

/* Starts the file. A link is followed, even to a file that is yet to be made. One that is replaced passes on
 * its permissions. Returns NULL and fills `error` on failure; otherwise the caller must call outfile_free. */
struct outfile *outfile_begin(const char *path, struct error *error);

/* Returns whether all writes so far went well. After a failure, later writes do nothing and outfile_commit
 * reports it. */
bool outfile_write(struct outfile *file, const void *data, size_t length);

/* Puts the file in place; call it once. Returns false and fills `error` if that or any write failed. */
bool outfile_commit(struct outfile *file, struct error *error);

/* Writes, commits and frees; the result is that of outfile_commit. A NULL file, from a failed outfile_begin,
 * gives false and leaves `error` alone. */
bool outfile_finish(struct outfile *file, struct slice bytes, struct error *error);

/* Frees the file, and removes what was written unless it was committed. Accepts NULL. */
void outfile_free(struct outfile *file);

/* Removes every temporary file of this process. It is safe in a signal handler; the process must then end. */
void outfile_abandon_all(void);

/* A child calls this first thing after fork. It forgets the parent's temporary files, so that neither
 * outfile_abandon_all nor outfile_free removes them. The child must not write or commit those files. Keep
 * signals blocked from before the fork until this returns, if their handler abandons files. */
void outfile_disown_all(void);

#endif
