/* explain.h - the figure of `explain -o`: an axis of stacked areas, or the segments, for each run and device.
 */
#ifndef TRACEPEAK_VIEWS_FIGURES_EXPLAIN_H
#define TRACEPEAK_VIEWS_FIGURES_EXPLAIN_H

#include "base/error.h"
#include "views/figures/timeline_heading.h"

struct explain_figure_options {
    struct heading_options heading;
    enum moment_kind moment;
    int64_t time;            /* that of AT_TIME */
    bool wants_every_device; /* also those that did not change get a bar */
    enum axis_kind axis;     /* that of the layers */
    bool segments;           /* each device's layout is drawn in place of its layers */
    bool needs_timelines;    /* an option concerns them, so several runs do not become bars */
    bool relative;           /* each device's baseline is taken off */
};

/* Fills the zeroed `figure`, which borrows from the result and which the caller frees in either case. The
 * runs need their explanations with layers or pieces. Returns false and fills `error` if there would be too
 * many axes.
 */
bool explain_figure_compose(const struct experiment_result *result,
                            const struct explain_figure_options *options, struct timeline *figure,
                            struct error *error);

#endif
