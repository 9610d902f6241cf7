/* file_name.h - what a file's name says about it. The disk is not touched. */
#ifndef TRACEPEAK_JOBS_FILE_NAME_H
#define TRACEPEAK_JOBS_FILE_NAME_H

#include "base/buffer.h"

/* Each ending may be followed by .gz or .zst, and may be in capitals. */
enum named_like {
    NAMED_LIKE_TRACE,    /* .pt.trace.json, .json or .jsonl */
    NAMED_LIKE_SNAPSHOT, /* .pickle or .pkl */
    NAMED_LIKE_LOG,      /* .log or .txt */
    NAMED_LIKE_OTHER,
};

/* The slices point into the name. */
struct file_name {
    enum named_like kind;
    struct slice stem; /* without those endings */
    /* WORKER in WORKER.TIME.pt.trace.json, where TIME has ten digits or more. Its data are NULL for any other
     * name. */
    struct slice worker;
};

/* Takes apart a name that has no folders in it. */
struct file_name file_name_parse(const char *name);

/* Whether the stem has a rank's number, as rank0_trace, profile_0 and 1766.5-TP-0 do. */
bool file_name_has_rank(const char *stem);

/* Whether the worker is named after the minute of its file, as in r0-2026-1-5-9-41. torchtune names every
 * rank so. */
bool file_name_is_minute(const char *worker);

/* Whether the worker is named HOST_PID after that process, as PyTorch's handler does by default. */
bool file_name_ends_in_process(const char *worker, const char *process);

/* The HOST of a file that is named HOST_PID.TIME.pt.trace.json after that process, or after any if `process`
 * is NULL. The worker's name may go on after a dot, as vLLM's does. Empty for any other name. */
struct slice file_name_host(const char *name, const char *process);

/* What follows the path's last '/', or all of it if it has none. The result points into the path. */
const char *file_name_in_path(const char *path);

#endif
