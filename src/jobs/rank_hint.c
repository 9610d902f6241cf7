#include "jobs/rank_hint.h"

#include "base/unknown.h"
#include "jobs/file_name.h"

void rank_hint_take(struct rank_hint *hint, const struct experiment_result *result, finding_list *findings)
{
    const struct experiment *experiment = result->experiment;
    if (hint->given || !experiment->found_by_search || experiment->of_workers)
        return;
    const struct run_result *run = result->shown.items[0];
    bool has_other_rank = hint->has_rank && run->rank != UNKNOWN && run->rank != hint->rank;
    if (run->rank != UNKNOWN) {
        hint->has_rank = true;
        hint->rank = run->rank;
    }
    if (file_name_has_rank(experiment->name))
        hint->named_like_ranks++;
    if (!has_other_rank && hint->named_like_ranks < 2)
        return;

    findings_add(findings, SEVERITY_NOTE,
                 "the files in %s look like ranks, but each is taken as an experiment", run->run->job);
    findings_advise(findings, "--ranks makes them one job");
    hint->given = true;
}
