/* left_out.h - finds the traces and snapshots that the operands hold and that no run reads, such as a
 * snapshot beside a trace, or a trace in a subfolder. A gate must not pass without having seen them. It opens
 * every file under the folders that no run has, but for hidden ones. */
#ifndef TRACEPEAK_JOBS_LEFT_OUT_H
#define TRACEPEAK_JOBS_LEFT_OUT_H

#include "base/error.h"
#include "jobs/experiment.h"
#include "jobs/operands.h"

#include <stdbool.h>

/* Appends an experiment for each such file that all folders have under one path, if `may_add`. Returns false
 * and fills `error` with the names of any others. `experiments` are those that the operands have led to. */
bool left_out_add(const struct operands *operands, bool may_add, experiment_list *experiments,
                  struct error *error);

#endif
