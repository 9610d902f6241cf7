#include "cli/commands/compare.h"

#include "analysis/compare/gate_run.h"
#include "cli/runner.h"
#include "input/small_file.h"
#include "read/saved_summary.h"
#include "views/compare.h"
#include "views/overview.h"

static bool compute(struct reading *reading, const void *context, struct error *error)
{
    const struct gate *gate = context;
    return gate_run_measure(gate, &reading->trace, reading->window, reading->result, error);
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
                               const struct experiment_result *result, const struct compare_view *view,
                               struct overview *overview)
{
    struct comparison comparison = {0};
    if (gate_judge(gate, result, &comparison, &session->document.findings)) {
        compare_view_add(view, result, &comparison);
        overview_add(overview, result, &comparison);
    } else {
        overview_add_unchecked(overview, result->experiment->name);
    }
    if (!comparison_is_complete(&comparison))
        session->incomplete = true;
    comparison_free(&comparison);
}

static void check_all_were_run(const struct runner *runner, const struct gate *gate,
                               struct overview *overview)
{
    struct names not_run = {0};
    gate_check_all_were_run(gate, &runner->traceless, &not_run, &runner->session->document.findings);
    for (uint32_t i = 0; i < names_count(&not_run); i++)
        overview_add_unchecked(overview, names_text(&not_run, i));
    names_free(&not_run);
}

static void compare_all(struct session *session, const struct gate *gate)
{
    struct command_ops ops = {
        .order = RUNS_AGAINST_FIRST,
        .wants = gate_run_wants(gate),
        .compute = compute,
        .context = gate,
        .refuses_reruns = limits_have_any(&gate->limits),
        .keeps_merged = gate_compares_last_cycles(gate),
    };
    struct compare_view_options options = {
        .shows_rise = gate->limits.relative,
        .reserved = gate->limits.reserved,
        .samples = session->args->samples,
    };
    struct compare_view view = compare_view_open(&session->view, options);
    struct overview overview = {.view = &session->view, .limits = &gate->limits};
    struct runner runner = runner_open(session, &ops);
    runner_read_all(&runner);
    for (const struct experiment_result *result; (result = runner_next(&runner));)
        compare_experiment(session, gate, result, &view, &overview);
    ARRAY_EACH (failed, runner.failed)
        overview_add_unchecked(&overview, (*failed)->name);
    check_all_were_run(&runner, gate, &overview);
    runner_close(&runner);
    overview_close(&overview);
}

/* A summary of version 1.0 was saved with the window in the last cycle, where time zero is another. */
static bool narrow_to_saved_cycle(struct session *session, const struct gate *gate, struct error *error)
{
    if (!gate_compares_last_cycles(gate) || !window_is_requested(&session->args->input.window))
        return true;
    if (runs_have_several_cycles(&session->experiments))
        gate_warn_of_last_cycles(gate, &session->document.findings);
    return runs_choose_cycle(&session->experiments, (struct cycle_choice){.kind = CYCLE_LAST}, error);
}

static bool run(struct session *session, struct error *error)
{
    const struct args *args = session->args;
    saved_summary saved = {0};
    struct gate gate = {
        .limits = args->limits,
        .experiments = &session->experiments,
        .device_choice = args->input.devices,
        .phase_pattern = args->span,
        .saved_path = args->reference,
        .saved = &saved,
    };
    if (!gate_check_operands(&gate, &session->experiments.items[0], error))
        return false;
    bool is_ready = !args->reference || read_saved(args->reference, &saved, error);
    if (is_ready)
        is_ready = narrow_to_saved_cycle(session, &gate, error);
    if (is_ready)
        compare_all(session, &gate);
    saved_free(&saved);
    return is_ready;
}

static const char *const tables[] = {"changes", "phases", NULL};

const struct command command_compare = {
    .name = "compare",
    .bit = FOR_COMPARE,
    .summary = "set each run against the first, with limits for CI",
    .tables = tables,
    .examples = "  tracepeak compare transformer baseline checkpointed --max-increase 5%\n"
                "  tracepeak compare synthetic-gpu fp32 mixed --span '*ward' --samples 64\n"
                "  tracepeak compare synthetic-gpu mixed --max-peak 12GiB --format markdown\n",
    .needs_counterparts = true,
    .run = run,
};
