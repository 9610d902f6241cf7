/* compare.h - a comparison as the tables `changes` and `phases`, with a line for each breach. */
#ifndef TRACEPEAK_VIEWS_COMPARE_H
#define TRACEPEAK_VIEWS_COMPARE_H

#include "gate/comparison.h"
#include "views/view.h"

struct compare_view_options {
    bool shows_rise; /* the limits apply to it */
    bool reserved;   /* the figures are those of reserved memory */
    double samples;  /* in a step or a run, for the throughput; 0 if not given */
};

struct compare_view {
    const struct view *view;
    struct compare_view_options options;
    struct table *changes;
    struct table *phases;
};

/* Adds the tables. The result borrows `view`. */
struct compare_view compare_view_open(const struct view *view, struct compare_view_options options);

/* Adds the comparison that gate_judge made of the experiment. */
void compare_view_add(const struct compare_view *compare, const struct experiment_result *result,
                      const struct comparison *comparison);

#endif
