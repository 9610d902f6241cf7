/* differences.h - the tables `differences` and `role_differences`: how each owner's and each role's bytes
 * changed from a run's reference to it. */
#ifndef TRACEPEAK_VIEWS_MEMORY_DIFFERENCES_H
#define TRACEPEAK_VIEWS_MEMORY_DIFFERENCES_H

#include "views/memory/explained_device.h"
#include "views/view.h"

struct differences_view {
    const struct view *view;
    struct table *owners;
    struct table *roles;
};

/* Adds the tables. The result borrows `view`. */
struct differences_view differences_view_open(const struct view *view);

/* Sets `counterpart` to the device's in `reference`. Returns false if there is none, or if that has no such
 * moment. Where `shared` is absent, it holds nothing. */
bool differences_find_counterpart(struct explained_device device, const struct run_result *reference,
                                  struct explained_device *counterpart);

/* Adds a heading, what changed in a sentence or two, and the rows of the roles and then of the owners. */
void differences_view_add(const struct differences_view *differences, struct explained_device now,
                          struct explained_device before, enum moment_kind kind);

#endif
