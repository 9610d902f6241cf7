/* `tracepeak plot` writes a picture or a page for each experiment. It keeps an experiment's curves only until
 * its figure is with a child process or in its page, so memory stays flat in the number of experiments. */
#include "views/figures/plot.h"
#include "base/files.h"
#include "base/outfile.h"
#include "base/privacy.h"
#include "base/threads.h"
#include "base/units.h"
#include "chart/canvas.h"
#include "chart/timeline.h"
#include "cli/command.h"
#include "cli/draw_pool.h"
#include "cli/outputs.h"
#include "cli/runner.h"
#include "jobs/file_name.h"
#include "memory/samples.h"
#include "page/index.h"
#include "page/run_data.h"
#include "views/experiment_page.h"
#include "views/memory/devices.h"

#include <sys/resource.h>

/* Reading a run */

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

/* Each experiment's file */

/* One experiment's picture. */
struct gallery_item {
    char *path;
    struct outfile *file; /* while it is being made */
    bool written;
    finding_list notes;   /* on what it shows */
    finding_list failure; /* why it was not written, if it was tried */
};

struct gallery {
    struct runner *runner;
    const struct plot_options *options;
    struct picture picture;
    ARRAY(struct gallery_item) items; /* in the order of the runner's results */
    struct progress progress;

    /* Only for a batch of pages. */
    char *index_path;
    struct page_index index;
};

static size_t number_of(const struct gallery *gallery, const struct experiment_result *result)
{
    return (size_t)(result - gallery->runner->results.items);
}

static bool makes_pages(const struct gallery *gallery)
{
    return gallery->picture.format == IMAGE_HTML;
}

static void choose_paths(struct gallery *gallery, const char *folder)
{
    struct session *session = gallery->runner->session;
    /* First, so that an experiment of that name gives way. */
    if (makes_pages(gallery) && session->experiments.count > 1)
        gallery->index_path = outputs_choose_path(session, folder, "index", ".html");
    ARRAY_EACH (experiment, session->experiments) {
        struct gallery_item item = {0};
        if (session->args->output.file)
            item.path = alloc_text(session->args->output.file);
        else
            item.path = outputs_choose_path(session, folder, experiment->name,
                                            outputs_picture_ending(&gallery->picture));
        *ARRAY_PUSH(gallery->items) = item;
    }
}

/* Before the runs are read, so that a bad path does not cost the user that wait. */
static bool open_item(struct gallery *gallery, struct gallery_item *item)
{
    struct session *session = gallery->runner->session;
    struct error error;
    item->file = outputs_begin(session, item->path, &error);
    if (item->file)
        return true;
    session_fail(session, &error);
    gallery->progress.pictures_done++;
    return false;
}

/* `error` is NULL unless the picture has failed. */
static void close_item(struct gallery *gallery, struct gallery_item *item, const struct error *error)
{
    if (error)
        findings_add_error(&item->failure, SEVERITY_ERROR, NULL, error);
    outfile_free(item->file);
    item->file = NULL;
    gallery->progress.pictures_done++;
}

static void write_item(struct gallery *gallery, struct gallery_item *item, struct slice bytes)
{
    struct error error;
    outfile_write(item->file, bytes.data, bytes.length);
    item->written = outfile_commit(item->file, &error);
    close_item(gallery, item, item->written ? NULL : &error);
}

/* Returns false, with the item closed, if there is nothing to draw. The caller frees the figure in either
 * case. */
static bool compose(struct gallery *gallery, const struct experiment_result *result, struct timeline *figure)
{
    struct gallery_item *item = &gallery->items.items[number_of(gallery, result)];
    struct error error;
    if (result->shown.count > 0 &&
        !plot_figure_compose(result, gallery->options, figure, &item->notes, &error)) {
        close_item(gallery, item, &error);
        return false;
    }
    /* The runner will say why an experiment has no runs or no devices. */
    if (figure->panels.count == 0) {
        close_item(gallery, item, NULL);
        return false;
    }
    return true;
}

/* Makes the item's file in this process. */
static void render(struct gallery *gallery, const struct experiment_result *result,
                   const struct timeline *figure)
{
    struct gallery_item *item = &gallery->items.items[number_of(gallery, result)];
    struct buffer bytes = {0};
    struct error error;
    bool is_made = true;
    if (makes_pages(gallery))
        experiment_page_write(result, figure, gallery->options, &bytes);
    else
        is_made = timeline_draw(figure, gallery->picture, &bytes, &error);
    if (is_made)
        write_item(gallery, item, buffer_slice(&bytes));
    else
        close_item(gallery, item, &error);
    buffer_free(&bytes);
}

/* A single picture or page */

static void *read_only_experiment(void *argument)
{
    struct gallery *gallery = argument;
    struct experiment_result *result = &gallery->runner->results.items[0];
    runner_read(gallery->runner, &result, 1, gallery->runner->session->threads, &gallery->progress);
    return NULL;
}

/* A single picture is drawn in this process, which can then load the fonts while another thread reads. */
static void make_only_item(struct gallery *gallery)
{
    struct gallery_item *item = &gallery->items.items[0];
    if (!open_item(gallery, item))
        return;
    pthread_t reader;
    bool reads_beside = false;
    if (gallery->runner->session->threads > 1)
        reads_beside = threads_start(&reader, read_only_experiment, gallery);
    if (!makes_pages(gallery))
        canvas_warm_up();
    if (reads_beside)
        pthread_join(reader, NULL);
    else
        read_only_experiment(gallery);

    struct timeline figure = {0};
    if (compose(gallery, &gallery->runner->results.items[0], &figure))
        render(gallery, &gallery->runner->results.items[0], &figure);
    timeline_free(&figure);
}

/* A batch of pictures or pages */

/* Nothing is drawn until a whole wave is read, and all its curves are in memory at once. */
enum { LARGEST_WAVE = 32 };

/* A wave lasts as long as its slowest run. With several runs each, the other threads have work meanwhile. */
enum { RUNS_OF_A_THREAD = 4 };

/* The experiments that are read at once. */
struct wave {
    struct experiment_result *results[LARGEST_WAVE];
    size_t count;
};

static void receive_painting(void *context, const struct painting *painting)
{
    struct gallery *gallery = context;
    struct gallery_item *item = &gallery->items.items[painting->number];
    if (painting->end == PAINTING_DONE) {
        write_item(gallery, item, painting->bytes);
    } else if (painting->end == PAINTING_REFUSED) {
        close_item(gallery, item, &painting->error);
    } else {
        struct error error;
        error_set(&error, "the worker for %s failed (%s)", item->path, painting->error.cause);
        error_advise(&error, "try that experiment alone, or -j 1");
        close_item(gallery, item, &error);
    }
}

static void add_to_index(struct gallery *gallery, const struct experiment_result *result)
{
    const struct gallery_item *item = &gallery->items.items[number_of(gallery, result)];
    if (item->written)
        index_add(&gallery->index, result, file_name_in_path(item->path));
    else if (result->shown.count > 0 || experiment_result_has_traces(result))
        index_add_failed(&gallery->index, result);
}

/* A page needs no painter, since it is not drawn. */
static void hand_on(struct gallery *gallery, struct painters *painters, struct experiment_result *result)
{
    struct timeline figure = {0};
    if (compose(gallery, result, &figure)) {
        if (makes_pages(gallery))
            render(gallery, result, &figure);
        else
            painters_start(painters, number_of(gallery, result), &figure, gallery->picture);
    }
    if (makes_pages(gallery))
        add_to_index(gallery, result);
    timeline_free(&figure);
    ARRAY_EACH (run, result->all) {
        curves_free(&run->curves);
        buffer_free(&run->page_data);
    }
}

/* A shell may allow as few as 256 open files, and this one process holds those of the whole batch. */
static size_t fit_to_open_files(size_t threads)
{
    /* For each thread: a run and its scratch files, a child's pipe and picture, and its part of a wave's
     * pictures. */
    enum { FILES_OF_A_THREAD = 11 + RUNS_OF_A_THREAD };
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return threads;
    rlim_t most = MAXIMUM(limit.rlim_cur / FILES_OF_A_THREAD, 1);
    return (size_t)MINIMUM(threads, most);
}

/* Takes experiments from `*next` on, which it moves past them, and opens their pictures. */
static struct wave open_wave(struct gallery *gallery, size_t *next, size_t threads)
{
    size_t enough_runs = threads == 1 ? 1 : threads * RUNS_OF_A_THREAD;
    size_t runs = 0;
    struct wave wave = {0};
    while (*next < gallery->items.count && wave.count < LARGEST_WAVE && runs < enough_runs) {
        struct experiment_result *result = &gallery->runner->results.items[*next];
        if (open_item(gallery, &gallery->items.items[*next])) {
            wave.results[wave.count] = result;
            wave.count++;
            runs += result->all.count;
        }
        *next += 1;
    }
    return wave;
}

/* Reads a wave of experiments on threads while the children draw the wave before. The threads have ended by
 * the time of the next fork, which would copy their locks. */
static void draw_in_waves(struct gallery *gallery)
{
    struct runner *runner = gallery->runner;
    size_t threads = fit_to_open_files(runner->session->threads);
    struct painters *painters = painters_new(threads, receive_painting, gallery);
    size_t next = 0;
    while (next < gallery->items.count) {
        /* Reading takes a core too. */
        painters_wait_for_room(painters);
        struct wave wave = open_wave(gallery, &next, threads);
        runner_read(runner, wave.results, wave.count, threads, &gallery->progress);
        for (size_t i = 0; i < wave.count; i++)
            hand_on(gallery, painters, wave.results[i]);
    }
    painters_finish(painters);
}

/* The command */

/* Takes the place of runner_read_all. The pictures go to -o, or else into `folder`. An experiment whose
 * picture cannot be opened is not read, and gets an error in the document. It borrows `runner` and `options`.
 */
static void gallery_draw(struct gallery *gallery, struct runner *runner, const struct plot_options *options,
                         struct picture picture, const char *folder)
{
    const struct session *session = runner->session;
    *gallery = (struct gallery){.runner = runner, .options = options, .picture = picture};
    choose_paths(gallery, folder);
    if (gallery->items.count == 1) {
        progress_start(&gallery->progress, &session->experiments, 0, session->args->quiet);
        make_only_item(gallery);
    } else {
        progress_start(&gallery->progress, &session->experiments, gallery->items.count, session->args->quiet);
        draw_in_waves(gallery);
    }
    progress_stop(&gallery->progress);
}

/* Tells the user what became of the picture of an experiment that runner_next gave. */
static void gallery_report(const struct gallery *gallery, const struct experiment_result *result)
{
    struct session *session = gallery->runner->session;
    const struct gallery_item *item = &gallery->items.items[number_of(gallery, result)];
    const char *subject = gallery->items.count > 1 ? result->experiment->name : NULL;
    ARRAY_EACH (note, item->notes)
        findings_add_copy(&session->document.findings, subject, note);
    ARRAY_EACH (failure, item->failure)
        findings_add_copy(&session->document.findings, NULL, failure);
    if (item->written)
        session_wrote(session, item->path);
}

/* Call after the last gallery_report. It writes the index of a batch of pages. */
static void gallery_finish(struct gallery *gallery)
{
    struct session *session = gallery->runner->session;
    const char *path = gallery->index_path;
    if (!path || gallery->index.rows.count == 0)
        return;
    char *count = alloc_text(units_amount((int64_t)gallery->index.rows.count, "experiment").text);
    const char *title = gallery->options->heading.title;
    struct buffer bytes = {0};
    index_write(&gallery->index, title ? title : count, &bytes);
    privacy_hide_homes(&bytes);
    struct error error;
    if (outfile_finish(outputs_begin(session, path, &error), buffer_slice(&bytes), &error))
        session_wrote(session, path);
    else
        session_fail(session, &error);
    buffer_free(&bytes);
    free(count);
}

static void gallery_free(struct gallery *gallery)
{
    free(gallery->index_path);
    index_free(&gallery->index);
    ARRAY_EACH (item, gallery->items) {
        free(item->path);
        findings_free(&item->notes);
        findings_free(&item->failure);
    }
    free(gallery->items.items);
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
