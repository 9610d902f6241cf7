#include "cli/commands/explain.h"

#include "analysis/memory/owners/run_explanation.h"
#include "chart/timeline.h"
#include "cli/outputs.h"
#include "cli/runner.h"
#include "views/figures/explain.h"
#include "views/memory/explain.h"

static bool compute(struct reading *reading, const void *context, struct error *error)
{
    const struct run_explanation_request *request = context;
    struct run_result *result = reading->result;
    return run_explanation_measure(&reading->trace, reading->window, &result->summary, request,
                                   &result->explanation, &result->findings, error);
}

static struct run_explanation_request make_request(const struct args *args)
{
    struct run_explanation_request request = {.at = args->at, .by = args->by, .list_blocks = args->blocks};
    if (args->by == BY_DEFAULT && args->output.format == FORMAT_FOLDED)
        request.by = BY_STACK;
    if (args->output.table && strcmp(args->output.table, "blocks") == 0)
        request.list_blocks = true;
    /* One for each point of the picture's width. */
    if (args->output.file)
        request.layer_columns = (size_t)(args->chart.picture.width * POINTS_PER_INCH);
    return request;
}

static bool draw(const struct args *args, const struct experiment_result *result, struct picture picture,
                 struct buffer *bytes, struct error *error)
{
    struct heading_options heading = {.title = args->chart.title, .window = &args->input.window};
    struct timeline figure = {0};
    bool drawn = false;
    if (explain_figure_compose(result, heading, args->at.kind, &figure, error))
        drawn = timeline_draw(&figure, picture, bytes, error);
    timeline_free(&figure);
    return drawn;
}

static void write_picture(struct session *session, const struct experiment_result *result,
                          struct picture picture, struct outfile *file)
{
    struct buffer bytes = {0};
    struct error error;
    bool written = false;
    if (draw(session->args, result, picture, &bytes, &error)) {
        outfile_write(file, bytes.data, bytes.length);
        written = outfile_commit(file, &error);
    }
    buffer_free(&bytes);
    if (written)
        session_wrote(session, session->args->output.file);
    else
        session_fail(session, &error);
}

static bool run(struct session *session, struct error *error)
{
    const struct args *args = session->args;
    struct picture picture = {0};
    struct outfile *file = NULL;
    if (args->output.file) {
        if (!outputs_choose_picture(session, &picture, error))
            return false;
        file = outputs_begin(session, args->output.file, error);
        if (!file)
            return false;
    }
    if (args->blocks && !session->chosen_table)
        session->chosen_table = "blocks";

    struct run_explanation_request request = make_request(args);
    struct command_ops ops = {
        .order = RUNS_AGAINST_FIRST,
        .wants = run_explanation_wants(&request),
        .compute = compute,
        .context = &request,
    };
    struct explain_view_options options = {
        .moment = args->at.kind,
        .windowed = window_is_requested(&args->input.window),
        .folded = args->output.format == FORMAT_FOLDED,
        .several_experiments = session->experiments.count > 1,
    };
    struct explain_view view = explain_view_open(&session->view, options);
    struct runner runner = runner_open(session, &ops);
    runner_read_all(&runner);
    for (const struct experiment_result *result; (result = runner_next(&runner));) {
        bool has_moment = explain_view_add(&view, result);
        if (has_moment && file)
            write_picture(session, result, picture, file);
    }
    runner_close(&runner);
    outfile_free(file);
    return true;
}

static const char *const tables[] = {"owners", "differences", "blocks", "moments", NULL};

const struct command command_explain = {
    .name = "explain",
    .bit = FOR_EXPLAIN,
    .summary = "say who allocated the peak, and what changed between runs",
    .tables = tables,
    .examples = "  tracepeak explain transformer baseline --by module\n"
                "  tracepeak explain transformer baseline checkpointed -o owners.png\n"
                "  tracepeak explain synthetic-oom fp32 --at oom --blocks\n"
                "  tracepeak explain transformer baseline --format folded > peak.folded\n",
    .run = run,
};
