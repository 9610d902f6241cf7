/* plot.h - the figure of `plot`: the lines, legends and titles of each axis. */
#ifndef TRACEPEAK_VIEWS_FIGURES_PLOT_H
#define TRACEPEAK_VIEWS_FIGURES_PLOT_H

#include "base/error.h"
#include "chart/figure.h"
#include "chart/picture.h"
#include "memory/curves.h"
#include "views/figures/plot_layout.h"

/* Returns the curve that a plot needs of `run`. `mark` is the pattern of the spans to shade, or NULL; only
 * the experiment's first run gets it. */
struct curve_request plot_figure_request(const struct run_result *run, const struct plot_options *options,
                                         const struct picture *picture, const char *mark);

/* Fills the zeroed `figure`, which borrows from the result and which the caller frees in either case. The
 * runs need their curves. Notes on the picture are appended to `findings`. Returns false and fills `error` if
 * there would be too many axes. */
bool plot_figure_compose(const struct experiment_result *result, const struct plot_options *options,
                         struct timeline *figure, finding_list *findings, struct error *error);

#endif
