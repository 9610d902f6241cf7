/* labels.h - short names that tell paths apart. */
#ifndef TRACEPEAK_RUNS_LABELS_H
#define TRACEPEAK_RUNS_LABELS_H

#include <stddef.h>

/* Sets each label to the shortest run of its path's parts that differs from all the others'. The caller
 * frees them. Equal paths are numbered. */
void labels_shorten(char *const *paths, size_t count, char **labels);

#endif
