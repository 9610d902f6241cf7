/* request.h - what an export of any kind is to write, and where. */
#ifndef TRACEPEAK_FORMATS_EXPORT_REQUEST_H
#define TRACEPEAK_FORMATS_EXPORT_REQUEST_H

#include "base/outfile.h"
#include "memory/summary.h"
#include "model/trace.h"
#include "model/window.h"

#include <stdbool.h>

/* All of it is borrowed. After the export, the caller calls trace_check and outfile_commit, which is where a
 * failed store and a failed write show. */
struct export_request {
    struct trace *trace;
    struct window window;
    const struct summary *summary; /* of that trace; its devices are the ones written */
    unsigned lacks;                /* the run's */
    struct outfile *file;
    bool gzip;
};

/* Whether any of that cycle of the trace lies in the window. */
bool export_holds_cycle(const struct export_request *request, const struct cycle *cycle);

/* Whether each of the trace's devices is to be written, by its number. The caller frees the result. */
bool *export_chosen_devices(const struct export_request *request);

/* The number of the device under which an event of `device` is written. Files list those of `shared` as the
 * CPU's, and so does an export, unless the CPU is not `chosen`. */
uint16_t export_listed_device(const struct export_request *request, const bool *chosen, uint16_t device);

#endif
