/* file_content.h - what a file on the disk holds, where its name does not tell enough.
 * Each call opens the file and may read it to its end, so ask only where names leave a doubt. */
#ifndef TRACEPEAK_JOBS_FILE_CONTENT_H
#define TRACEPEAK_JOBS_FILE_CONTENT_H

#include <stdbool.h>
#include <stdint.h>

/* Whether the file is something else than a trace, a snapshot or a log of timings, as config.json is. A file
 * that is empty or cannot be read is not unrelated, since it may be what is left of a trace. */
bool file_content_is_unrelated(const char *path);

/* Whether the regular file is a trace or a snapshot, or what is left of one, even in a form that tracepeak
 * recognises but cannot read. */
bool file_content_is_recording(const char *path);

/* Like file_content_is_recording, but also true if the file only has a recording's ending and cannot be shown
 * to be something else. */
bool file_content_may_be_recording(const char *path);

/* Whether the file is a trace that tracepeak has exported. */
bool file_content_is_export(const char *path);

/* Whether it is a regular file in which `record` has left whole steps. */
bool file_content_has_recorded_steps(const char *path);

/* Reads the trace to its end and returns its rank, or UNKNOWN if it states none or cannot be read. */
int64_t file_content_rank(const char *path);

#endif
