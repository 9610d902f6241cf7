/* `tracepeak fit` predicts the peak of a run that nobody has made, and the largest size that fits. */
#include "cli/command.h"

#include "cli/outputs.h"
#include "cli/runner.h"
#include "views/figures/fit.h"
#include "views/fit.h"

static bool compute(const struct session *session, struct reading *reading, const void *context,
                    struct error *error)
{
    (void)session;
    (void)context;
    return sweep_read_run(reading->result, &reading->trace, reading->window, reading->reader.options.threads,
                          error);
}

/* Returns whether the picture was written. */
static bool draw(struct session *session, const struct experiment_result *result, struct fit_result *fit,
                 struct picture picture)
{
    struct fit_figure figure = {0};
    fit_figure_compose(result, fit, session->args->chart.title, picture, &figure);
    bool is_written = outputs_write_timeline(session, &figure.timeline, picture, session->args->output.file);
    fit_figure_free(&figure);
    return is_written;
}

static bool run(struct session *session, struct error *error)
{
    const struct args *args = session->args;
    const char *path = args->output.file;
    struct picture picture = {0};
    if (path && !outputs_prepare_pictures(session, &picture, error))
        return false;

    struct command_ops ops = {.order = RUNS_AGAINST_FIRST, .wants = sweep_wants(), .compute = compute};
    struct fit_view view = fit_view_open(&session->view, &args->fit, session->experiments.count > 1);
    struct runner runner = runner_open(session, &ops);
    runner_read_all(&runner);
    for (const struct experiment_result *result; (result = runner_next(&runner));) {
        /* The runs that are left would answer another question. */
        if (result->failed_count > 0)
            continue;
        struct fit_result fit;
        struct error refusal;
        if (fit_result_find(result, &args->fit, &fit, &session->document.findings, &refusal)) {
            bool is_drawn = path && draw(session, result, &fit, picture);
            fit_view_add(&view, &fit, is_drawn ? path : NULL);
        } else {
            if (view.has_headings)
                error_prefix(&refusal, "%s", result->experiment->name);
            session_fail(session, &refusal);
        }
        fit_result_free(&fit);
    }
    runner_close(&runner);
    return true;
}

static const char *const tables[] = {"predictions", "fits", NULL};

const struct command command_fit = {
    .name = "fit",
    .bit = FOR_FIT,
    .summary = "predict the peak at another size, and the largest size that fits",
    .tables = tables,
    .examples = "  tracepeak fit batch2 batch4 --budget 1GiB\n"
                "  tracepeak fit batch2 batch4 --predict 32,64 --checkpoint Block -o fit.png\n"
                "  tracepeak fit batch4 gpt --sizes 4,16 --predict 256\n",
    .needs_counterparts = true,
    .run = run,
};
