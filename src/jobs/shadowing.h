/* shadowing.h - whether a path hides an experiment's name. In `tracepeak plot model current`, a repository's
 * source folder model/ must not be taken for a folder of traces.
 * It lists the folders, and only if they all have the name does it read the first one's files. */
#ifndef TRACEPEAK_JOBS_SHADOWING_H
#define TRACEPEAK_JOBS_SHADOWING_H

#include "jobs/folder.h"

#include <stdbool.h>
#include <stddef.h>

/* Whether `path` holds no trace, while each of `folders` has an experiment called `name`. A file at `path`
 * counts as holding none, since no command takes a file together with folders. */
bool shadowing_hides_experiment(const char *path, const char *name, char *const *folders, size_t folder_count,
                                enum folder_filter filter);

#endif
