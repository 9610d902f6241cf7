/* openings.h - the levels that an exported window starts from. Its events do not give them for a device that
 * is idle in it, or whose levels are a sum. One sweep up to the window, and for a trace of several processes
 * a copy of each. */
#ifndef TRACEPEAK_FORMATS_EXPORT_OPENINGS_H
#define TRACEPEAK_FORMATS_EXPORT_OPENINGS_H

#include "base/error.h"
#include "formats/chrome/mark.h"
#include "formats/export/request.h"

#include <stdbool.h>

/* Whether the export needs them: it is a window, or its source has some itself. */
bool export_needs_openings(const struct export_request *request);

/* When the window's memory starts. */
int64_t export_opening_time(const struct export_request *request);

/* Adds to the mark one for each device of each process, but for counters, whose samples say it. With
 * `of_all_devices`, also for those that are not chosen. Returns false and fills `error` if a store fails. */
bool export_find_openings(const struct export_request *request, bool of_all_devices, struct export_mark *mark,
                          struct error *error);

/* Whether the CPU's levels in the window rest on cycles before it, and so read back differently. */
bool export_loses_correction(const struct export_request *request);

#endif
