/* order.h - the order in which an experiment's runs are shown, and the label of each.
 * Both can be settled only once the runs are read, since a rank stands in the file and not in its name. */
#ifndef TRACEPEAK_JOBS_ORDER_H
#define TRACEPEAK_JOBS_ORDER_H

#include "base/alloc.h"
#include "jobs/experiment.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    MANY_RUNS = 8,      /* more are too many to tell apart by colour */
    MOST_VARIANTS = 48, /* more are taken for the ranks of one job */
};

/* How a command orders an experiment's runs. The workers of a folder go by rank under all three. */
enum run_order {
    RUNS_AGAINST_FIRST, /* they keep the user's order, in which the first is the reference */
    RUNS_BY_RANK,       /* files may be put in the order of their ranks */
    RUNS_APART,         /* they keep their order, and the failure of one does not touch the others */
};

struct placed_run {
    const struct run *run; /* one of the experiment's */
    size_t place;          /* in the list as it is given */
    int64_t rank;          /* UNKNOWN if its trace does not say */
    const char *worker;    /* what tells it from others that have the run's label; NULL if there are none */
    char *label;           /* set by runs_arrange; the caller frees it */
};

typedef ARRAY(struct placed_run) placed_run_list;

/* Reorders and labels `runs`, which are some of the experiment's, in its order; one whose files hold several
 * processes stands there once for each. `labelled` tells that the user gave labels. */
void runs_arrange(const struct experiment *experiment, enum run_order order, bool labelled,
                  placed_run_list *runs);

/* Whether the experiment's runs come from more than one folder or file that the user named. */
bool runs_have_several_operands(const struct experiment *experiment);

/* The experiment's name, or NULL if it is only named after its first file or job. */
const char *runs_own_name(const struct experiment *experiment);

#endif
