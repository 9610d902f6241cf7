/* workers.h - sorts the files of one job into workers and their cycles, by name.
 *
 *     node_7.1700000000.pt.trace.json     the worker node_7, in the order of the time
 *     iteration_20/rank3_trace.json       the worker rank3_trace, in the order of the subfolders
 *     profile_3.json                      the worker profile_3, which has one cycle
 *     r0-2026-1-5-9-41.1700000000.pt.trace.json   the worker r3, if the file says that it is of rank 3
 */
#ifndef TRACEPEAK_JOBS_WORKERS_H
#define TRACEPEAK_JOBS_WORKERS_H

#include "base/error.h"
#include "base/finding.h"
#include "jobs/experiment.h"
#include "jobs/folder.h"

#include <stdbool.h>
#include <stdint.h>

/* One file of a job. It owns its texts. */
struct worker_file {
    char *path;
    char *stem;
    char *worker;
    int64_t subfolder; /* its place among the job's subfolders, from 1; 0 if there are none */
    bool by_handler;   /* it is named as PyTorch's handler names a trace, and so is surely one */
};

/* A zeroed list is empty. */
typedef ARRAY(struct worker_file) worker_file_list;

/* Appends a file that lies in no subfolder, and copies the path. */
void workers_add_file(worker_file_list *files, const char *path);

/* Appends the traces in the subfolders of a folder that has none of its own. The subfolders' names must
 * differ only in a number, and some worker must be in both the first and the last. If `ranks_declared`, the
 * user has said that the files are one job, and only the names count. Returns false and fills `error` if the
 * subfolders are no job, have no traces, or cannot be listed. */
bool workers_add_subfolders(worker_file_list *files, const char *folder, const struct folder_listing *listing,
                            bool ranks_declared, struct error *error);

/* Appends a run for each worker, in natural order. If there are no files, it appends one run without any. It
 * reorders the files, and warns of any that is there twice. */
void workers_add_runs(struct experiment *experiment, size_t folder, const char *label,
                      worker_file_list *files, finding_list *findings);

/* Frees the files, and leaves the list empty. */
void workers_free(worker_file_list *files);

#endif
