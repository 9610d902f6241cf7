/* tracepeak compare */
#include "base/units.h"
#include "cli/sides.h"
#include "input/small_file.h"

#include <inttypes.h>

#define FIGURE_COLUMNS                                                                                       \
    {"device", "device", COLUMN_TEXT}, {"peak_bytes", "peak", COLUMN_BYTES},                                 \
        {"reference_peak_bytes", "was", COLUMN_BYTES}, {"peak_change_bytes", "change", COLUMN_CHANGE},       \
        {"peak_ratio", "ratio", COLUMN_RATIO}, {"rise_bytes", "rise", COLUMN_BYTES},                         \
        {"reference_rise_bytes", "was", COLUMN_BYTES}, {"time_ns", "time", COLUMN_TIME},                     \
        {"reference_time_ns", "was", COLUMN_TIME}, {"speedup", "speedup", COLUMN_RATIO},                     \
        {"gpu_busy_ns", "GPU busy", COLUMN_TIME}, {"reference_gpu_busy_ns", "was", COLUMN_TIME},             \
        {"verdict", "verdict", COLUMN_TEXT}, {"samples_per_s", "samples/s", COLUMN_REAL},                    \
        {"reference_samples_per_s", "was", COLUMN_REAL}, {"samples_per_s_ratio", "ratio", COLUMN_RATIO},     \
        COMPLETE_COLUMN

static const struct table_column change_columns[] = {
    RUN_COLUMNS, {"reference", "reference", COLUMN_TEXT}, FIGURE_COLUMNS};
static const struct table_column phase_columns[] = {
    RUN_COLUMNS, {"reference", "reference", COLUMN_TEXT}, {"phase", "phase", COLUMN_TEXT}, FIGURE_COLUMNS};

/* One side's part of a row. */
struct figures {
    int64_t peak, rise, time, gpu_busy;
};

static const struct figures no_figures = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};

/* One run against its reference, which may be NULL. */
struct match {
    struct session *session;
    const struct group *group;
    const struct side *run, *reference;
    finding_list *verdicts;
};

static bool analyse(const struct session *session, struct job *job, struct reading *reading,
                    struct error *error)
{
    const char *pattern = session->args->span;
    struct profile *profile = job->result;
    if (!job_load(session, job, WANT_MEMORY | WANT_STEPS | WANT_GPU | (pattern ? WANT_HOST : 0), true,
                  reading, error))
        return false;
    profile_measure(&reading->trace, reading->window, &job->summary, pattern, profile);
    if (pattern && !profile->phases.count)
        findings_add_joined(&job->notes, SEVERITY_WARNING,
                            "no host span matches --span '%s'; `tracepeak time` lists the names", pattern);
    bool gpu_memory = false;
    ARRAY_EACH (device, reading->trace.devices)
        gpu_memory |= device->key.type && device->events;
    if (!profile->gpu_work || gpu_memory || !window_selects_gpus(session->args->input.devices))
        return true;
    error_set_joined(error,
                     "it has GPU work but no GPU memory events, as with the cudaMallocAsync allocator; "
                     "record with the native one, or give --device cpu");
    findings_add_joined(&job->notes, SEVERITY_WARNING, "%s", joined_text(error->cause, error->remedy).text);
    return !compare_has_limits(&session->args->limits);
}

static void release(struct job *job)
{
    profile_free(job->result);
}

static double throughput(double samples, int64_t time)
{
    return samples > 0 && time > 0 ? samples * (double)SECOND / (double)time : NAN;
}

/* `phase` is NULL for the table of changes. */
static void add_row(const struct match *match, const char *phase, const char *device, struct figures now,
                    struct figures before, const char *verdict)
{
    double samples = match->session->args->samples, rate = throughput(samples, now.time),
           old_rate = throughput(samples, before.time);
    union cell cells[] = {
        TEXT(match->group->experiment->name),
        TEXT(match->run->label),
        TEXT(match->reference ? match->reference->label : NULL),
        TEXT(phase),
        TEXT(device),
        INTEGER(now.peak),
        INTEGER(before.peak),
        INTEGER(unknown_difference(now.peak, before.peak)),
        REAL(unknown_ratio(now.peak, before.peak)),
        INTEGER(now.rise),
        INTEGER(before.rise),
        INTEGER(now.time),
        INTEGER(before.time),
        REAL(unknown_ratio(before.time, now.time)),
        INTEGER(now.gpu_busy),
        INTEGER(before.gpu_busy),
        TEXT(verdict),
        REAL(rate),
        REAL(old_rate),
        REAL(rate / old_rate),
        INTEGER(match->run->complete && (!match->reference || match->reference->complete)),
    };
    enum { PHASE_CELL = 3 };
    if (!phase)
        memmove(cells + PHASE_CELL, cells + PHASE_CELL + 1, sizeof cells - (PHASE_CELL + 1) * sizeof *cells);
    table_add(&match->session->tables[phase != NULL], cells, COUNT_OF(cells) - !phase);
}

static struct figures whole_figures(const struct side *side, const struct device_summary *device)
{
    struct figures figures = no_figures;
    if (side && side->profile) {
        figures.time = side->profile->whole.time;
        figures.gpu_busy = side->profile->whole.gpu_busy;
    }
    if (device) {
        figures.peak = device->peak;
        figures.rise = summary_rise(device);
    }
    return figures;
}

static struct figures phase_figures(const struct side *side, const struct device_summary *device,
                                    const char *name)
{
    size_t index = device ? (size_t)(device - side->summary.devices.items) : SIZE_MAX;
    for (size_t i = 0;
         device && side->profile && index < side->profile->devices && i < side->profile->phases.count; i++) {
        const struct stretch *phase = &side->profile->phases.items[i];
        if (strcmp(phase->name, name) == 0)
            return (struct figures){phase->peaks[index], phase->rises[index], phase->time, phase->gpu_busy};
    }
    return no_figures;
}

static const char *judge(const struct match *match, const struct device_summary *device,
                         const struct device_summary *twin)
{
    const struct limits *limits = &match->session->args->limits;
    const char *experiment = match->group->experiment->name, *figure = limits->relative ? "rise" : "peak";
    if (!compare_has_limits(limits))
        return NULL;
    unsigned breaches = compare_judge(limits, device, twin);
    int64_t now = compare_limited(limits, device);
    if (breaches & BREACH_PEAK)
        findings_add_joined(match->verdicts, SEVERITY_WARNING,
                            "%s: %s, %s: the %s of %s is %s over --max-peak %s", experiment,
                            match->run->label, device->name, figure, units_bytes(now).text,
                            units_bytes(now - limits->peak).text, units_bytes(limits->peak).text);
    if (breaches & BREACH_INCREASE) {
        int64_t before = compare_limited(limits, twin), allowed = compare_allowance(limits, before);
        char *limit = limits->increase_bytes == UNKNOWN
                          ? alloc_printf("%g%%", (double)limits->increase_millionths / 1e6)
                          : alloc_text(units_bytes(allowed).text);
        findings_add_joined(
            match->verdicts, SEVERITY_WARNING,
            "%s: %s, %s: the %s grew by %s (%s) from %s, which is %s over --max-increase %s", experiment,
            match->run->label, device->name, figure, units_bytes(now - before).text,
            before > 0 ? units_percent(unknown_ratio(now - before, before)).text : "from nothing",
            match->reference->label, units_bytes(now - before - allowed).text, limit);
        free(limit);
    }
    return breaches || (!twin && compare_limits_increase(limits)) ? "failed" : "ok";
}

static void note_absence(const struct match *match, const struct side *lacking, const struct side *having,
                         const struct device_summary *device, bool fatal)
{
    char *text = alloc_printf("%s: %s has no device to match %s of %s", match->group->experiment->name,
                              lacking->label, device->name, having->label);
    if (fatal)
        session_fail(match->session,
                     "%s, so the limit cannot be checked; record it again, or choose devices with --device",
                     text);
    else
        session_say(match->session, SEVERITY_WARNING, "%s", text);
    free(text);
}

static void compare_sides(const struct match *match)
{
    const struct limits *limits = &match->session->args->limits;
    const struct side *run = match->run, *reference = match->reference;
    for (size_t i = 0; reference && i < reference->summary.devices.count; i++)
        if (!summary_counterpart(&run->summary, &reference->summary, &reference->summary.devices.items[i]))
            note_absence(match, run, reference, &reference->summary.devices.items[i],
                         compare_has_limits(limits));
    if (!run->summary.devices.count && compare_has_limits(limits) &&
        !(reference && reference->summary.devices.count))
        session_fail(match->session,
                     "%s: %s has none of the chosen devices, so the limit cannot be checked; change --device",
                     match->group->experiment->name, run->label);
    if (reference && reference->profile && reference->profile->per_step != run->profile->per_step)
        session_say(match->session, SEVERITY_WARNING,
                    "only one of %s and %s has steps, so a step is set against a whole run; their times do "
                    "not compare",
                    run->label, reference->label);
    if (reference && run->workers != reference->workers)
        session_say(match->session, SEVERITY_WARNING, "%s has %zu workers, and %s has %zu", run->label,
                    run->workers, reference->label, reference->workers);
    ARRAY_EACH (device, run->summary.devices) {
        const struct device_summary *twin =
            reference ? summary_counterpart(&reference->summary, &run->summary, device) : NULL;
        if (reference && !twin)
            note_absence(match, reference, run, device, compare_limits_increase(limits));
        const char *verdict = judge(match, device, twin);
        if (group_hides(match->session, match->group, device))
            continue;
        add_row(match, NULL, device->name, whole_figures(run, device), whole_figures(reference, twin),
                verdict);
        ARRAY_EACH (phase, run->profile->phases)
            add_row(match, phase->name, device->name, phase_figures(run, device, phase->name),
                    phase_figures(reference, twin, phase->name), NULL);
    }
}

/* Returns whether the first side is the reference. Sets `skip` if the experiment cannot be compared. */
static bool find_reference(struct session *session, const struct group *group, side_list *sides, bool *skip)
{
    const struct args *args = session->args;
    const char *name = group->experiment->name;
    bool limited = compare_has_limits(&args->limits),
         saved = args->reference &&
                 sides_from_saved(session->context, name, args->input.devices, &args->limits, sides);
    sides_from_group(group, &args->limits, sides);
    for (const struct job *job = group->jobs; limited && job < group->jobs + group->experiment->runs.count;
         job++)
        if (job->facts.state == JOB_MISSING || job->facts.state == JOB_PASSED_OVER)
            session_fail(session,
                         "%s: the run in %s is missing, so the limit cannot be checked; record it, or name "
                         "the experiments to compare",
                         name, job->run->label);
    if (args->reference && !saved && limited)
        session_fail(session,
                     "%s has no experiment %s, so the limit cannot be checked; save the reference again",
                     args->reference, name);
    else if (args->reference && !saved)
        session_say(session, SEVERITY_WARNING, "%s has no experiment %s", args->reference, name);
    if (saved && !sides->items->complete) {
        session_say(session, SEVERITY_WARNING,
                    "%s was saved from an incomplete trace; its true peak may be higher", args->reference);
        session->incomplete = true;
    }
    bool alone = !args->reference && !ARRAY_LAST(group->experiment->runs).folder;
    *skip = args->reference ? !saved : !alone && (sides->items->folder || sides->count < 2);
    return !alone;
}

static void show(struct session *session, const struct group *group, const side_list *sides, bool referenced,
                 const size_t first_rows[2])
{
    struct page *page = &session->page;
    bool complete = true, per_step = true;
    ARRAY_EACH (side, *sides) {
        complete &= side->complete;
        per_step &= !side->profile || side->profile->per_step;
    }
    const char *name = group->experiment->name, *against = referenced ? sides->items->label : NULL;
    bool repeats = against && strcmp(name, against) == 0;
    page_heading(page, "%s%s%s%s", repeats ? "" : name,
                 repeats   ? "Against "
                 : against ? ", against "
                           : "",
                 against ? against : "", complete ? "" : " (incomplete trace)");
    for (size_t i = 0; i < 2; i++) {
        const char *lead = i ? "run phase" : "run";
        char *memory = alloc_printf(
            "%s device peak_bytes reference_peak_bytes peak_change_bytes peak_ratio %s verdict %s", lead,
            session->args->relative ? "rise_bytes reference_rise_bytes" : "", complete ? "" : "complete");
        char *time =
            alloc_printf("=%s time_ns reference_time_ns speedup gpu_busy_ns reference_gpu_busy_ns %s", lead,
                         i ? "" : "samples_per_s samples_per_s_ratio");
        page_table(page, &session->tables[i], first_rows[i], memory);
        page_table(page, &session->tables[i], first_rows[i], time);
        free(memory);
        free(time);
    }
    group_note_minor_cpu(session, group);
    page_line(page, per_step ? "Time is that of the median step."
                             : "Time is that of the median step, or without steps of all work.");
}

static void present(struct session *session, struct group *group)
{
    side_list sides = {0};
    finding_list verdicts = {0};
    bool skip, referenced = find_reference(session, group, &sides, &skip);
    size_t first_rows[] = {session->tables[0].row_count, session->tables[1].row_count};
    for (size_t i = referenced; !skip && i < sides.count; i++)
        compare_sides(
            &(struct match){session, group, &sides.items[i], referenced ? sides.items : NULL, &verdicts});
    if (!skip)
        show(session, group, &sides, referenced, first_rows);
    ARRAY_EACH (verdict, verdicts) {
        page_line(&session->page, "Failed: %s.", joined_text(verdict->cause, verdict->remedy).text);
        session_exceed(session, joined_text(verdict->cause, verdict->remedy).text);
    }
    findings_free(&verdicts);
    sides_free(&sides);
}

/* A saved experiment that was not run again must not pass unseen. */
static void check_all_were_run(struct session *session, const saved_summary *saved)
{
    struct names names = {0};
    ARRAY_EACH (experiment, session->experiments)
        names_add(&names, slice_of(experiment->name));
    uint32_t run = names_count(&names);
    bool several = strcmp(saved->items->experiment, ARRAY_LAST(*saved).experiment) != 0;
    ARRAY_EACH (row, *saved)
        names_add(&names, slice_of(row->experiment));
    for (uint32_t i = run;
         several && session->experiments.items->runs.items->found_by_search && i < names_count(&names); i++) {
        if (compare_has_limits(&session->args->limits))
            session_fail(session,
                         "the experiment %s of %s has no run, so the limit cannot be checked; record it, or "
                         "save the reference again",
                         names_text(&names, i), session->args->reference);
        else
            session_say(session, SEVERITY_WARNING, "the experiment %s of %s has no run",
                        names_text(&names, i), session->args->reference);
    }
    names_free(&names);
}

static bool run(struct session *session, struct error *error)
{
    const struct args *args = session->args;
    if (!args->reference && !ARRAY_LAST(session->experiments.items->runs).folder &&
        (args->limits.peak == UNKNOWN || compare_limits_increase(&args->limits)))
        return error_set_joined(error, "there is only one run to compare; give another, a saved summary with "
                                       "--reference, or only --max-peak");
    saved_summary saved = {0};
    struct buffer text = {0};
    bool ok =
        !args->reference ||
        (small_file_read(args->reference, &text, error) && saved_parse(buffer_slice(&text), &saved, error)) ||
        error_prefix_failed(error, "%s", args->reference);
    buffer_free(&text);
    if (ok) {
        session->context = &saved;
        session_add_table(session, (struct table)TABLE_OF("changes", change_columns));
        session_add_table(session, (struct table)TABLE_OF("phases", phase_columns));
        group_run_all(
            session, &(struct method){sizeof(struct profile), RUNS_AGAINST_FIRST, analyse, present, release});
    }
    if (ok && saved.count)
        check_all_were_run(session, &saved);
    saved_free(&saved);
    return ok;
}

const struct command command_compare = {
    "compare",
    FOR_COMPARE,
    "set each run against the first, with limits for CI",
    "changes phases",
    "  tracepeak compare transformer baseline checkpointed --max-increase 5%\n"
    "  tracepeak compare synthetic-gpu fp32 mixed --span '*ward' --samples 64\n"
    "  tracepeak compare synthetic-gpu mixed --max-peak 12GiB --format markdown\n",
    run,
};
