/* `tracepeak plot` writes a picture or a page for each experiment. It keeps an experiment's curves only until
 * its figure is with a child process or in its page, so memory stays flat in the number of experiments. */
#include "cli/command.h"

#include "base/files.h"
#include "base/outfile.h"
#include "base/privacy.h"
#include "base/threads.h"
#include "base/units.h"
#include "chart/canvas.h"
#include "chart/timeline.h"
#include "cli/draw_pool.h"
#include "cli/outputs.h"
#include "cli/runner.h"
#include "input/small_file.h"
#include "jobs/file_name.h"
#include "memory/samples.h"
#include "page/frame.h"
#include "page/run_data.h"
#include "views/experiment_page.h"
#include "views/figures/plot.h"
#include "views/index_page.h"
#include "views/memory/devices.h"

#include <sys/resource.h>
#include <sys/stat.h>

/* Reading a run */

/* What a run wants depends on the run, since only the first is marked. */
static bool read_curves(const struct session *session, struct reading *reading, const void *context,
                        struct error *error)
{
    const struct plot_options *options = context;
    const struct chart_args *chart = &session->args->chart;
    struct run_result *result = reading->result;
    struct curve_request request = plot_figure_request(result, options, &chart->picture, chart->mark);
    if (!reading_load_memory(reading, curves_wants(&request), error))
        return false;
    return curves_measure(&reading->trace, reading->window, &result->summary, &request, &result->curves,
                          &result->findings, error);
}

/* Whoever gets the page may lack the trace, so it carries what `explain --at oom` says. */
static bool explain_failure(struct reading *reading, const struct explain_request *request,
                            struct error *error)
{
    struct run_result *result = reading->result;
    if (summary_count_failures(&result->summary) == 0 || reading->trace.has.counters)
        return true;
    /* The page's samples bring the same findings. */
    finding_list repeated = {0};
    bool is_explained = explain_run(&reading->trace, reading->window, &result->summary, request,
                                    &result->explanation, &repeated, error);
    findings_free(&repeated);
    return is_explained;
}

/* In a page, the curves serve only for the axes, and for the index's small picture. */
static bool read_for_page(const struct session *session, struct reading *reading, const void *context,
                          struct error *error)
{
    enum { COLUMNS_OF_A_SMALL_PICTURE = 400 };
    (void)session;
    const struct plot_options *options = context;
    struct run_result *result = reading->result;
    struct curve_request request = {
        .axis = options->axis, .columns = COLUMNS_OF_A_SMALL_PICTURE, .reserved = options->reserved};
    struct explain_request failure = {.at = {.kind = AT_FAILURE},
                                      .skips = options->skips,
                                      .tries_remedies = true,
                                      .threads = reading->reader.options.threads};
    if (!reading_load_memory(reading, samples_wants() | explain_wants(&failure), error))
        return false;
    if (!explain_failure(reading, &failure, error))
        return false;
    if (!curves_measure(&reading->trace, reading->window, &result->summary, &request, &result->curves,
                        &result->findings, error))
        return false;
    /* The other files are not read yet, and may hold as many processes as this one. */
    size_t run_count = result->experiment->runs.count * MAXIMUM(result->process.origin.process_count, 1);
    return run_data_make(reading, options->skips, run_data_budget(run_count), error);
}

/* Each experiment's file */

/* One experiment's picture or page. */
struct plot_file {
    char *path;
    struct outfile *outfile; /* while it is being made */
    bool written;
    finding_list notes;   /* on what it shows */
    finding_list failure; /* why it was not written, if it was tried */
};

struct plot {
    struct runner *runner;
    const struct plot_options *options;
    struct picture picture;
    ARRAY(struct plot_file) files; /* in the order of the runner's results */
    struct progress progress;

    /* A batch of pages gets a new index, and a single page updates one that lists it. */
    char *index_path;
    struct page_index index;
};

static size_t number_of(const struct plot *plot, const struct experiment_result *result)
{
    return (size_t)(result - plot->runner->results.items);
}

static bool makes_pages(const struct plot *plot)
{
    return plot->picture.format == IMAGE_HTML;
}

/* The user did not choose the names in a folder of pages, and may keep an index.html of their own there. */
static bool check_page_path(const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 || frame_is_in_file(path))
        return true;
    error_set(error, "the output %s is not a page of tracepeak, and would be lost", path);
    error_advise(error, "choose another --output-dir, or remove that file first");
    return false;
}

/* Returns whether that file is an index, which the plot then has. */
static bool read_index(struct plot *plot, const char *path)
{
    struct buffer text = {0};
    struct error error;
    if (files_exists(path) && small_file_read(path, &text, &error))
        index_read(&plot->index, buffer_text(&text));
    buffer_free(&text);
    return plot->index.rows.count > 0;
}

/* An index would go on showing the old figures of a page that is written again by itself. */
static void find_earlier_index(struct plot *plot, const char *folder)
{
    struct session *session = plot->runner->session;
    const char *file = session->args->output.file;
    char *path = file ? alloc_printf("%.*sindex.html", (int)(file_name_in_path(file) - file), file)
                      : files_join(folder, "index.html");
    if (read_index(plot, path))
        plot->index_path = file ? alloc_text(path) : outputs_choose_path(session, folder, "index", ".html");
    free(path);
}

static void choose_paths(struct plot *plot, const char *folder)
{
    struct session *session = plot->runner->session;
    /* The index gets its path first, so that an experiment called "index" gives way. */
    if (makes_pages(plot) && session->experiments.count > 1)
        plot->index_path = outputs_choose_path(session, folder, "index", ".html");
    else if (makes_pages(plot))
        find_earlier_index(plot, folder);
    ARRAY_EACH (experiment, session->experiments) {
        struct plot_file file = {0};
        if (session->args->output.file)
            file.path = alloc_text(session->args->output.file);
        else
            file.path = outputs_choose_path(session, folder, experiment->name,
                                            outputs_picture_ending(&plot->picture));
        *ARRAY_PUSH(plot->files) = file;
    }
    if (!plot->index_path)
        return;

    struct error error;
    bool writes_index = true;
    if (plot->files.count == 1) {
        writes_index = index_lists(&plot->index, file_name_in_path(plot->files.items[0].path));
    } else if (!check_page_path(plot->index_path, &error)) {
        session_fail(session, &error);
        writes_index = false;
    }
    if (!writes_index) {
        free(plot->index_path);
        plot->index_path = NULL;
    }
}

/* The file is opened before the runs are read, so that a bad path does not cost the user that wait. */
static bool open_file(struct plot *plot, struct plot_file *file)
{
    struct session *session = plot->runner->session;
    struct error error;
    if (!makes_pages(plot) || session->args->output.file || check_page_path(file->path, &error))
        file->outfile = outputs_begin(session, file->path, &error);
    if (file->outfile)
        return true;
    session_fail(session, &error);
    plot->progress.pictures_done++;
    return false;
}

/* `error` is NULL unless the picture has failed. */
static void close_file(struct plot *plot, struct plot_file *file, const struct error *error)
{
    if (error)
        findings_add_error(&file->failure, SEVERITY_ERROR, NULL, error);
    outfile_free(file->outfile);
    file->outfile = NULL;
    plot->progress.pictures_done++;
}

static void write_file(struct plot *plot, struct plot_file *file, struct slice bytes)
{
    struct error error;
    outfile_write(file->outfile, bytes.data, bytes.length);
    file->written = outfile_commit(file->outfile, &error);
    close_file(plot, file, file->written ? NULL : &error);
}

/* Returns false, with the file closed, if there is nothing to draw. The caller frees the figure in either
 * case. */
static bool compose_figure(struct plot *plot, const struct experiment_result *result, struct timeline *figure)
{
    struct plot_file *file = &plot->files.items[number_of(plot, result)];
    struct error error;
    if (result->shown.count > 0 &&
        !plot_figure_compose(result, plot->options, figure, &file->notes, &error)) {
        close_file(plot, file, &error);
        return false;
    }
    /* The runner will say why an experiment has no runs or no devices. */
    if (figure->panels.count == 0) {
        close_file(plot, file, NULL);
        return false;
    }
    return true;
}

/* Draws the picture or makes the page in this process, and writes it. */
static void render_file(struct plot *plot, const struct experiment_result *result,
                        const struct timeline *figure)
{
    struct plot_file *file = &plot->files.items[number_of(plot, result)];
    struct buffer bytes = {0};
    struct error error;
    bool is_made = true;
    const char *index = plot->index_path ? file_name_in_path(plot->index_path) : NULL;
    if (makes_pages(plot))
        experiment_page_write(result, figure, plot->options, index, &bytes);
    else
        is_made = timeline_draw(figure, plot->picture, &bytes, &error);
    if (is_made)
        write_file(plot, file, buffer_slice(&bytes));
    else
        close_file(plot, file, &error);
    buffer_free(&bytes);
}

static void update_index(struct plot *plot, const struct experiment_result *result)
{
    if (!plot->index_path)
        return;
    const struct plot_file *file = &plot->files.items[number_of(plot, result)];
    const char *name = file_name_in_path(file->path);
    if (file->written)
        index_set(&plot->index, result, plot->options->heading.window, name);
    else if (result->shown.count > 0 || experiment_result_has_traces(result))
        index_set_failed(&plot->index, result, name);
}

/* A single picture or page */

static void *read_only_experiment(void *argument)
{
    struct plot *plot = argument;
    struct experiment_result *result = &plot->runner->results.items[0];
    runner_read(plot->runner, &result, 1, plot->runner->session->threads, &plot->progress);
    return NULL;
}

/* A single picture is drawn in this process, which can then load the fonts while another thread reads. */
static void write_only_file(struct plot *plot)
{
    struct plot_file *file = &plot->files.items[0];
    if (!open_file(plot, file))
        return;
    pthread_t reader;
    bool reads_beside = false;
    /* Under a tight limit on memory, the reader could take the room that the fonts were found to have. */
    if (plot->runner->session->threads > 1 && alloc_has_room(GIB / 2))
        reads_beside = threads_start(&reader, read_only_experiment, plot);
    if (!makes_pages(plot))
        canvas_warm_up(plot->picture);
    if (reads_beside)
        pthread_join(reader, NULL);
    else
        read_only_experiment(plot);

    struct timeline figure = {0};
    if (compose_figure(plot, &plot->runner->results.items[0], &figure))
        render_file(plot, &plot->runner->results.items[0], &figure);
    update_index(plot, &plot->runner->results.items[0]);
    timeline_free(&figure);
}

/* A batch of pictures or pages */

/* Experiments are read in groups. Nothing is drawn until a whole group is read, and all its curves are in
 * memory at once. */
enum { LARGEST_GROUP = 32 };

/* A group lasts as long as its slowest run. With several runs each, the other threads have work meanwhile. */
enum { RUNS_OF_A_THREAD = 4 };

/* The experiments that are read at once. */
struct group {
    struct experiment_result *results[LARGEST_GROUP];
    size_t count;
};

static void receive_picture(void *context, const struct draw_result *result)
{
    struct plot *plot = context;
    struct plot_file *file = &plot->files.items[result->number];
    if (result->outcome == DRAW_DONE) {
        write_file(plot, file, result->bytes);
    } else if (result->outcome == DRAW_FAILED) {
        close_file(plot, file, &result->error);
    } else {
        struct error error;
        error_set(&error, "the worker for %s failed (%s)", file->path, result->error.cause);
        error_advise(&error, "try that experiment alone, or -j 1");
        close_file(plot, file, &error);
    }
}

/* Gives the experiment's figure to a child process, or writes its page here, since a page is not drawn. The
 * runs' curves are then freed. */
static void start_file(struct plot *plot, struct draw_pool *pool, struct experiment_result *result)
{
    struct timeline figure = {0};
    if (compose_figure(plot, result, &figure)) {
        if (makes_pages(plot))
            render_file(plot, result, &figure);
        else
            draw_pool_start(pool, number_of(plot, result), &figure, plot->picture);
    }
    update_index(plot, result);
    timeline_free(&figure);
    ARRAY_EACH (run, result->all) {
        curves_free(&run->curves);
        page_data_free(&run->page_data);
        run_explanation_free(&run->explanation);
    }
}

/* A shell may allow as few as 256 open files, and this one process holds those of the whole batch. */
static size_t fit_to_open_files(size_t threads)
{
    /* Each thread needs files for a run and its scratch files, a child's pipe and picture, and its part of a
     * group's pictures. */
    enum { FILES_OF_A_THREAD = 11 + RUNS_OF_A_THREAD };
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return threads;
    rlim_t most = MAXIMUM(limit.rlim_cur / FILES_OF_A_THREAD, 1);
    return (size_t)MINIMUM(threads, most);
}

/* Gathers the next group from `*next` on, moves that past it, and opens the group's files. */
static struct group open_group(struct plot *plot, size_t *next, size_t threads)
{
    size_t enough_runs = threads == 1 ? 1 : threads * RUNS_OF_A_THREAD;
    size_t runs = 0;
    struct group group = {0};
    while (*next < plot->files.count && group.count < LARGEST_GROUP && runs < enough_runs) {
        struct experiment_result *result = &plot->runner->results.items[*next];
        if (open_file(plot, &plot->files.items[*next])) {
            group.results[group.count] = result;
            group.count++;
            runs += result->all.count;
        }
        *next += 1;
    }
    return group;
}

/* Reads a group of experiments on threads while the children draw the group before. The threads have ended by
 * the time of the next fork, which would copy their locks. */
static void write_in_groups(struct plot *plot)
{
    struct runner *runner = plot->runner;
    size_t threads = fit_to_open_files(runner->session->threads);
    struct draw_pool *pool = draw_pool_new(threads, receive_picture, plot);
    size_t next = 0;
    while (next < plot->files.count) {
        /* Reading takes a core too. */
        draw_pool_wait_for_room(pool);
        struct group group = open_group(plot, &next, threads);
        runner_read(runner, group.results, group.count, threads, &plot->progress);
        for (size_t i = 0; i < group.count; i++)
            start_file(plot, pool, group.results[i]);
    }
    draw_pool_finish(pool);
}

/* The command */

/* Reads all experiments, in place of runner_read_all, and writes their files to -o or else into `folder`. An
 * experiment whose file cannot be opened is not read, and gets an error in the document. `plot` borrows
 * `runner` and `options`. */
static void write_files(struct plot *plot, struct runner *runner, const struct plot_options *options,
                        struct picture picture, const char *folder)
{
    const struct session *session = runner->session;
    *plot = (struct plot){.runner = runner, .options = options, .picture = picture};
    choose_paths(plot, folder);
    if (plot->files.count == 1) {
        terminal_start_progress(&plot->progress, &session->experiments, 0, session->args->quiet);
        write_only_file(plot);
    } else {
        terminal_start_progress(&plot->progress, &session->experiments, plot->files.count,
                                session->args->quiet);
        write_in_groups(plot);
    }
    terminal_stop_progress(&plot->progress);
}

/* Tells the user what became of the picture of an experiment that runner_next gave. */
static void report_file(const struct plot *plot, const struct experiment_result *result)
{
    struct session *session = plot->runner->session;
    const struct plot_file *file = &plot->files.items[number_of(plot, result)];
    const char *subject = plot->files.count > 1 ? result->experiment->name : NULL;
    ARRAY_EACH (note, file->notes)
        findings_add_copy(&session->document.findings, subject, note);
    ARRAY_EACH (failure, file->failure)
        findings_add_copy(&session->document.findings, NULL, failure);
    if (file->written)
        session_wrote(session, file->path);
}

/* Writes the index, if there is one. Call it after the last report_file. */
static void write_index(struct plot *plot)
{
    struct session *session = plot->runner->session;
    const char *path = plot->index_path;
    if (!path || plot->index.rows.count == 0)
        return;
    char *count = alloc_text(units_amount((int64_t)plot->index.rows.count, "experiment").text);
    const char *title = plot->options->heading.title;
    struct buffer bytes = {0};
    index_write(&plot->index, title ? title : count, &bytes);
    privacy_hide_homes(&bytes);
    struct error error;
    if (outfile_finish(outputs_begin(session, path, &error), buffer_slice(&bytes), &error))
        session_wrote(session, path);
    else
        session_fail(session, &error);
    buffer_free(&bytes);
    free(count);
}

static void free_plot(struct plot *plot)
{
    free(plot->index_path);
    index_free(&plot->index);
    ARRAY_EACH (file, plot->files) {
        free(file->path);
        findings_free(&file->notes);
        findings_free(&file->failure);
    }
    free(plot->files.items);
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
        .axis = session_choose_axis(session),
        .split = args->chart.split,
        .relative = args->relative,
        .reserved = args->chart.reserved,
        .needs_axes = args->chart.mark || outputs_format_asked(args) == IMAGE_HTML,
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
    struct plot plot;
    write_files(&plot, &runner, &options, picture, folder);
    for (const struct experiment_result *result; (result = runner_next(&runner));) {
        devices_view_add(&view, result);
        report_file(&plot, result);
    }
    write_index(&plot);
    free_plot(&plot);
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
                "  tracepeak plot gpu-trace fp32 mixed --reserved -o gpu.pdf\n"
                "  tracepeak plot transformer baseline checkpointed --x step --mark backward\n"
                "  tracepeak plot transformer baseline --annotate\n"
                "  tracepeak plot transformer baseline checkpointed -o page.html\n"
                "  tracepeak plot fp32 mixed --output-dir pictures\n",
    .run = run,
};
