/* tracepeak steps */
#include "analysis/memory/steps.h"
#include "base/units.h"
#include "cli/owner_rows.h"

#include <inttypes.h>

static const struct table_column step_columns[] = {
    RUN_COLUMNS,
    {"device", "device", COLUMN_TEXT},
    {"step", "step", COLUMN_TEXT},
    {"start_time_ns", "at", COLUMN_TIME},
    {"duration_ns", "duration", COLUMN_TIME},
    {"start_bytes", "start", COLUMN_BYTES},
    {"peak_bytes", "peak", COLUMN_BYTES},
    {"end_bytes", "end", COLUMN_BYTES},
    {"growth_bytes", "growth", COLUMN_CHANGE},
    COMPLETE_COLUMN,
};

static const struct table_column growth_columns[] = {
    RUN_COLUMNS,
    {"device", "device", COLUMN_TEXT},
    {"steps", "steps", COLUMN_COUNT},
    {"median_growth_bytes", "median growth", COLUMN_CHANGE},
    {"net_growth_bytes", "net growth", COLUMN_CHANGE},
    {"growing", "growing", COLUMN_FLAG},
    COMPLETE_COLUMN,
};

enum { TABLE_STEPS, TABLE_GROWTH, TABLE_SURVIVORS };

struct stepped {
    record_list spans; /* with times since time zero, and names in `names` */
    struct names names;
    struct step_levels *levels;
    enum grouping by;
    struct explanation *survivors; /* by device; NULL if every device is steady */
};

static struct growth growth_of(const struct stepped *result, size_t device)
{
    return steps_growth(result->levels + device * result->spans.count, result->spans.count);
}

static void find_survivors(const struct session *session, struct job *job, struct reading *reading)
{
    struct stepped *result = job->result;
    bool steady = true;
    for (size_t i = 0; i < job->summary.devices.count; i++)
        steady &= growth_of(result, i).verdict == GROWTH_STEADY;
    if (steady)
        return;
    /* Without steps, the whole run stands in for those before the last. */
    struct record whole = {.time = reading->window.from, .span.end = LATEST_TIME};
    record_list earlier = result->spans.count ? (record_list){result->spans.items, result->spans.count - 1, 0}
                                              : (record_list){&whole, 1, 0};
    result->by = stacks_settle(&reading->trace, (enum grouping)session->args->by, &job->notes);
    result->survivors = alloc_zeroed(job->summary.devices.count, sizeof *result->survivors);
    explain_devices(&reading->trace, reading->window, &job->summary,
                    &(struct explain_request){{AT_END, 0}, result->by, false, &earlier}, result->survivors,
                    &job->notes);
}

static void explain_verdicts(struct job *job)
{
    const struct stepped *result = job->result;
    if (!result->spans.count)
        findings_add_joined(
            &job->notes, SEVERITY_WARNING,
            "it has no steps, so growth cannot be judged; record with schedule=torch.profiler.schedule(...) "
            "and call prof.step(), or name other spans with --span");
    else if (result->spans.count < 3)
        findings_add_joined(
            &job->notes, SEVERITY_WARNING,
            "%s cannot show growth; record three or more, with schedule(active=5) and prof.step()",
            units_amount((int64_t)result->spans.count, "step").text);
    for (size_t i = 0; i < job->summary.devices.count; i++) {
        struct growth growth = growth_of(result, i);
        if (growth.verdict == GROWTH_UNEVEN)
            findings_add_joined(
                &job->notes, SEVERITY_WARNING,
                "%s grew by %s, but in only %" PRId64 " of %" PRId64
                " steps; record more steps, with schedule(active=...), to tell a leak from late warm-up",
                job->summary.devices.items[i].name, units_bytes(growth.net).text, growth.rising,
                growth.steps);
    }
}

static bool analyse(const struct session *session, struct job *job, struct reading *reading,
                    struct error *error)
{
    const char *pattern = session->args->span;
    struct stepped *result = job->result;
    struct trace *trace = &reading->trace;
    if (!job_load(session, job,
                  WANT_MEMORY | stacks_wants((enum grouping)session->args->by) | (pattern ? WANT_HOST : 0),
                  true, reading, error))
        return false;
    window_find_spans(trace, reading->window, pattern, SIZE_MAX, &result->spans);
    if (pattern && !result->spans.count)
        return error_set_joined(error,
                                "no host span matches --span '%s'; `tracepeak time` lists the names, and "
                                "record_function adds your own",
                                pattern);
    result->levels = steps_measure(trace, &job->summary, &result->spans);
    find_survivors(session, job, reading);
    explain_verdicts(job);
    ARRAY_EACH (span, result->spans) {
        span->span.name = names_add(&result->names, names_slice(&trace->names, span->span.name));
        span->span.end -= trace_origin(trace);
        span->time -= trace_origin(trace);
    }
    return true;
}

static void release(struct job *job)
{
    struct stepped *result = job->result;
    for (size_t i = 0; result->survivors && i < job->summary.devices.count; i++)
        explain_free(&result->survivors[i]);
    free(result->survivors);
    free(result->levels);
    free(result->spans.items);
    names_free(&result->names);
}

static void describe_growth(struct page *page, const struct growth *growth, const char *unit)
{
    static const char *const verdicts[] = {
        [GROWTH_STEADY] = "Not growing", [GROWTH_GROWING] = "Growing", [GROWTH_UNEVEN] = "Unclear"};
    page->in_lines = false;
    if (growth->verdict == GROWTH_TOO_FEW)
        page_line(page, "Unclear: there are too few %ss to judge growth.", unit);
    else
        page_line(page,
                  "%s: after the first, %" PRId64 " of %" PRId64
                  " %ss ended higher; median %s a %s, %s in all.",
                  verdicts[growth->verdict], growth->rising, growth->steps, unit,
                  units_change(growth->median).text, unit, units_change(growth->net).text);
}

static void present_device(struct session *session, const struct job *job, size_t index)
{
    const struct stepped *result = job->result;
    const struct device_summary *device = &job->summary.devices.items[index];
    const char *unit = session->args->span ? "span" : "step";
    struct table *steps = &session->tables[TABLE_STEPS];
    size_t first_row = steps->row_count;
    const struct step_levels *levels = result->levels + index * result->spans.count;
    ARRAY_EACH (span, result->spans) {
        TABLE_ADD(steps, RUN_CELLS(job), TEXT(device->name),
                  TEXT(names_text(&result->names, span->span.name)), INTEGER(span->time),
                  INTEGER(span->span.end - span->time), INTEGER(levels->start), INTEGER(levels->peak),
                  INTEGER(levels->end), INTEGER(levels->end - levels->start), COMPLETE_CELL(job));
        levels++;
    }
    struct growth growth = growth_of(result, index);
    TABLE_ADD(&session->tables[TABLE_GROWTH], RUN_CELLS(job), TEXT(device->name), INTEGER(growth.steps),
              INTEGER(growth.median), INTEGER(growth.net),
              INTEGER(growth.verdict <= GROWTH_GROWING ? growth.verdict == GROWTH_GROWING : UNKNOWN),
              COMPLETE_CELL(job));
    group_heading(session, job, device->name);
    page_table(&session->page, steps, first_row,
               "step start_time_ns duration_ns start_bytes peak_bytes end_bytes growth_bytes");
    if (result->spans.count)
        describe_growth(&session->page, &growth, unit);
    else
        page_line(&session->page, "The run has no steps. It starts at %s, peaks at %s and ends at %s.",
                  units_bytes(device->baseline).text, units_bytes(device->peak).text,
                  units_bytes(device->end).text);
    if (growth.verdict == GROWTH_STEADY)
        return;
    const struct owners *owners = &result->survivors[index].owners;
    int64_t whole = 0;
    ARRAY_EACH (row, owners->rows)
        whole += row->bytes;
    if (whole)
        page_line(&session->page, "Still live at the end, from %s%s: %s, by %s.",
                  result->spans.count ? "before the last " : "the whole run", result->spans.count ? unit : "",
                  units_bytes(whole).text, owner_rows_grouping(result->by));
    owner_rows_present(session, &session->tables[TABLE_SURVIVORS], job, device->name, owners, whole);
}

static void present(struct session *session, struct group *group)
{
    ARRAY_EACH (job, group->runs)
        for (size_t i = 0; i < (*job)->summary.devices.count; i++)
            if (!group_hides(session, group, &(*job)->summary.devices.items[i]))
                present_device(session, *job, i);
    group_note_minor_cpu(session, group);
}

static bool run(struct session *session, struct error *error)
{
    (void)error;
    session_add_table(session, (struct table)TABLE_OF("steps", step_columns));
    session_add_table(session, (struct table)TABLE_OF("growth", growth_columns));
    session_add_table(session, owner_rows_table("survivors"));
    group_run_all(session, &(struct method){sizeof(struct stepped), RUNS_BY_RANK, analyse, present, release});
    return true;
}

const struct command command_steps = {
    "steps",
    FOR_STEPS,
    "show memory by step or phase, and whether it grows",
    "steps growth survivors",
    "  tracepeak steps transformer leaky\n"
    "  tracepeak steps transformer leaky --by phase\n"
    "  tracepeak steps transformer baseline --span 'Optimizer.*'\n",
    run,
};
