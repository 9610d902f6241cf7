/* slim.h - writes a run, or a window of it, as a small Chrome trace, from its records alone. Memory stays
 * flat. */
#ifndef TRACEPEAK_FORMATS_EXPORT_SLIM_H
#define TRACEPEAK_FORMATS_EXPORT_SLIM_H

#include "formats/export/request.h"
#include "model/wants.h"

/* What the trace must have been read with. */
enum {
    EXPORT_SLIM_WANTS = WANT_MEMORY | WANT_BLOCKS | WANT_HEADER | WANT_THREAD_NAMES | WANT_STEPS |
                        WANT_PHASES | WANT_BACKWARD | WANT_GPU
};

/* Writes the header, the steps and phases, the memory events, and a counter for each device. The nodes of a
 * backward pass become one span wherever no memory event lies between them. Returns false and fills `error`
 * if a store fails. */
bool export_slim_trace(const struct export_request *request, struct error *error);

#endif
