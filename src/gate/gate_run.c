#include "gate/gate_run.h"

#include "base/text_match.h"
#include "base/units.h"
#include "model/wants.h"

unsigned gate_run_wants(const struct gate *gate)
{
    unsigned wants = WANT_MEMORY | WANT_STEPS | WANT_GPU | WANT_LAUNCHES;
    if (limits_have_any(&gate->limits))
        wants |= WANT_BLOCKS | WANT_PHASES | WANT_BACKWARD;
    if (gate->phase_pattern)
        wants |= WANT_HOST;
    return wants;
}

static void warn_about_run(const struct gate *gate, const struct trace *trace, struct run_result *run)
{
    finding_list *findings = &run->findings;
    if (gate->phase_pattern && run->profile.phases.count == 0) {
        findings_add(findings, SEVERITY_WARNING, "no host span matches --span '%s'", gate->phase_pattern);
        findings_advise(findings, "%s%s", window_advice_on_names(trace),
                        text_advice_on_brackets(gate->phase_pattern));
    }
    struct launch_counts launches = run->profile.launches;
    if (launches.without_work > 0) {
        findings_add(findings, SEVERITY_WARNING, "no kernel was recorded for %s of its %s launches",
                     units_count(launches.without_work).text, units_count(launches.all).text);
        findings_advise(
            findings, "its times may be too short; call torch.cuda.synchronize() before the last step ends");
    }
    if (trace->has.unassigned_gpu_work) {
        findings_add(findings, SEVERITY_WARNING,
                     "its GPU work cannot be told from that of the file's other processes");
        findings_advise(findings, "its time is that of the host alone");
    }
    if (run->summary.other_failures > 0 && !limits_forbid_failures(&gate->limits))
        findings_add(findings, SEVERITY_WARNING,
                     "it ran out of memory outside the window, or on a device that is not compared");
}

bool gate_run_measure(const struct gate *gate, struct trace *trace, const struct block_log *log,
                      struct window window, struct run_result *run, struct error *error)
{
    /* A part of a step asks about no other step. */
    if (limits_have_any(&gate->limits) &&
        !run_result_look_at_blocks(run, trace, log, !window_cuts_memory(trace, window), error))
        return false;
    if (gate->limits.reserved && !run_result_keep_reserved(run, trace, error))
        return false;
    if (!profile_measure(trace, window, &run->summary, gate->phase_pattern, &run->profile, error))
        return false;
    warn_about_run(gate, trace, run);
    return true;
}
