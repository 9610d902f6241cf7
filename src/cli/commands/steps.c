#include "cli/commands/steps.h"

#include "analysis/memory/owners/step_history.h"
#include "cli/runner.h"
#include "views/memory/steps.h"

static bool compute(struct reading *reading, const void *context, struct error *error)
{
    const struct step_history_request *request = context;
    struct run_result *result = reading->result;
    return step_history_measure(&reading->trace, reading->window, &result->summary, request, &result->history,
                                &result->findings, error);
}

static bool run(struct session *session, struct error *error)
{
    (void)error;
    struct step_history_request request = {.pattern = session->args->span, .by = session->args->by};
    struct command_ops ops = {
        .order = RUNS_BY_RANK,
        .wants = step_history_wants(&request),
        .compute = compute,
        .context = &request,
    };
    struct steps_view view = steps_view_open(&session->view, request.pattern != NULL);
    struct runner runner = runner_open(session, &ops);
    runner_read_all(&runner);
    for (const struct experiment_result *result; (result = runner_next(&runner));)
        steps_view_add(&view, result);
    runner_close(&runner);
    return true;
}

static const char *const tables[] = {"steps", "growth", "survivors", NULL};

const struct command command_steps = {
    .name = "steps",
    .bit = FOR_STEPS,
    .summary = "show memory by step or phase, and whether it grows",
    .tables = tables,
    .examples = "  tracepeak steps transformer leaky\n"
                "  tracepeak steps transformer leaky --by phase\n"
                "  tracepeak steps transformer baseline --span 'Optimizer.*'\n",
    .run = run,
};
