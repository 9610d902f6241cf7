/* causes.h - what `compare --explain` adds: the roles and owners behind each peak that failed. */
#ifndef TRACEPEAK_VIEWS_MEMORY_CAUSES_H
#define TRACEPEAK_VIEWS_MEMORY_CAUSES_H

#include "gate/comparison.h"
#include "views/memory/differences.h"

struct causes_view {
    const struct view *view;
    struct differences_view differences;
    struct table *roles;
    struct table *owners;
};

/* Adds the tables. The result borrows `view`. */
struct causes_view causes_view_open(const struct view *view);

/* For each device that failed, or without limits for each whose peak changed: sets the worker that has the
 * peak beside the reference's highest. Where the reference has no owners, it shows what the peak is made of.
 * The runs need their explanations at the peak. */
void causes_view_add(const struct causes_view *causes, const struct experiment_result *result,
                     const struct comparison *comparison, const struct limits *limits);

#endif
