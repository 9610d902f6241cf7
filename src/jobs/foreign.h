/* foreign.h - tells files that are only named like traces, such as config.json, from traces.
 * It reads a file to its end to be sure, so ask only where names leave a doubt. */
#ifndef TRACEPEAK_JOBS_FOREIGN_H
#define TRACEPEAK_JOBS_FOREIGN_H

#include "jobs/folder.h"

#include <stdbool.h>

/* Whether the file is neither a trace nor a log of timings. One that is empty or cannot be read is not
 * foreign, since it may be what is left of a trace. */
bool foreign_is_file(const char *path);

/* Whether any of the listing's pickles is not foreign, as far as its start tells. */
bool foreign_has_snapshot(const char *folder, const struct folder_listing *listing);

/* Whether foreign_is_file is true of every entry in the folder's listing. It stops at the first of which it
 * is not. */
bool foreign_are_all(const char *folder, const struct folder_listing *listing);

#endif
