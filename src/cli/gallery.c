#include "cli/gallery.h"

#include "base/privacy.h"
#include "base/threads.h"
#include "base/units.h"
#include "chart/canvas.h"
#include "chart/timeline.h"
#include "cli/outputs.h"
#include "cli/process/painters.h"
#include "jobs/file_name.h"
#include "views/experiment_page.h"
#include "views/figures/plot.h"

#include <sys/resource.h>

/* Nothing is drawn until a whole wave is read, and all its curves are in memory at once. */
enum { LARGEST_WAVE = 32 };

/* A wave lasts as long as its slowest run. With several runs each, the other threads have work meanwhile. */
enum { RUNS_OF_A_THREAD = 4 };

/* The experiments that are read at once. */
struct wave {
    struct experiment_result *results[LARGEST_WAVE];
    size_t count;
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

void gallery_draw(struct gallery *gallery, struct runner *runner, const struct plot_options *options,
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

void gallery_report(const struct gallery *gallery, const struct experiment_result *result)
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

void gallery_finish(struct gallery *gallery)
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

void gallery_free(struct gallery *gallery)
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
