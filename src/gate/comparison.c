#include "gate/comparison.h"

#include "base/unknown.h"

#include <inttypes.h>
#include <stdlib.h>

bool comparison_is_complete(const struct comparison *comparison)
{
    ARRAY_EACH (compared, comparison->compared_jobs)
        if (!compared->complete)
            return false;
    return true;
}

void comparison_write_place(struct buffer *out, const struct compared_job *compared,
                            struct worker_device place, int64_t cycle)
{
    buffer_add(out, compared->label);
    if (compared->workers.count > 1 && place.worker->rank != UNKNOWN)
        buffer_printf(out, ", rank %" PRId64, place.worker->rank);
    else if (compared->workers.count > 1 && place.worker->name)
        buffer_printf(out, ", %s", place.worker->name);
    if (cycle != UNKNOWN)
        buffer_printf(out, ", cycle %" PRId64, cycle);
    if (place.device)
        buffer_printf(out, ", %s", place.device->name);
}

bool comparison_speedup_is_unclear(const struct compared_job *compared, const struct compared_job *reference)
{
    const struct profile *now = compared->profile;
    const struct profile *before = reference->profile;
    if (!before || before->whole.time == UNKNOWN || now->whole.time == UNKNOWN)
        return false;
    if (!before->per_step || !now->per_step || now->whole.time == before->whole.time)
        return false;
    return now->shortest_step <= before->longest_step && before->shortest_step <= now->longest_step;
}

void comparison_free(struct comparison *comparison)
{
    compared_jobs_free(&comparison->compared_jobs);
    ARRAY_EACH (row, comparison->devices)
        free(row->covers);
    free(comparison->devices.items);
    findings_free(&comparison->breaches);
    *comparison = (struct comparison){0};
}
