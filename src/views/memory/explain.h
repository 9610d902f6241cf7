/* explain.h - the explanations of runs: what changed from the first, and then for each device its moment and
 * roles, which are short, and its owners, stack and blocks. Of three runs or more, people get one table of
 * all, and the rest for one run. */
#ifndef TRACEPEAK_VIEWS_MEMORY_EXPLAIN_H
#define TRACEPEAK_VIEWS_MEMORY_EXPLAIN_H

#include "views/memory/differences.h"
#include "views/view.h"

struct explain_view_options {
    enum moment_kind moment;
    bool windowed;            /* only a part of each run was looked at */
    bool wants_every_device;  /* the user named devices, or asked for blocks */
    bool folded;              /* the owners are also wanted as folded stacks */
    bool several_experiments; /* so those stacks must start with the experiment */
};

struct explain_view {
    const struct view *view;
    struct explain_view_options options;
    struct table *owners;
    struct differences_view differences;
    struct table *roles;
    struct table *peaks;
    struct table *blocks;
    struct table *moments;
    struct table *folded; /* NULL unless wanted */
};

/* Adds the tables. The result borrows `view`. */
struct explain_view explain_view_open(const struct view *view, struct explain_view_options options);

/* Adds the explanations of an experiment. `picture` is the path of its picture, or NULL. If no device has
 * the moment that was asked for, an error is added to the document's findings. */
void explain_view_add(const struct explain_view *explain, const struct experiment_result *result,
                      const char *picture);

/* Adds only why the device's request failed, what was free, and the request's stack. The device must have
 * been explained at AT_FAILURE. */
void explain_view_add_failure(const struct explain_view *explain, struct explained_device device);

#endif
