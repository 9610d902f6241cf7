/* parcel.h - carries a group's results from a worker process to its parent.
 * One function packs and unpacks, so the two cannot disagree. */
#ifndef TRACEPEAK_CLI_PARCEL_H
#define TRACEPEAK_CLI_PARCEL_H

#include "cli/group.h"

struct parcel {
    struct buffer *packed; /* NULL when unpacking */
    struct slice rest;
};

void parcel_bytes(struct parcel *parcel, void *data, size_t size);
void parcel_notes(struct parcel *parcel, finding_list *notes);
/* All of each job but its label and the command's own result. */
void parcel_jobs(struct parcel *parcel, struct group *group);

#endif
