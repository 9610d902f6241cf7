/* older_memory.h - tells the user what the figures of a run on a CPU leave out.
 * A GPU's allocator reports its total, with all that it held before profiling. The CPU's counts only what was
 * allocated while a profiler ran, and a model is usually built before that. */
#ifndef TRACEPEAK_JOBS_OLDER_MEMORY_H
#define TRACEPEAK_JOBS_OLDER_MEMORY_H

#include "base/finding.h"
#include "jobs/experiment_result.h"

/* Appends that note if any of the result's runs is on a CPU alone and may lack its weights, unless
 * `*is_told`, which it then sets. Only a run with an explanation can be seen to have them. */
void older_memory_note(const struct experiment_result *result, bool *is_told, finding_list *findings);

#endif
