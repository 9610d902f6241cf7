#include "cli/commands/plot.h"

#include "base/files.h"
#include "cli/gallery.h"
#include "cli/outputs.h"
#include "cli/runner.h"
#include "memory/samples.h"
#include "page/run_data.h"
#include "views/figures/plot.h"
#include "views/memory/devices.h"

/* What a run wants depends on the run, since only the first is marked. */
static bool read_curves(struct reading *reading, const void *context, struct error *error)
{
    const struct plot_options *options = context;
    const struct chart_args *chart = &reading->session->args->chart;
    struct run_result *result = reading->result;
    struct curve_request request = plot_figure_request(result, options, &chart->picture, chart->mark);
    if (!reading_load_memory(reading, curves_wants(&request), error))
        return false;
    return curves_measure(&reading->trace, reading->window, &result->summary, &request, &result->curves,
                          &result->findings, error);
}

/* The curves then serve only for the axes, and for the index's small picture. */
static bool read_for_page(struct reading *reading, const void *context, struct error *error)
{
    enum { COLUMNS_OF_A_SMALL_PICTURE = 400 };
    const struct plot_options *options = context;
    struct run_result *result = reading->result;
    struct curve_request request = {
        .axis = options->axis, .columns = COLUMNS_OF_A_SMALL_PICTURE, .reserved = options->reserved};
    if (!reading_load_memory(reading, atlas_wants(), error))
        return false;
    if (!curves_measure(&reading->trace, reading->window, &result->summary, &request, &result->curves,
                        &result->findings, error))
        return false;
    /* The other files are not read yet, and may hold as many processes as this one. */
    size_t run_count = result->experiment->runs.count * MAXIMUM(result->process.origin.process_count, 1);
    run_data_make(&reading->trace, reading->window, &result->summary, options->skips,
                  run_data_budget(run_count), &result->page_data, &result->findings);
    return true;
}

static bool check_options(const struct args *args, bool is_page, struct error *error)
{
    if (is_page && (args->chart.annotate || args->chart.mark)) {
        error_set(error, "--annotate and --mark are for pictures");
        error_advise(error, "leave them out: a page names the phase and the owner under the pointer");
        return false;
    }
    if (!is_page && args->skips.count > 0 && !args->chart.annotate) {
        error_set(error, "--skip changes only the names that --annotate draws, or that a page shows");
        error_advise(error, "ask for one of those too");
        return false;
    }
    return true;
}

static bool run(struct session *session, struct error *error)
{
    const struct args *args = session->args;
    const char *folder = args->output.folder ? args->output.folder : "output";
    struct picture picture;
    if (!outputs_choose_picture_or_page(session, &picture, error))
        return false;
    bool is_page = picture.format == IMAGE_HTML;
    if (!check_options(args, is_page, error))
        return false;
    if (!args->output.file && !files_make_folder(folder, error))
        return false;

    struct plot_options options = {
        .heading = {.title = args->chart.title, .window = &args->input.window},
        .axis = args->chart.axis,
        .split = args->chart.split,
        .relative = args->relative,
        .reserved = args->chart.reserved,
        .devices_chosen = args->input.devices != NULL,
        .annotate = args->chart.annotate,
        .skips = args_skips(args),
        .counters = args_counters(args),
    };
    struct command_ops ops = {
        .order = RUNS_BY_RANK,
        .read = is_page ? read_for_page : read_curves,
        .context = &options,
        .notes_older_memory = true,
    };
    session->is_saved_summary = true;
    struct devices_view view = devices_view_open(&session->view);
    struct runner runner = runner_open(session, &ops);
    struct gallery gallery;
    gallery_draw(&gallery, &runner, &options, picture, folder);
    for (const struct experiment_result *result; (result = runner_next(&runner));) {
        devices_view_add(&view, result);
        gallery_report(&gallery, result);
    }
    gallery_finish(&gallery);
    gallery_free(&gallery);
    runner_close(&runner);
    return true;
}

static const char *const tables[] = {"devices", "spread", NULL};

const struct command command_plot = {
    .name = "plot",
    .bit = FOR_PLOT,
    .summary = "draw the memory timelines, and print the summary",
    .tables = tables,
    .examples = "  tracepeak plot transformer baseline checkpointed leaky\n"
                "  tracepeak plot synthetic-gpu fp32 mixed --reserved -o gpu.pdf\n"
                "  tracepeak plot transformer baseline checkpointed --x step --mark backward\n"
                "  tracepeak plot transformer baseline --annotate\n"
                "  tracepeak plot transformer baseline checkpointed -o page.html\n"
                "  tracepeak plot fp32 mixed --output-dir pictures\n",
    .run = run,
};
