#include "analysis/results/older_memory.h"

/* The gradients are as large as the trainable weights, so a trace that holds those has about that much which
 * comes early and is never freed. Buckets and padding make the two differ a little. */
static bool holds_weights(const struct run_explanation *explanation, const struct holdings *holdings)
{
    enum { TOLERATED_PART = 10 };
    int64_t gradients = holdings->roles[ROLE_GRADIENTS].highest;
    int64_t lasting = explanation->early_cpu_bytes;
    return gradients > 0 && lasting >= gradients - gradients / TOLERATED_PART;
}

static bool may_lack_weights(const struct run_result *run)
{
    const struct device_summary *leader = summary_leader(&run->summary);
    if (!leader || !device_is_cpu(leader->key) || run->uses_accelerator)
        return false;
    if (!run->explanation.holdings)
        return true;
    return !holds_weights(&run->explanation, &run->explanation.holdings[leader - run->summary.devices.items]);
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
