/* tracepeak export */
#include "report/export/export.h"

#include "base/files.h"
#include "base/text.h"
#include "cli/group.h"

struct exporter {
    bool csv, gzip;
};

/* A job's result is the path of its output. */
static const char *path_of(const struct job *job)
{
    return *(char **)job->result;
}

static void narrow_to_peak(int64_t reach, const struct job *job, struct reading *reading)
{
    const struct device_summary *leader = summary_leader(&job->summary);
    if (reach == UNKNOWN || !leader)
        return;
    int64_t peak = trace_origin(&reading->trace) + leader->peak_time;
    reading->window.from = MAXIMUM(reading->window.from, peak - reach);
    reading->window.to = MINIMUM(reading->window.to, peak + reach);
}

static bool write_export(const struct session *session, struct job *job, struct reading *reading,
                         struct outfile *file, struct error *error)
{
    const struct args *args = session->args;
    const struct exporter *exporter = session->context;
    bool windowed = window_is_requested(&args->input.window) || args->around_peak != UNKNOWN;
    /* A window of a trace is worth having without memory events too. */
    bool needs_memory = exporter->csv || !windowed || args->around_peak != UNKNOWN;
    if (!job_open(session, job, windowed && !exporter->csv, reading, error) ||
        !job_load(session, job, exporter->csv ? WANT_MEMORY | WANT_BLOCKS : export_wants(windowed),
                  needs_memory, reading, error) ||
        job->facts.unselected)
        return false;
    if (!needs_memory)
        summary_measure(&reading->trace, reading->window, args->input.devices, &job->summary);
    narrow_to_peak(args->around_peak, job, reading);
    struct export_job work = {&reading->trace, reading->window, &job->summary, file, exporter->gzip};
    if (exporter->csv)
        export_csv(&work);
    else if (!windowed)
        export_slim_trace(&work);
    else if (!export_window(&work, reading->source, &reading->options, error))
        return false;
    return trace_check(&reading->trace, error) && outfile_commit(file, error);
}

static bool analyse(const struct session *session, struct job *job, struct reading *reading,
                    struct error *error)
{
    struct outfile *file = session_begin_output(session, path_of(job), error);
    bool ok = file && write_export(session, job, reading, file, error);
    outfile_free(file);
    return ok;
}

static void present(struct session *session, struct group *group)
{
    ARRAY_EACH (job, group->runs)
        if (strcmp(path_of(*job), "-") != 0)
            session_wrote(session, path_of(*job));
}

static void release(struct job *job)
{
    free(*(char **)job->result);
}

static bool choose_format(const struct args *args, struct exporter *exporter, struct error *error)
{
    const char *file = args->output.file;
    int format = args->output.format;
    *exporter = (struct exporter){args->output.folder ? format == FORMAT_CSV : format != FORMAT_JSON,
                                  args->output.compress};
    if (!file || strcmp(file, "-") == 0)
        return true;
    exporter->gzip = text_ends(file, ".gz");
    exporter->csv = text_ends(file, exporter->gzip ? ".csv.gz" : ".csv");
    if (!exporter->csv && !text_ends(file, exporter->gzip ? ".json.gz" : ".json"))
        return error_set_joined(
            error, "cannot tell an export's format from '%s'; end it in .csv, .json or .json.gz", file);
    return format != (exporter->csv ? FORMAT_JSON : FORMAT_CSV) ||
           error_set_joined(error, "--format and the ending of '%s' differ; leave the option out", file);
}

static char *name_output(struct session *session, const struct job *job)
{
    const struct exporter *exporter = session->context;
    const struct args *args = session->args;
    const struct run *run = job->run;
    if (!args->output.folder)
        return alloc_text(args->output.file ? args->output.file : "-");
    bool by_label = job->experiment->of_files || job->experiment->of_workers;
    char *name = alloc_printf("%s%s%s%s%s", by_label ? "" : job->experiment->name, by_label ? "" : ".",
                              run->label, run->worker ? "." : "", run->worker ? run->worker : "");
    char *ending = alloc_printf("%s%s", exporter->csv ? ".csv" : ".json", exporter->gzip ? ".gz" : "");
    char *path = session_output_path(session, args->output.folder, name, ending);
    free(name);
    free(ending);
    return path;
}

static bool run(struct session *session, struct error *error)
{
    static const struct method method = {sizeof(char *), RUNS_APART, analyse, present, release};
    const struct args *args = session->args;
    struct exporter exporter;
    if (!args->output.folder &&
        (session->experiments.count > 1 || session->experiments.items->runs.count > 1))
        return error_set_joined(error, "there are several runs, and each needs a file; give --output-dir");
    if (args->around_peak != UNKNOWN && args->around_peak < 0)
        return error_set_joined(error, "--around-peak cannot be negative; give a time such as 50ms");
    if (!choose_format(args, &exporter, error) ||
        (args->output.folder && !files_make_folder(args->output.folder, error)))
        return false;
    session->context = &exporter;
    session->prints_nothing = true;
    struct group *groups = groups_open(session, &method, false);
    for (struct group *group = groups; group < groups + session->experiments.count; group++)
        for (struct job *job = group->jobs; job < group->jobs + group->experiment->runs.count; job++)
            *(char **)job->result = name_output(session, job);
    groups_read(session, &method, groups, session->experiments.count, session->jobs);
    groups_present(session, &method, groups);
    return true;
}

const struct command command_export = {
    "export",
    FOR_EXPORT,
    "write the memory events as CSV, or a small trace for Perfetto",
    "events",
    "  tracepeak export transformer baseline > events.csv\n"
    "  tracepeak export transformer baseline --around-peak 50ms -o peak.json.gz\n"
    "  tracepeak export baseline leaky --output-dir slim --compress\n",
    run,
};
