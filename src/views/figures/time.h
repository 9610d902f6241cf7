/* time.h - the figures of `time --charts`: for each state, bars of the phases and a pie; and bars of the
 * operators. */
#ifndef TRACEPEAK_VIEWS_FIGURES_TIME_H
#define TRACEPEAK_VIEWS_FIGURES_TIME_H

#include "chart/figure.h"
#include "jobs/experiment_result.h"
#include "report/table.h"
#include "time/run_timing.h"

/* The options borrow all that they point to. */
struct time_figure_options {
    struct operator_filter filter;
    const char *title; /* NULL for the experiment's and the run's names */
    int64_t top;       /* the argument of --top: UNKNOWN for the default, 0 for as many bars as fit */
    bool has_rules;
    bool several_experiments; /* so the files' names must tell them apart */
};

enum ranking_form { RANKING_BARS, RANKING_PIE };

struct time_figure {
    char *name; /* for its file, without an ending */
    enum ranking_form form;
    struct ranking ranking;

    /* The ranking's texts point into these. */
    char *title;
    char *subtitle;
    struct table *rows;
};

typedef ARRAY(struct time_figure) time_figure_list;

/* Returns the figures of one of the experiment's runs, except those that would be empty. The caller calls
 * time_figures_free. */
time_figure_list time_figures_compose(const struct experiment_result *result, const struct run_result *run,
                                      const struct time_figure_options *options);

void time_figures_free(time_figure_list *figures);

#endif
