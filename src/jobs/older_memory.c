#include "jobs/older_memory.h"

static bool may_lack_weights(const struct run_result *run)
{
    const struct device_summary *leader = summary_leader(&run->summary);
    if (!leader || !device_is_cpu(leader->key) || run->uses_accelerator)
        return false;
    return run->explanation.weights != WEIGHTS_PRESENT;
}

void older_memory_note(const struct experiment_result *result, bool *is_told, finding_list *findings)
{
    ARRAY_EACH (run, result->shown) {
        if (*is_told || !may_lack_weights(*run))
            continue;
        findings_add(findings, SEVERITY_NOTE,
                     "a CPU's figures and ratios leave out what was allocated before profiling, usually the "
                     "weights and optimizer state");
        findings_advise(findings, "start the profiler before building the model to count them");
        *is_told = true;
    }
}
