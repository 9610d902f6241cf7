/* `tracepeak time` ranks the operators and phases of traces and logs, and draws charts of them on request. */
#include "cli/command.h"

#include "base/files.h"
#include "base/unknown.h"
#include "chart/ranking.h"
#include "cli/outputs.h"
#include "cli/runner.h"
#include "formats/logs/rules.h"
#include "input/small_file.h"
#include "time/from_trace.h"
#include "time/run_timing.h"
#include "views/figures/time.h"
#include "views/time/time.h"

static struct operator_filter make_filter(const struct args *args)
{
    return (struct operator_filter){
        .patterns = args->time.names.items,
        .pattern_count = args->time.names.count,
        .device_choice = args->input.devices,
    };
}

static bool time_trace(const struct args *args, struct reading *reading, const struct timing_request *request,
                       struct error *error)
{
    bool shapes_asked = args->output.table && strcmp(args->output.table, "shapes") == 0;
    if (!reading_load(reading, run_timing_wants(&args->input.window), error))
        return false;
    if (reading->trace.is_snapshot) {
        error_set(error, "it is a memory snapshot, which times no operator");
        error_advise(error, "record a trace with torch.profiler for that");
        return false;
    }
    if (!run_timing_check_trace(&reading->trace, shapes_asked, &reading->result->findings, error))
        return false;
    timing_from_trace(&reading->result->timing, &reading->trace, reading->window, request);
    return true;
}

/* These options have no effect only on some inputs, so the command line alone cannot tell. */
static void warn_of_options_without_effect(const struct args *args, const struct reading *reading)
{
    const struct timing *timing = &reading->result->timing;
    finding_list *findings = &reading->result->findings;
    bool has_records = timing->totals.count > 0 && timing->totals.items[0].record != UNKNOWN;
    if (args->time.all && !has_records)
        findings_add(findings, SEVERITY_WARNING,
                     "--all changes nothing, since only a timings log has records");
    if (args->time.kernels && !reading->trace.has.gpu_work)
        findings_add(findings, SEVERITY_WARNING,
                     "--kernels changes nothing, since it is no trace with GPU work");
}

static bool read_timing(const struct session *session, struct reading *reading, const void *context,
                        struct error *error)
{
    const struct timing_request *request = context;
    struct run_result *result = reading->result;
    timing_open(&result->timing);
    /* GPU work belongs to no process, so a file of several is timed as one. */
    reading->reader.keeps_merged = true;
    bool is_log;
    if (!reading_sniff(reading, &is_log, error))
        return false;
    bool was_read = is_log ? reading_load_log(reading, request, error)
                           : time_trace(session->args, reading, request, error);
    if (!was_read)
        return false;

    timing_rank(&result->timing, request->rules);
    struct operator_filter filter = make_filter(session->args);
    run_timing_check_filter(&result->timing, &filter, &result->findings);
    run_timing_check_rules(&result->timing, request->rules, &result->findings);
    warn_of_options_without_effect(session->args, reading);
    run_timing_note_blind_spots(&result->timing, &reading->trace, &result->findings);
    return true;
}

static bool write_chart(struct session *session, const struct time_figure *figure, struct picture picture,
                        struct error *error)
{
    char *path = outputs_choose_path(session, session->args->time.charts, figure->name,
                                     outputs_picture_ending(&picture));
    struct buffer bytes = {0};
    bool is_drawn;
    if (figure->form == RANKING_PIE)
        is_drawn = ranking_draw_pie(&figure->ranking, picture, &bytes, error);
    else
        is_drawn = ranking_draw_bars(&figure->ranking, picture, &bytes, error);
    bool written =
        is_drawn && outfile_finish(outputs_begin(session, path, error), buffer_slice(&bytes), error);
    if (written)
        session_wrote(session, path);
    buffer_free(&bytes);
    free(path);
    return written;
}

static void write_charts(struct session *session, const struct experiment_result *result,
                         struct picture picture)
{
    const struct args *args = session->args;
    struct time_figure_options options = {
        .filter = make_filter(args),
        .title = args->chart.title,
        .top = args->output.top,
        .has_rules = args->time.rules != NULL,
        .several_experiments = session->experiments.count > 1,
    };
    ARRAY_EACH (run, result->shown) {
        time_figure_list figures = time_figures_compose(result, *run, &options);
        ARRAY_EACH (figure, figures) {
            struct error error;
            /* The run's other charts would fail in the same way. */
            if (!write_chart(session, figure, picture, &error)) {
                session_fail(session, &error);
                break;
            }
        }
        time_figures_free(&figures);
    }
}

static bool read_rules(const char *path, rule_list *rules, struct error *error)
{
    struct buffer text = {0};
    bool parsed = false;
    if (small_file_read(path, &text, error))
        parsed = rules_parse(buffer_slice(&text), rules, error);
    buffer_free(&text);
    if (!parsed)
        error_prefix(error, "%s", path);
    return parsed;
}

/* Fills `rules`, which the caller frees in either case. */
static bool time_all(struct session *session, rule_list *rules, struct error *error)
{
    const struct args *args = session->args;
    struct picture picture = {0};
    if (args->time.rules && !read_rules(args->time.rules, rules, error))
        return false;
    if (args->time.charts && !outputs_choose_picture(session, &picture, error))
        return false;
    if (args->time.charts && !files_make_folder(args->time.charts, error))
        return false;

    struct timing_request request = {
        .rules = rules, .kernels = args->time.kernels, .all_records = args->time.all};
    struct command_ops ops = {.order = RUNS_AGAINST_FIRST, .read = read_timing, .context = &request};
    struct time_view_options options = {
        .filter = make_filter(args),
        .table = args->output.table,
        .has_rules = args->time.rules != NULL,
        .kernels = args->time.kernels,
    };
    struct time_view view = time_view_open(&session->view, options);
    struct runner runner = runner_open(session, &ops);
    runner_read_all(&runner);
    for (const struct experiment_result *result; (result = runner_next(&runner));) {
        time_view_add(&view, result);
        if (args->time.charts)
            write_charts(session, result, picture);
    }
    runner_close(&runner);
    return true;
}

static bool run(struct session *session, struct error *error)
{
    rule_list rules = {0};
    bool done = time_all(session, &rules, error);
    rules_free(&rules);
    return done;
}

static const char *const tables[] = {"operators", "totals", "phases", "categories", "shapes", NULL};

const struct command command_time = {
    .name = "time",
    .bit = FOR_TIME,
    .summary = "show where the time goes, from a trace or a timing log",
    .tables = tables,
    .examples = "  tracepeak time transformer baseline\n"
                "  tracepeak time gpu-trace fp32 mixed --top 5\n"
                "  tracepeak time transformer baseline --name 'aten::*mm' --format csv\n"
                "  tracepeak time logs/synthetic-timings.jsonl --charts charts\n",
    .reads_logs = true,
    .run = run,
};
