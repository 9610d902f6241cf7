/* timeline_heading.h - what the figures of `plot` and `explain` have in common. */
#ifndef TRACEPEAK_VIEWS_FIGURES_TIMELINE_HEADING_H
#define TRACEPEAK_VIEWS_FIGURES_TIMELINE_HEADING_H

#include "chart/figure.h"
#include "jobs/experiment_result.h"
#include "model/window.h"

/* A device's capacity is drawn once the data reach this part of it. Before that, its line would only
 * flatten the curves. */
#define NEAR_CAPACITY 0.7

/* The title and the window are borrowed. */
struct heading_options {
    const char *title; /* NULL for the experiment's name */
    const struct window_request *window;
};

/* Sets the figure's axis to `asked`, except that an axis of time becomes one of events if the runs have no
 * clock. Returns false and fills `error` if only some of them have one. */
bool timeline_heading_choose_axis(struct timeline *figure, const struct experiment_result *result,
                                  enum axis_kind asked, struct error *error);

/* Sets the figure's title, a subtitle of `subject` and the window, and the warning of incomplete runs. The
 * figure must have its axis. */
void timeline_heading_set(struct timeline *figure, const struct experiment_result *result,
                          struct heading_options options, const char *subject);

#endif
