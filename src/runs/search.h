/* search.h - finds experiments in folders: files of the same stem in several folders are runs of one
 * experiment. Each folder is listed once, and its listing is gone through once for each experiment. */
#ifndef TRACEPEAK_RUNS_SEARCH_H
#define TRACEPEAK_RUNS_SEARCH_H

#include "base/error.h"
#include "base/finding.h"
#include "runs/experiment.h"
#include "runs/folder.h"

#include <stdbool.h>
#include <stddef.h>

struct search_request {
    char *const *folders; /* their paths; at least one */
    size_t folder_count;
    enum folder_filter filter;
};

/* Appends the one experiment that has this stem, or this whole file name, with a run from each folder.
 * Returns false and fills `error` if a folder lacks it or cannot be listed; the experiment may then have been
 * appended in part. */
bool search_by_name(const struct search_request *request, const char *name, experiment_list *experiments,
                    finding_list *findings, struct error *error);

/* Fills an empty list with every experiment that any folder has, in natural order; a folder that lacks one
 * gets a run without a path. All files that are named after workers make one more experiment, with a run for
 * each worker's last cycle. Returns false and fills `error` if a folder has no traces or cannot be listed. */
bool search_all(const struct search_request *request, experiment_list *experiments, finding_list *findings,
                struct error *error);

#endif
