/* saved_reference.h - finds an experiment's first job among the rows of a saved summary, and makes a
 * contender of it. Each call goes through the rows a few times. */
#ifndef TRACEPEAK_GATE_SAVED_REFERENCE_H
#define TRACEPEAK_GATE_SAVED_REFERENCE_H

#include "gate/contender.h"
#include "read/saved_summary.h"
#include "runs/experiment.h"

#include <stdbool.h>

/* Whether its rows are all of one experiment, which then serves under any name. */
bool saved_reference_has_one_experiment(const saved_summary *saved);

/* The first row of the saved experiment that stands for `experiment`, one of `all`; NULL if there is none.
 * That is the one of its name. A job is named after its folder, so it also matches a saved job whose name
 * none of `all` has. */
const struct saved_device *saved_reference_find(const saved_summary *saved, const experiment_list *all,
                                                const struct experiment *experiment);

/* Appends a settled contender for the job that starts with the row `first`, with the devices that
 * `device_choice` takes in. It borrows from the rows. */
void saved_reference_add(contender_list *contenders, const saved_summary *saved,
                         const struct saved_device *first, const char *device_choice,
                         const struct limits *limits);

#endif
