/* `tracepeak explain` says what the memory is for at one moment, and draws that on request. */
#include "cli/command.h"

#include "cli/outputs.h"
#include "cli/runner.h"
#include "memory/explain.h"
#include "views/figures/explain.h"
#include "views/memory/explain.h"

static bool compute(const struct session *session, struct reading *reading, const void *context,
                    struct error *error)
{
    (void)session;
    struct explain_request request = *(const struct explain_request *)context;
    request.threads = reading->reader.options.threads;
    struct run_result *result = reading->result;
    return explain_run(&reading->trace, reading->window, &result->summary, &request, &result->explanation,
                       &result->findings, error);
}

static bool wants_pictures(const struct args *args)
{
    return args->output.file || args->output.folder;
}

static struct explain_request make_request(const struct session *session)
{
    const struct args *args = session->args;
    struct explain_request request = {
        .at = args->at,
        .by = args->by,
        .skips = args_skips(args),
        .tries_remedies = !session->view.for_scripts,
        .list_blocks = args->blocks,
        .list_pieces = args->chart.segments,
    };
    if (args->by == BY_DEFAULT && args->output.format == FORMAT_FOLDED)
        request.by = BY_STACK;
    if (args->output.table && strcmp(args->output.table, "blocks") == 0)
        request.list_blocks = true;
    /* The layers get one column for each point of the picture's width. */
    if (wants_pictures(args) && !args->chart.segments) {
        request.layer_columns = (size_t)(args->chart.picture.width * POINTS_PER_INCH);
        request.axis = session_choose_axis(session);
    }
    return request;
}

static bool prepare_pictures(const struct session *session, struct picture *picture, struct error *error)
{
    const struct args *args = session->args;
    bool changes_axes = args->chart.axis != AXIS_TIME || args->relative;
    if (args->chart.segments && changes_axes) {
        error_set(error, "--segments draws no axes for --x or --relative to change");
        error_advise(error, "leave those out");
        return false;
    }
    if (!wants_pictures(args)) {
        if (!changes_axes && !args->chart.segments && !args->chart.image.given)
            return true;
        error_set(error, "--segments, --x, --relative and --image-format change only the picture");
        error_advise(error, "give -o or --output-dir too");
        return false;
    }
    return outputs_prepare_pictures(session, picture, error);
}

/* Returns whether a picture was written. The view says why an experiment has nothing to draw. */
static bool draw(struct session *session, const struct experiment_result *result, struct picture picture,
                 enum axis_kind axis, const char *path)
{
    const struct args *args = session->args;
    struct explain_figure_options options = {
        .heading = {.title = args->chart.title, .window = &args->input.window},
        .moment = args->at.kind,
        .time = args->at.time,
        .wants_every_device = args->input.devices != NULL,
        .axis = axis,
        .segments = args->chart.segments,
        .relative = args->relative,
        .needs_timelines =
            args->by != BY_DEFAULT || args->relative || names_find(&args->given, slice_of("x")) != NAME_NONE,
    };
    struct timeline figure = {0};
    struct error error;
    bool is_written = false;
    if (!explain_figure_compose(result, &options, &figure, &error))
        session_fail(session, &error);
    else if (figure.panels.count > 0)
        is_written = outputs_write_timeline(session, &figure, picture, path);
    timeline_free(&figure);
    return is_written;
}

/* Returns the path of the experiment's picture, which the caller frees, or NULL if none is asked for. */
static char *choose_path(struct session *session, const struct experiment *experiment, struct picture picture)
{
    const struct output_args *output = &session->args->output;
    if (output->folder)
        return outputs_choose_path(session, output->folder, experiment->name,
                                   outputs_picture_ending(&picture));
    return output->file ? alloc_text(output->file) : NULL;
}

static bool run(struct session *session, struct error *error)
{
    const struct args *args = session->args;
    struct picture picture = {0};
    if (!prepare_pictures(session, &picture, error))
        return false;
    if (args->blocks && !session->chosen_table)
        session->chosen_table = "blocks";

    struct explain_request request = make_request(session);
    struct command_ops ops = {
        .order = RUNS_AGAINST_FIRST,
        .wants = explain_wants(&request),
        .compute = compute,
        .context = &request,
        .notes_older_memory = true,
    };
    struct explain_view_options options = {
        .moment = args->at.kind,
        .windowed = window_is_requested(&args->input.window),
        .wants_every_device = args->input.devices || request.list_blocks,
        .folded = args->output.format == FORMAT_FOLDED,
        .several_experiments = session->experiments.count > 1,
    };
    struct explain_view view = explain_view_open(&session->view, options);
    struct runner runner = runner_open(session, &ops);
    runner_read_all(&runner);
    for (const struct experiment_result *result; (result = runner_next(&runner));) {
        char *path = choose_path(session, result->experiment, picture);
        bool is_drawn = path && draw(session, result, picture, request.axis, path);
        explain_view_add(&view, result, is_drawn ? path : NULL);
        free(path);
    }
    runner_close(&runner);
    return true;
}

static const char *const tables[] = {
    "owners", "differences", "role_differences", "blocks", "moments", "roles", "peaks", NULL};

const struct command command_explain = {
    .name = "explain",
    .bit = FOR_EXPLAIN,
    .summary = "say what the peak is for, what would lower it, and what changed",
    .tables = tables,
    .examples = "  tracepeak explain transformer baseline --by module\n"
                "  tracepeak explain transformer baseline checkpointed -o roles.png\n"
                "  tracepeak explain gpu-trace oom --at oom --blocks\n"
                "  tracepeak explain transformer baseline --format folded > peak.folded\n",
    .run = run,
};
