/* outfile.h - an output file that appears whole or not at all.
 * Bytes go to a temporary file beside the target, which a rename replaces at the end. Standard output,
 * pipes and devices are written directly. One thread for each file. */
#ifndef TRACEPEAK_BASE_OUTFILE_H
#define TRACEPEAK_BASE_OUTFILE_H

#include "base/buffer.h"
#include "base/error.h"

struct outfile;

/* "-" is standard output. NULL on failure. */
struct outfile *outfile_begin(const char *path, struct error *error);
/* After a failure, later writes do nothing and outfile_commit reports it. Returns whether all is well. */
bool outfile_write(struct outfile *file, const void *data, size_t length);
bool outfile_commit(struct outfile *file, struct error *error);
/* Writes, commits and frees. A NULL file, from a failed outfile_begin, gives false. */
bool outfile_finish(struct outfile *file, struct slice bytes, struct error *error);
/* Removes the temporary file unless it was committed. Accepts NULL. */
void outfile_free(struct outfile *file);

/* Removes every temporary file of this process. Safe in a signal handler; the process must then end. */
void outfile_abandon_all(void);

#endif
