/* explain.h - the explanations of runs: for each device its moment, owners and blocks, and then what changed
 * from the first run. */
#ifndef TRACEPEAK_VIEWS_MEMORY_EXPLAIN_H
#define TRACEPEAK_VIEWS_MEMORY_EXPLAIN_H

#include "views/view.h"

struct explain_view_options {
    enum moment_kind moment;
    bool windowed;            /* only a part of each run was looked at */
    bool folded;              /* the owners are also wanted as folded stacks */
    bool several_experiments; /* so those stacks must start with the experiment */
};

struct explain_view {
    const struct view *view;
    struct explain_view_options options;
    struct table *owners;
    struct table *differences;
    struct table *blocks;
    struct table *moments;
    struct table *folded; /* NULL unless wanted */
};

/* Adds the tables. The result borrows `view`. */
struct explain_view explain_view_open(const struct view *view, struct explain_view_options options);

/* Returns false, with an error among the document's findings, if no device has the moment that was asked for.
 */
bool explain_view_add(const struct explain_view *explain, const struct experiment_result *result);

#endif
