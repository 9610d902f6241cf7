/* `tracepeak steps` follows memory from step to step. With --max-growth it is a gate. */
#include "cli/command.h"

#include "cli/runner.h"
#include "gate/growth_gate.h"
#include "memory/leaks.h"
#include "views/memory/steps.h"

static bool compute(const struct session *session, struct reading *reading, const void *context,
                    struct error *error)
{
    struct leaks_request request = *(const struct leaks_request *)context;
    request.threads = reading->reader.options.threads;
    struct run_result *result = reading->result;
    if (session->args->limits.reserved && !run_result_keep_reserved(result, &reading->trace, error))
        return false;
    return leaks_measure(&reading->trace, reading->window, &result->summary, &request, &result->history,
                         &result->findings, error);
}

static bool run(struct session *session, struct error *error)
{
    (void)error;
    const struct args *args = session->args;
    struct leaks_request request = {
        .pattern = args->span,
        .by = args->by,
        .skips = args_skips(args),
        .leaves_out_first_step = !session->view.for_scripts,
    };
    struct command_ops ops = {
        .order = RUNS_BY_RANK,
        .wants = leaks_wants(&request),
        .compute = compute,
        .context = &request,
    };
    struct gate gate = {
        .limits = args->limits, .window = &args->input.window, .device_choice = args->input.devices};
    if (session->is_gate)
        ops.wants |= WANT_GPU | WANT_LAUNCHES;
    struct steps_view view = steps_view_open(&session->view, request.pattern != NULL);
    struct runner runner = runner_open(session, &ops);
    runner_read_all(&runner);
    for (const struct experiment_result *result; (result = runner_next(&runner));) {
        finding_list verdicts = {0};
        if (session->is_gate)
            growth_gate_judge(&gate, result, &verdicts);
        steps_view_add(&view, result, &verdicts);
        findings_free(&verdicts);
    }
    runner_close(&runner);
    return true;
}

static const char *const tables[] = {"steps", "growth", "survivors", "growers", "build_up", NULL};

const struct command command_steps = {
    .name = "steps",
    .bit = FOR_STEPS,
    .summary = "show memory by step or phase, and whether it grows",
    .tables = tables,
    .examples = "  tracepeak steps transformer leaky\n"
                "  tracepeak steps transformer leaky --by phase\n"
                "  tracepeak steps transformer baseline --max-growth 1MiB\n"
                "  tracepeak steps transformer baseline --span 'Optimizer.*'\n",
    .run = run,
};
