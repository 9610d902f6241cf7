/* rank_hint.h - notices that a folder's experiments look like the ranks of one job, and suggests --ranks.
 * It keeps a few figures, however many experiments it is shown. */
#ifndef TRACEPEAK_JOBS_RANK_HINT_H
#define TRACEPEAK_JOBS_RANK_HINT_H

#include "base/finding.h"
#include "jobs/experiment_result.h"

#include <stdbool.h>
#include <stdint.h>

/* Empty when zeroed. */
struct rank_hint {
    bool has_rank; /* some experiment's trace stated one */
    int64_t rank;
    size_t named_like_ranks;
    bool given;
};

/* Takes the next experiment that has runs to show, and appends the note if it is now due. */
void rank_hint_take(struct rank_hint *hint, const struct experiment_result *result, finding_list *findings);

#endif
