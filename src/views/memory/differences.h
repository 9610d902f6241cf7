/* differences.h - why memory changed from one run to another. The tables `differences` and `role_differences`
 * say how each owner's and each role's bytes changed. `explain` shows them for every run, and `compare
 * --explain` for each peak that failed. */
#ifndef TRACEPEAK_VIEWS_MEMORY_DIFFERENCES_H
#define TRACEPEAK_VIEWS_MEMORY_DIFFERENCES_H

#include "gate/comparison.h"
#include "views/memory/owners.h"
#include "views/view.h"

/* The differences between two runs */

struct differences_view {
    const struct view *view;
    struct table *owners;
    struct table *roles;
};

/* Adds the tables. The result borrows `view`. */
struct differences_view differences_view_open(const struct view *view);

/* Sets `counterpart` to the matching device of `reference`. Returns false if there is none, or if it lacks
 * the moment. A reference without the device `shared` counts as holding nothing there. */
bool differences_find_counterpart(struct explained_device device, const struct run_result *reference,
                                  struct explained_device *counterpart);

/* Adds a heading, what changed in a sentence or two, and the rows of the roles and then of the owners. */
void differences_view_add(const struct differences_view *differences, struct explained_device now,
                          struct explained_device before, enum moment_kind kind);

/* What `compare --explain` adds */

struct causes_view {
    const struct view *view;
    struct differences_view differences;
    struct table *roles;
    struct table *owners;
};

/* Adds the tables. The result borrows `view`. */
struct causes_view causes_view_open(const struct view *view);

/* Explains each device that failed, or without limits each whose peak changed. The worker that has the
 * peak is compared with the reference's highest. Where the reference has no owners, the view shows what
 * the peak is made of. The runs need their explanations at the peak. */
void causes_view_add(const struct causes_view *causes, const struct experiment_result *result,
                     const struct comparison *comparison, const struct limits *limits);

#endif
