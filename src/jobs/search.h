/* search.h - finds experiments in folders: files of the same stem in several folders are runs of one
 * experiment. Each folder is listed once, and its listing is gone through once for each experiment. */
#ifndef TRACEPEAK_JOBS_SEARCH_H
#define TRACEPEAK_JOBS_SEARCH_H

#include "base/error.h"
#include "base/finding.h"
#include "jobs/experiment.h"
#include "jobs/folder.h"

#include <stdbool.h>
#include <stddef.h>

/* Whether the files that PyTorch's handler did not name count as workers. Otherwise each is an experiment. */
enum search_ranks {
    RANKS_NEVER,
    RANKS_IF_NO_NAME_IS_SHARED, /* among several folders, where they would have no counterparts */
    RANKS_ALWAYS,
};

struct search_request {
    char *const *folders; /* their paths; at least one */
    size_t folder_count;
    enum folder_filter filter;
    enum search_ranks ranks;
};

/* Appends the one experiment that has this stem, or this whole file name, with a run from each folder.
 * Returns false and fills `error` if a folder lacks it or cannot be listed; the experiment may then have been
 * appended in part. */
bool search_by_name(const struct search_request *request, const char *name, experiment_list *experiments,
                    finding_list *findings, struct error *error);

/* Fills an empty list with every experiment that any folder has, in natural order; a folder that lacks one
 * gets a run without files. The folders' workers (see workers.h) make one more experiment. Returns false and
 * fills `error` if a folder has no traces or cannot be listed. */
bool search_all(const struct search_request *request, experiment_list *experiments, finding_list *findings,
                struct error *error);

/* Returns the last part of the folder's real path, which gives a name also to "." and to "job/". The caller
 * frees it. */
char *search_name_of_folder(const char *path);

#endif
