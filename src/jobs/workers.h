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

/* Owns its texts. */
struct worker_file {
    char *path;
    char *stem;
    char *worker;
    int64_t subfolder; /* its place among the job's subfolders, from 1; 0 if there are none */
    bool by_handler;   /* it is named as PyTorch's handler names a trace, and so is surely one */
};

/* Empty when zeroed. */
typedef ARRAY(struct worker_file) worker_file_list;

/* Appends a file that lies in no subfolder, and copies the path. */
void workers_add_file(worker_file_list *files, const char *path);

/* For a folder without traces of its own: appends those of its subfolders, if their names differ only in a
 * number, and some worker is in the first and in the last. If `ranks_declared`, the user has said that the
 * files are one job, and only the names count. Returns false and fills `error` if they are no job, or have no
 * traces, or cannot be listed. */
bool workers_add_subfolders(worker_file_list *files, const char *folder, const struct folder_listing *listing,
                            bool ranks_declared, struct error *error);

/* Appends a run for each worker, in natural order, or without any files one that has none. It reorders the
 * files, and warns of any that is there twice. */
void workers_add_runs(struct experiment *experiment, size_t folder, const char *label,
                      worker_file_list *files, finding_list *findings);

/* Leaves the list empty. */
void workers_free(worker_file_list *files);

#endif
