/* explained.h - the result of `explain` for one run, and its picture. */
#ifndef TRACEPEAK_CLI_EXPLAINED_H
#define TRACEPEAK_CLI_EXPLAINED_H

#include "analysis/memory/owners/layers.h"
#include "cli/group.h"

struct explained {
    enum grouping by;
    struct explanation *devices; /* in the order of the summary's */
    struct layers *layers;       /* likewise; NULL without a picture */
};

/* Appends the picture's file to `bytes`: an axis of stacked areas for each run and device. */
bool explained_draw(const struct session *session, const struct group *group, struct picture picture,
                    struct buffer *bytes, struct error *error);
/* "peak", "end", ... */
const char *explained_moment(const struct moment *at);

#endif
