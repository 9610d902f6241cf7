/* run_rows.h - panels with a row for each run: the timelines of `plot`, and the bars of `explain`. */
#ifndef TRACEPEAK_VIEWS_FIGURES_RUN_ROWS_H
#define TRACEPEAK_VIEWS_FIGURES_RUN_ROWS_H

#include "views/figures/plot_layout.h"
#include "views/memory/runs_by_role.h"

/* Gives each job a row, for the highest of its members on that axis. */
void run_rows_of_timelines(const struct experiment_result *result, const struct plot_axis *axis,
                           const struct plot_options *options, struct timeline *figure, struct panel *panel);

/* Gives each row a bar of its roles. */
void run_rows_of_roles(const struct runs_by_role *rows, struct timeline *figure, struct panel *panel);

#endif
