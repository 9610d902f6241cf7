/* window.h - writes a time window of a Chrome trace with all that its events say, for which it reads the file
 * a second time. Memory follows the number of B/E pairs that cross the window's ends. */
#ifndef TRACEPEAK_FORMATS_EXPORT_WINDOW_H
#define TRACEPEAK_FORMATS_EXPORT_WINDOW_H

#include "base/error.h"
#include "formats/export/export.h"
#include "formats/options.h"
#include "input/source.h"
#include "model/wants.h"

#include <stdbool.h>

/* The trace must have been read with these wants. */
enum {
    EXPORT_WINDOW_WANTS = WANT_MEMORY | WANT_BLOCKS | WANT_HEADER | WANT_PAIRS | WANT_STEPS | WANT_PHASES |
                          WANT_BACKWARD | WANT_GPU
};

struct export_file {
    const char *path;
    int64_t cycle; /* the number of the cycle that it holds */
};

/* What the trace was read from, and how. Everything is borrowed. */
struct export_origin {
    struct source *source;           /* used if there is one file; it must be open and rewindable */
    const struct export_file *files; /* opened again if there are several */
    size_t file_count;
    struct source_options source_options;
    const struct read_options *options;
};

/* Writes the header, every event that overlaps the window, and a counter for each device. Returns false and
 * fills `error` if a file cannot be read or has changed, or if the window holds a cycle whose times were
 * moved to join it. It may do so if a write fails. */
bool export_window(const struct export_request *request, const struct export_origin *origin,
                   struct error *error);

#endif
