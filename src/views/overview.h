/* overview.h - what a comparison of several experiments opens with: one verdict, and a row for each
 * experiment, worst first. It is for people alone. Memory follows the number of experiments. */
#ifndef TRACEPEAK_VIEWS_OVERVIEW_H
#define TRACEPEAK_VIEWS_OVERVIEW_H

#include "gate/comparison.h"
#include "views/view.h"

enum outcome {
    OUTCOME_FAILED,
    OUTCOME_UNCHECKED,
    OUTCOME_INCOMPLETE,
    OUTCOME_PASSED, /* or there was no limit */
    OUTCOME_COUNT,
};

/* A row describes an experiment by the device that fared worst in any of its runs. It owns its texts. */
struct overview_row {
    char *experiment;
    char *run;    /* NULL if nothing was compared */
    char *device; /* likewise */
    enum outcome outcome;
    int64_t size;     /* what the limits apply to; UNKNOWN if nothing was compared */
    int64_t before;   /* the reference's; UNKNOWN without one */
    int64_t failures; /* requests that ran out of memory, in all of its runs */
};

/* The caller sets `view` and `limits`, which the overview borrows, and zeroes the rest. */
struct overview {
    const struct view *view;
    const struct limits *limits;
    ARRAY(struct overview_row) rows;
};

/* Adds an experiment that gate_judge has compared. */
void overview_add(struct overview *overview, const struct experiment_result *result,
                  const struct comparison *comparison);

/* Adds an experiment that could not be compared. */
void overview_add_unchecked(struct overview *overview, const char *experiment);

/* If there are several experiments, puts the verdict and the table before all else in the document. Frees
 * what the overview holds. */
void overview_close(struct overview *overview);

/* Only frees it. */
void overview_free(struct overview *overview);

/* Orders two rows for qsort, the worse first. */
int overview_compare_rows(const void *a, const void *b);

#endif
