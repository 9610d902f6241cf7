/* sides.h - what `compare` sets against each other: a run, a folder of workers, or a saved summary. */
#ifndef TRACEPEAK_CLI_SIDES_H
#define TRACEPEAK_CLI_SIDES_H

#include "cli/group.h"
#include "read/saved_summary.h"

struct side {
    const char *label;
    struct summary summary;        /* owned; of several workers, the highest of each device */
    const struct profile *profile; /* NULL for a saved summary */
    bool complete;
    size_t folder, workers;
    int64_t highest;
};

typedef ARRAY(struct side) side_list;

/* Appends a side for each of the group's folders or files. Each job's result is a struct profile. */
void sides_from_group(const struct group *group, const struct limits *limits, side_list *sides);
/* Appends the saved experiment's first run, if the file has that experiment or only one. */
bool sides_from_saved(const saved_summary *saved, const char *experiment, const char *devices,
                      const struct limits *limits, side_list *sides);
void sides_free(side_list *sides);

#endif
