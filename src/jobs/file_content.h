/* file_content.h - what a file on the disk holds, where its name does not tell enough.
 * Each call opens the file and may read it to its end, so ask only where names leave a doubt. */
#ifndef TRACEPEAK_JOBS_FILE_CONTENT_H
#define TRACEPEAK_JOBS_FILE_CONTENT_H

#include <stdbool.h>
#include <stdint.h>

/* Whether the file is neither a trace, a snapshot nor a log of timings, as config.json is none of them. A
 * file that is empty or cannot be read is not unrelated, since it may be what is left of a trace. */
bool file_content_is_unrelated(const char *path);

/* Whether the regular file is a trace or a snapshot, or what is left of one, even in a form that tracepeak
 * only names. One that is named like those may be read to its end to be sure. */
bool file_content_is_recording(const char *path);

/* Likewise, and also if it only has their ending and cannot be shown to be something else. */
bool file_content_may_be_recording(const char *path);

/* Whether it is a trace that tracepeak has exported. */
bool file_content_is_export(const char *path);

/* The rank that the trace states, for which it is read to its end; UNKNOWN if none, or if it cannot be read.
 */
int64_t file_content_rank(const char *path);

#endif
