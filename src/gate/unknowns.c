#include "gate/unknowns.h"

#include "base/unknown.h"
#include "model/device_choice.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LEVELS = FIGURE_PEAK | FIGURE_INCREASE | FIGURE_RISE };

static const struct {
    enum lack lack;
    unsigned hides;
} rules[] = {
    {.lack = LACK_HISTORY, .hides = LEVELS | FIGURE_GROWTH},
    {.lack = LACK_START, .hides = LEVELS},
    {.lack = LACK_END, .hides = LEVELS | FIGURE_GROWTH},
    {.lack = LACK_GPU_MEMORY, .hides = LEVELS | FIGURE_GROWTH},
    {.lack = LACK_GPU_TOTALS, .hides = FIGURE_PEAK | FIGURE_INCREASE},
    {.lack = LACK_CPU_TOTALS, .hides = FIGURE_PEAK},
    {.lack = LACK_WEIGHTS, .hides = FIGURE_PEAK},
    {.lack = LACK_STEP_TIMES, .hides = FIGURE_WINDOW | FIGURE_GROWTH},
    {.lack = LACK_UNIQUE_STEP, .hides = FIGURE_WINDOW},
};

unsigned unknowns_needed(const struct limits *limits, const struct window_request *window)
{
    unsigned needed = 0;
    if (limits->peak != UNKNOWN)
        needed |= limits->relative ? FIGURE_RISE : FIGURE_PEAK;
    if (limits_have_increase(limits))
        needed |= limits->relative ? FIGURE_RISE : FIGURE_INCREASE;
    if (limits->growth != UNKNOWN)
        needed |= FIGURE_GROWTH;
    if (needed && window_is_requested(window))
        needed |= FIGURE_WINDOW;
    return needed;
}

enum severity unknowns_severity(const struct limits *limits)
{
    return limits_have_any(limits) ? SEVERITY_ERROR : SEVERITY_WARNING;
}

/* In a job on GPUs, a worker on the CPU alone loads data or serves requests, and has no weights. */
static unsigned lacks_of(const struct compared_job *compared)
{
    unsigned lacks = 0;
    bool uses_accelerator = false;
    ARRAY_EACH (worker, compared->workers) {
        lacks |= worker->lacks;
        if (worker->uses_accelerator)
            uses_accelerator = true;
    }
    return uses_accelerator ? lacks & ~LACKS_OF_WEIGHTS : lacks;
}

/* "a.json", or "a.json and 3 more". The caller frees it. */
static char *name_workers_with(const struct compared_job *compared, enum lack lack)
{
    const struct compared_worker *first = NULL;
    size_t others = 0;
    ARRAY_EACH (worker, compared->workers) {
        if (!(worker->lacks & lack))
            continue;
        if (!first)
            first = worker;
        else if (worker->source != first->source)
            others++;
    }
    const char *source = first ? first->source : compared->label;
    return others == 0 ? alloc_text(source) : alloc_printf("%s and %zu more", source, others);
}

bool unknowns_check_lacks(const struct compared_job *compared, unsigned needed, enum severity severity,
                          finding_list *findings)
{
    unsigned lacks = lacks_of(compared);
    bool any_hides = false;
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        bool hides = rules[i].hides & needed;
        /* Where weights hide nothing, unknowns_narrow_verdict says what there is to say. */
        if (!(lacks & rules[i].lack) || (!hides && rules[i].lack == LACK_WEIGHTS))
            continue;
        char *subject = name_workers_with(compared, rules[i].lack);
        lacks_describe(rules[i].lack, hides ? severity : SEVERITY_WARNING, subject, findings);
        free(subject);
        if (hides)
            any_hides = true;
    }
    return any_hides;
}

static void narrow_to_recorded_ranks(const struct compared_job *compared, struct buffer *covers,
                                     finding_list *findings)
{
    int64_t world_size = UNKNOWN;
    int64_t recorded = 0;
    ARRAY_EACH (worker, compared->workers) {
        world_size = MAXIMUM(world_size, worker->world_size);
        if (compared_job_stands_for_rank(compared, worker))
            recorded++;
    }
    /* A file that stands by itself is meant to be judged by itself. */
    if (!compared_job_is_job(compared) || recorded == 0 || recorded >= world_size)
        return;
    buffer_printf(covers, "%s%" PRId64 " of %" PRId64 " ranks", covers->length > 0 ? ", " : "", recorded,
                  world_size);
    findings_add(findings, SEVERITY_WARNING, "%s has %" PRId64 " of its job's %" PRId64 " ranks",
                 compared->label, recorded, world_size);
    findings_advise(findings, "the others are not judged, and may peak higher");
}

void unknowns_narrow_verdict(const struct compared_job *compared, const struct compared_job *reference,
                             unsigned needed, struct buffer *covers, finding_list *findings)
{
    static const char on_cpu[] = "on the CPU, the verdict covers only what was allocated while recording";
    unsigned lacks = lacks_of(compared);
    if (reference && (needed & FIGURE_INCREASE))
        lacks |= lacks_of(reference);
    if ((needed & (FIGURE_PEAK | FIGURE_INCREASE)) && (lacks & (LACKS_OF_WEIGHTS | LACK_CPU_TOTALS))) {
        buffer_add(covers, "what was allocated while recording");
        if (!findings_include(findings, on_cpu)) {
            findings_add(findings, SEVERITY_WARNING, on_cpu);
            findings_advise(findings,
                            "start the profiler before building the model to cover its weights too");
        }
    }
    if (lacks_of(compared) & LACK_REST) {
        buffer_printf(covers, "%sa window", covers->length > 0 ? ", " : "");
        findings_add(findings, SEVERITY_WARNING,
                     "%s is the export of a window, and the verdict covers only that", compared->label);
    }
    narrow_to_recorded_ranks(compared, covers, findings);
}

void unknowns_check_runs(const struct experiment_result *result, finding_list *findings)
{
    ARRAY_EACH (run, result->all) {
        if (!experiment_result_lacks_job(result, run))
            continue;
        findings_add(findings, SEVERITY_ERROR, "the run in %s is missing", run->run->job);
        findings_advise(findings, "record it, or name the experiments to check");
    }
}

void unknowns_check_devices(const struct compared_job *compared, const char *choice, finding_list *findings)
{
    struct names devices = {0};
    ARRAY_EACH (worker, compared->workers)
        ARRAY_EACH (device, worker->summary->devices)
            names_add(&devices, slice_of(device->name));
    struct slice absent;
    if (names_count(&devices) == 0) {
        findings_add(findings, SEVERITY_ERROR, "%s has none of the chosen devices", compared->label);
        findings_advise(findings, "change --device");
    } else if (device_choice_find_absent(choice, &devices, &absent)) {
        findings_add(findings, SEVERITY_ERROR, "%s has no device %.*s", compared->label, (int)absent.length,
                     absent.data);
        findings_advise(findings, "change --device");
    }
    names_free(&devices);
}

bool unknowns_report(finding_list *found, const char *subject, finding_list *findings)
{
    ARRAY_EACH (finding, *found) {
        if (finding->severity == SEVERITY_ERROR) {
            char *cause = alloc_printf("%s, so the limit cannot be checked", finding->cause);
            free(finding->cause);
            finding->cause = cause;
        }
        findings_add_copy(findings, subject, finding);
    }
    bool has_errors = findings_have(found, SEVERITY_ERROR);
    findings_free(found);
    return has_errors;
}
