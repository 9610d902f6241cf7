#include "gate/gate_run.h"

#include "analysis/device_choice.h"
#include "base/text_match.h"
#include "base/units.h"
#include "model/wants.h"

unsigned gate_run_wants(const struct gate *gate)
{
    unsigned wants = WANT_MEMORY | WANT_STEPS | WANT_GPU | WANT_LAUNCHES;
    if (gate->phase_pattern)
        wants |= WANT_HOST;
    return wants;
}

bool gate_run_require_gpu_memory(const struct trace *trace, const char *device_choice, struct error *error)
{
    bool may_have_gpu_work = trace->has.gpu_work || trace->has.unassigned_gpu_work;
    bool has_its_memory = trace_has_gpu_memory(trace) || trace->has.counters;
    if (!may_have_gpu_work || has_its_memory || !device_choice_includes_gpus(device_choice))
        return true;
    error_set(error, "it has GPU work but no GPU memory events, as with the cudaMallocAsync allocator");
    error_advise(error, "record with the native one, or give --device cpu");
    return false;
}

static bool check_gpu_memory(const struct gate *gate, const struct trace *trace, struct run_result *run,
                             struct error *error)
{
    if (gate_run_require_gpu_memory(trace, gate->device_choice, error))
        return true;
    if (limits_have_any(&gate->limits))
        return false;
    findings_add_error(&run->findings, SEVERITY_WARNING, NULL, error);
    /* This is also the true reason why --device found nothing. */
    if (run->lacks_devices)
        run_result_set_failure(run, error);
    return true;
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
    if (run->summary.other_failures > 0) {
        findings_add(findings, SEVERITY_WARNING, "a device that is not compared ran out of memory");
        findings_advise(findings, "the run may have ended there, so compare every device");
    }
    if (run->summary.failures_outside > 0) {
        findings_add(findings, SEVERITY_WARNING, "it ran out of memory outside the window");
        findings_advise(findings, "compare the whole run to judge that");
    }
}

bool gate_run_measure(const struct gate *gate, struct trace *trace, struct window window,
                      struct run_result *run, struct error *error)
{
    if (!check_gpu_memory(gate, trace, run, error))
        return false;
    if (gate->limits.reserved && !run_result_keep_reserved(run, trace, error))
        return false;
    if (!profile_measure(trace, window, &run->summary, gate->phase_pattern, &run->profile, error))
        return false;
    warn_about_run(gate, trace, run);
    return true;
}
