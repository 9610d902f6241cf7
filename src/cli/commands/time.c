/* tracepeak time */
#include "cli/time.h"

#include "analysis/time/from_log.h"
#include "analysis/time/from_trace.h"
#include "base/files.h"
#include "base/text.h"
#include "base/units.h"
#include "input/small_file.h"
#include "read/sniff.h"

struct timer {
    rule_list rules;
    struct picture picture;
};

const char *time_state_name(enum timing_state state)
{
    return state == STATE_COLD ? "cold" : state == STATE_WARM ? "warm" : NULL;
}

bool time_keeps(const struct args *args, const struct timing *timing, const struct operator_time *row)
{
    bool named = !args->time.names.count;
    ARRAY_EACH (pattern, args->time.names)
        named = named || text_matches(*pattern, names_text(&timing->names, row->name));
    return named && (row->gpu ? window_selects_gpus(args->input.devices)
                              : window_selects_device(args->input.devices, &(struct device){.name = "cpu"}));
}

bool time_shows(const struct session *session, const char *table)
{
    return !session->args->output.table || strcmp(session->args->output.table, table) == 0;
}

static bool read_log(const struct session *session, struct job *job, struct source *source,
                     const struct timing_request *request, struct error *error)
{
    struct timing_log log = {.timing = job->result, .request = request};
    bool damaged,
        ok = logs_read(source, (struct log_sink){timing_take_entry, &log}, &damaged, &job->notes, error);
    job->facts.complete = !source_is_cut(source);
    if (!job->facts.complete)
        findings_add_joined(
            &job->notes, SEVERITY_WARNING,
            "its compressed data is cut short; the figures leave out whatever followed, so copy it again");
    timing_end_log(&log, &job->notes);
    if (ok && window_is_requested(&session->args->input.window))
        return error_set_joined(
            error,
            "it is a log, which has no clock for a window; leave out --from, --to, --step and --within");
    return ok &&
           !(session->args->strict && (damaged || !job->facts.complete) && !job_refuse_damage(job, error));
}

static bool time_trace(const struct session *session, struct job *job, struct reading *reading,
                       const struct timing_request *request, struct error *error)
{
    const struct window_request *window = &session->args->input.window;
    struct trace *trace = &reading->trace;
    /* Memory events give time zero, so that a window means the same in every command. */
    unsigned wants = (WANT_HOST & ~(unsigned)WANT_FRAMES) | WANT_GPU | WANT_SHAPES |
                     (window->from != UNKNOWN || window->to != UNKNOWN ? WANT_MEMORY : 0);
    if (!job_load(session, job, wants, false, reading, error))
        return false;
    if (!trace->work.any)
        return error_set_joined(
            error, "it has no spans of work among its %s; record with activities=[ProfilerActivity.CPU]",
            units_amount(job->facts.events, "event").text);
    if (trace->unranked_spans)
        findings_add_joined(
            &job->notes, SEVERITY_NOTE,
            "%s of other categories than PyTorch's operators, annotations and GPU work are not ranked",
            units_amount(trace->unranked_spans, "span").text);
    if (!names_count(&trace->shapes) && session->args->output.table && time_shows(session, "shapes"))
        findings_add_joined(&job->notes, SEVERITY_NOTE,
                            "it has no input shapes; record with record_shapes=True to see them");
    timing_from_trace(job->result, trace, reading->window, request);
    return true;
}

static bool analyse(const struct session *session, struct job *job, struct reading *reading,
                    struct error *error)
{
    const struct timer *timer = session->context;
    struct timing_request request = {&timer->rules, session->args->time.kernels, session->args->time.all};
    struct timing *timing = job->result;
    timing_open(timing);
    if (!job_open(session, job, false, reading, error))
        return false;
    bool ok = sniff_is_log(source_head(reading->source))
                  ? read_log(session, job, reading->source, &request, error)
                  : time_trace(session, job, reading, &request, error);
    timing_rank(timing, &timer->rules);
    bool kept = !session->args->time.names.count;
    ARRAY_EACH (row, timing->operators)
        kept = kept || time_keeps(session->args, timing, row);
    if (!kept)
        findings_add_joined(
            &job->notes, SEVERITY_WARNING,
            "no operator matches --name; a pattern must match a whole name, as 'aten::*mm' does");
    return ok;
}

static void release(struct job *job)
{
    timing_free(job->result);
}

static void present(struct session *session, struct group *group)
{
    const struct timer *timer = session->context;
    struct error error;
    ARRAY_EACH (job, group->runs) {
        time_present_run(session, *job, group->runs.items[0],
                         group->runs.count == 1 || group->runs.count > MANY_RUNS);
        if (session->args->time.charts && !time_draw_charts(session, group, *job, timer->picture, &error))
            session_fail(session, "%s", joined_text(error.cause, error.remedy).text);
    }
    if (group->runs.count > 1 && group->runs.count <= MANY_RUNS)
        time_present_side_by_side(session, group);
}

static bool run(struct session *session, struct error *error)
{
    const char *rules = session->args->time.rules, *charts = session->args->time.charts;
    struct timer timer = {0};
    struct buffer text = {0};
    bool ok =
        !rules ||
        (small_file_read(rules, &text, error) && rules_parse(buffer_slice(&text), &timer.rules, error)) ||
        error_prefix_failed(error, "%s", rules);
    ok = ok && (!charts ||
                (session_picture(session, NULL, &timer.picture, error) && files_make_folder(charts, error)));
    buffer_free(&text);
    if (ok) {
        session->context = &timer;
        time_add_tables(session);
        group_run_all(session,
                      &(struct method){sizeof(struct timing), RUNS_AGAINST_FIRST, analyse, present, release});
    }
    rules_free(&timer.rules);
    return ok;
}

const struct command command_time = {
    "time",
    FOR_TIME,
    "show where the time goes, from a trace or a timing log",
    "operators totals phases categories shapes",
    "  tracepeak time transformer baseline\n"
    "  tracepeak time synthetic-gpu fp32 mixed --top 5\n"
    "  tracepeak time transformer baseline --name 'aten::*mm' --format csv\n"
    "  tracepeak time logs/synthetic-timings.jsonl --charts charts\n",
    run,
};
