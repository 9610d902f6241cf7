/* `tracepeak compare` compares each run with the first, or with a saved summary. With a limit it is a
 * gate. */
#include "cli/command.h"

#include "cli/runner.h"
#include "formats/saved_summary.h"
#include "gate/gate.h"
#include "input/small_file.h"
#include "views/compare.h"
#include "views/memory/differences.h"
#include "views/overview.h"

struct views {
    struct compare_view compare;
    struct causes_view causes; /* only with --explain */
    struct overview overview;
};

static struct explain_request request_explanation(const struct args *args)
{
    return (struct explain_request){.at = {.kind = AT_PEAK}, .by = args->by, .skips = args_skips(args)};
}

static bool compute(const struct session *session, struct reading *reading, const void *context,
                    struct error *error)
{
    const struct gate *gate = context;
    const struct args *args = session->args;
    struct run_result *result = reading->result;
    struct trace *trace = &reading->trace;
    if (!args->explain)
        return gate_run_measure(gate, trace, NULL, reading->window, result, error);

    /* Which run fails is known only once all are read, and a pipe cannot be read again, so each is explained.
     */
    struct explain_request request = request_explanation(args);
    request.threads = reading->reader.options.threads;
    struct block_log log = {0};
    struct error unexplained;
    bool has_log = trace_require_blocks(trace, "--explain needs", &unexplained) &&
                   explain_make_log(trace, reading->window, &result->summary, &request, &log, &unexplained);
    bool is_measured = gate_run_measure(gate, trace, has_log ? &log : NULL, reading->window, result, error);
    if (is_measured && has_log)
        is_measured = explain_replay(&log, reading->window, &result->summary, &request, &result->explanation,
                                     &result->findings, error);
    /* The verdict matters more than its explanation. */
    if (is_measured && !has_log)
        findings_add_error(&result->findings, SEVERITY_WARNING, NULL, &unexplained);
    block_log_free(&log);
    return is_measured;
}

/* The caller frees `saved` in either case. */
static bool read_saved(const char *path, saved_summary *saved, struct error *error)
{
    struct buffer text = {0};
    bool parsed = false;
    if (small_file_read(path, &text, error))
        parsed = saved_parse(buffer_slice(&text), saved, error);
    buffer_free(&text);
    if (!parsed)
        error_prefix(error, "%s", path);
    return parsed;
}

static void compare_experiment(struct session *session, const struct gate *gate,
                               const struct experiment_result *result, struct views *views)
{
    struct comparison comparison = {0};
    if (gate_judge(gate, result, &comparison, &session->document.findings)) {
        compare_view_add(&views->compare, result, &comparison);
        if (session->args->explain && !experiment_result_has_counters(result))
            causes_view_add(&views->causes, result, &comparison, &gate->limits);
        overview_add(&views->overview, result, &comparison);
    } else {
        overview_add_unchecked(&views->overview, result->experiment->name);
    }
    if (!comparison_is_complete(&comparison))
        session->incomplete = true;
    comparison_free(&comparison);
}

static void compare_all(struct session *session, struct gate *gate)
{
    struct command_ops ops = {
        .order = RUNS_AGAINST_FIRST,
        .wants = gate_run_wants(gate),
        .compute = compute,
        .context = gate,
        .notes_older_memory = !session->is_gate,
    };
    struct compare_view_options options = {
        .shows_rise = gate->limits.relative,
        .reserved = gate->limits.reserved,
        .samples = session->args->samples,
    };
    struct views views = {
        .compare = compare_view_open(&session->view, options),
        .overview = {.view = &session->view, .limits = &gate->limits},
    };
    if (session->args->explain) {
        struct explain_request request = request_explanation(session->args);
        ops.wants |= explain_wants(&request);
        views.causes = causes_view_open(&session->view);
    }
    struct runner runner = runner_open(session, &ops);
    runner_read_all(&runner);
    size_t with_traces = 0;
    ARRAY_EACH (result, runner.results)
        if (experiment_result_has_traces(result))
            with_traces++;
    gate->has_one_experiment = with_traces == 1;
    for (const struct experiment_result *result; (result = runner_next(&runner));)
        compare_experiment(session, gate, result, &views);

    ARRAY_EACH (failed, runner.failed)
        overview_add_unchecked(&views.overview, (*failed)->name);
    struct names not_run = {0};
    gate_check_all_were_run(gate, &runner.traceless, &not_run, &session->document.findings);
    for (uint32_t i = 0; i < names_count(&not_run); i++)
        overview_add_unchecked(&views.overview, names_text(&not_run, i));
    names_free(&not_run);
    runner_close(&runner);
    overview_close(&views.overview);
}

static bool check_explain_options(const struct args *args, struct error *error)
{
    if (args->explain && args->limits.reserved) {
        error_set(error, "--explain names the owners of blocks, and reserved memory has none");
        error_advise(error, "leave out --explain or --reserved");
        return false;
    }
    const char *table = args->output.table;
    bool wants_its_table = table && strcmp(table, "changes") != 0 && strcmp(table, "phases") != 0;
    if (!args->explain && (args->by != BY_DEFAULT || args->skips.count > 0 || wants_its_table)) {
        error_set(error, "--by, --skip and the tables of roles and owners belong to --explain");
        error_advise(error, "give that too");
        return false;
    }
    return true;
}

static bool run(struct session *session, struct error *error)
{
    const struct args *args = session->args;
    saved_summary saved = {0};
    struct gate gate = {
        .limits = args->limits,
        .experiments = &session->experiments,
        .window = &args->input.window,
        .cycle = args->input.cycle,
        .device_choice = args->input.devices,
        .phase_pattern = args->span,
        .saved_path = args->reference,
        .saved = &saved,
    };
    if (!check_explain_options(args, error) ||
        !gate_check_operands(&gate, &session->experiments.items[0], error))
        return false;
    bool is_ready = !args->reference || read_saved(args->reference, &saved, error);
    if (is_ready)
        compare_all(session, &gate);
    saved_free(&saved);
    return is_ready;
}

static const char *const tables[] = {"changes", "phases", "differences", "role_differences",
                                     "roles",   "owners", NULL};

const struct command command_compare = {
    .name = "compare",
    .bit = FOR_COMPARE,
    .summary = "compare each run with the first, with limits for CI",
    .tables = tables,
    .examples = "  tracepeak compare transformer baseline checkpointed --max-increase 5%\n"
                "  tracepeak compare transformer baseline leaky --explain --by module\n"
                "  tracepeak compare gpu-trace fp32 mixed --span '*ward' --samples 64\n"
                "  tracepeak compare gpu-trace mixed --max-peak 12GiB --format markdown\n",
    .needs_counterparts = true,
    .run = run,
};
