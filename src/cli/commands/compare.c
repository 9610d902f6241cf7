#include "cli/commands/compare.h"

#include "analysis/compare/gate.h"
#include "cli/runner.h"
#include "input/small_file.h"
#include "read/saved_summary.h"
#include "views/compare.h"

static bool compute(struct reading *reading, const void *context, struct error *error)
{
    const struct gate *gate = context;
    return gate_measure_run(gate, &reading->trace, reading->window, reading->result, error);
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

static void compare_all(struct session *session, const struct gate *gate)
{
    struct command_ops ops = {
        .order = RUNS_AGAINST_FIRST,
        .wants = gate_wants(gate),
        .compute = compute,
        .context = gate,
    };
    struct compare_view_options options = {.shows_rise = gate->limits.relative,
                                           .samples = session->args->samples};
    struct compare_view view = compare_view_open(&session->view, options);
    struct runner runner = runner_open(session, &ops);
    runner_read_all(&runner);
    for (const struct experiment_result *result; (result = runner_next(&runner));) {
        struct comparison comparison = {0};
        if (gate_judge(gate, result, &comparison, &session->document.findings))
            compare_view_add(&view, result, &comparison);
        if (!comparison_is_complete(&comparison))
            session->incomplete = true;
        comparison_free(&comparison);
    }
    runner_close(&runner);
    gate_check_all_were_run(gate, &session->experiments, &session->document.findings);
}

static bool run(struct session *session, struct error *error)
{
    const struct args *args = session->args;
    saved_summary saved = {0};
    struct gate gate = {
        .limits = args->limits,
        .device_choice = args->input.devices,
        .phase_pattern = args->span,
        .saved_path = args->reference,
        .saved = &saved,
    };
    if (!gate_check_operands(&gate, &session->experiments.items[0], error))
        return false;
    if (args->reference && !read_saved(args->reference, &saved, error)) {
        saved_free(&saved);
        return false;
    }
    compare_all(session, &gate);
    saved_free(&saved);
    return true;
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
    .run = run,
};
