/* labels.h - short names that tell paths apart. The cost is the paths' length times their depth.
 *
 *     runs/old, runs/new            old, new
 *     old/trace, new/trace          old, new           (a last part that all share is dropped)
 *     a/x, b/x, b/y                 a/x, b/x, b/y      (all labels have the same number of parts)
 *     runs/old, runs/old            old, old (2)       (a repeat gets its place in the list)
 */
#ifndef TRACEPEAK_JOBS_LABELS_H
#define TRACEPEAK_JOBS_LABELS_H

#include <stddef.h>

/* Returns a label for each of `count` paths, of which there is at least one. Free them with labels_free. */
char **labels_from_paths(char *const *paths, size_t count);

/* Frees the labels and their array. */
void labels_free(char **labels, size_t count);

#endif
