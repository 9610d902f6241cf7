/* steps.h - the step histories of runs as the tables `steps`, `growth`, `growers`, `survivors` and
 * `build_up`. */
#ifndef TRACEPEAK_VIEWS_MEMORY_STEPS_H
#define TRACEPEAK_VIEWS_MEMORY_STEPS_H

#include "views/view.h"

struct steps_view {
    const struct view *view;
    const char *noun; /* what the sentences call a step */
    struct table *steps;
    struct table *growth;
    struct table *survivors;
    struct table *growers;
    struct table *build_up;
};

/* Adds the tables. `by_span` tells that other spans stand for the steps. The result borrows `view`. */
struct steps_view steps_view_open(const struct view *view, bool by_span);

/* Adds, for each device of each run, its steps, the verdict, and who holds what grows or builds up.
 * `verdicts` are what a limit made of the experiment, and are copied into the document. */
void steps_view_add(const struct steps_view *steps, const struct experiment_result *result,
                    const finding_list *verdicts);

#endif
