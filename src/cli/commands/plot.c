/* tracepeak plot */
#include "base/files.h"
#include "base/threads.h"
#include "cli/devices.h"
#include "cli/figure.h"
#include "cli/parcel.h"
#include "cli/workers.h"

/* What became of one experiment's picture. */
struct outcome {
    char *path;
    bool written, refused; /* `refused`: the path was found unusable before any run was read */
    struct error error;
    finding_list notes;
};

struct plotter {
    struct session *session;
    struct picture picture;
    struct group *groups;
    struct outcome *outcomes;
    size_t threads; /* for each experiment */
};

static bool analyse(const struct session *session, struct job *job, struct reading *reading,
                    struct error *error)
{
    /* With hundreds of runs, fewer columns each keep the memory flat. Extremes are kept all the same. */
    enum { COLUMNS_OF_ALL_RUNS = 300000, FEWEST_COLUMNS = 64 };
    const struct args *args = session->args;
    size_t fine = (size_t)(2 * args->chart.picture.width * args->chart.picture.dpi),
           fair = COLUMNS_OF_ALL_RUNS / job->experiment->runs.count;
    struct curve_request request = {(enum axis_kind)args->chart.axis,
                                    MINIMUM(fine, MAXIMUM(fair, FEWEST_COLUMNS)), args->chart.reserved, NULL};
    const struct run *first = job->experiment->runs.items;
    while (!first->path)
        first++;
    if (job->run == first)
        request.mark = args->chart.mark;
    unsigned wants =
        WANT_MEMORY | (request.axis == AXIS_STEP ? WANT_STEPS : 0) | (request.mark ? WANT_HOST : 0);
    return job_load(session, job, wants, true, reading, error) &&
           curves_measure(&reading->trace, reading->window, &job->summary, &request, job->result, &job->notes,
                          error);
}

static void release(struct job *job)
{
    curves_free(job->result);
}

static void present(struct session *session, struct group *group)
{
    const struct plotter *plotter = session->context;
    const struct outcome *outcome = &plotter->outcomes[group - plotter->groups];
    devices_present(session, group);
    ARRAY_EACH (note, outcome->notes)
        session_note(session, session->experiments.count > 1 ? group->experiment->name : NULL, note);
    if (outcome->written)
        session_wrote(session, outcome->path);
    else
        session_fail(session, "%s", joined_text(outcome->error.cause, outcome->error.remedy).text);
}

static const struct method method = {sizeof(struct curves), RUNS_BY_RANK, analyse, present, release};

struct reader_task {
    struct plotter *plotter;
    struct group *group;
};

static void *read_group(void *argument)
{
    struct reader_task *task = argument;
    groups_read(task->plotter->session, &method, task->group, 1, task->plotter->threads);
    return NULL;
}

static void draw_experiment(struct plotter *plotter, size_t index)
{
    struct group *group = &plotter->groups[index];
    struct outcome *outcome = &plotter->outcomes[index];
    struct outfile *file = session_begin_output(plotter->session, outcome->path, &outcome->error);
    outcome->refused = !file;
    if (!file)
        return;
    struct reader_task task = {plotter, group};
    pthread_t reader;
    bool beside = plotter->threads > 1 && threads_start(&reader, read_group, &task);
    canvas_warm_up();
    if (beside)
        pthread_join(reader, NULL);
    else
        read_group(&task);
    group_arrange(plotter->session, &method, group);

    struct timeline figure = {0};
    struct buffer bytes = {0};
    if (group->runs.count &&
        figure_compose(plotter->session, group, &figure, &outcome->notes, &outcome->error) &&
        figure.panels.count && timeline_draw(&figure, plotter->picture, &bytes, &outcome->error))
        outcome->written = outfile_finish(file, buffer_slice(&bytes), &outcome->error);
    else
        outfile_free(file);
    timeline_free(&figure);
    buffer_free(&bytes);
}

static void carry(struct plotter *plotter, size_t index, struct parcel *parcel)
{
    struct outcome *outcome = &plotter->outcomes[index];
    parcel_jobs(parcel, &plotter->groups[index]);
    parcel_bytes(parcel, &outcome->written, sizeof outcome->written);
    parcel_bytes(parcel, &outcome->refused, sizeof outcome->refused);
    parcel_bytes(parcel, &outcome->error, sizeof outcome->error);
    parcel_notes(parcel, &outcome->notes);
}

static void work(void *context, size_t index, struct buffer *result)
{
    draw_experiment(context, index);
    carry(context, index, &(struct parcel){.packed = result});
}

static void collect(void *context, size_t index, const struct slice *result, const char *cause)
{
    struct plotter *plotter = context;
    struct outcome *outcome = &plotter->outcomes[index];
    plotter->session->progress->experiments_done++;
    if (result)
        carry(plotter, index, &(struct parcel){.rest = *result});
    else
        outcome->refused = !error_set_joined(
            &outcome->error, "the worker for %s failed (%s); try that experiment alone, or -j 1",
            outcome->path, cause);
}

static bool run(struct session *session, struct error *error)
{
    const struct args *args = session->args;
    const char *folder = args->output.folder ? args->output.folder : "output";
    size_t count = session->experiments.count;
    struct plotter plotter = {.session = session, .threads = MAXIMUM(session->jobs / count, 1)};
    if (!session_check_one_picture(session, error) ||
        !session_picture(session, args->output.file, &plotter.picture, error) ||
        (!args->output.file && !files_make_folder(folder, error)))
        return false;
    plotter.outcomes = alloc_zeroed(count, sizeof *plotter.outcomes);
    for (size_t i = 0; i < count; i++)
        plotter.outcomes[i].path =
            args->output.file ? alloc_text(args->output.file)
                              : session_output_path(session, folder, session->experiments.items[i].name,
                                                    session_picture_ending(&plotter.picture));
    session->context = &plotter;
    devices_add_tables(session);
    plotter.groups = groups_open(session, &method, count > 1);
    if (count > 1)
        workers_run(&(struct worker_tasks){work, collect, &plotter}, count, session->jobs);
    else
        draw_experiment(&plotter, 0);
    for (size_t i = 0; i < count; i++)
        if (plotter.outcomes[i].refused)
            session_fail(session, "%s",
                         joined_text(plotter.outcomes[i].error.cause, plotter.outcomes[i].error.remedy).text);
    groups_present(session, &method, plotter.groups);
    for (size_t i = 0; i < count; i++) {
        free(plotter.outcomes[i].path);
        findings_free(&plotter.outcomes[i].notes);
    }
    free(plotter.outcomes);
    return true;
}

const struct command command_plot = {
    "plot",
    FOR_PLOT,
    "draw the memory timelines, and print the summary",
    "devices spread",
    "  tracepeak plot transformer baseline checkpointed leaky\n"
    "  tracepeak plot synthetic-gpu fp32 mixed --reserved -o gpu.pdf\n"
    "  tracepeak plot transformer baseline checkpointed --x step --mark backward\n"
    "  tracepeak plot fp32 mixed --output-dir pictures\n",
    run,
};
