#include "cli/command.h"

#include "base/files.h"
#include "base/unknown.h"
#include "cli/export_plan.h"
#include "cli/outputs.h"
#include "cli/runner.h"
#include "formats/export/csv.h"
#include "formats/export/trace_writer.h"
#include "formats/export/window.h"

static bool load_memory(struct reading *reading, unsigned wants, int64_t reach, struct error *error)
{
    struct run_result *result = reading->result;
    if (!reading_load_memory(reading, wants, error))
        return false;
    if (result->lacks_devices) {
        *error = *result->failure;
        return false;
    }
    if (reach == UNKNOWN)
        return true;
    if (!trace_require_clock(&reading->trace, "--around-peak", error))
        return false;
    reading->window = run_result_around_peak(result, &reading->trace, reading->window, reach);
    return true;
}

static bool load_for_window(struct reading *reading, int64_t reach, struct error *error)
{
    /* The window's events are copied in a second reading. */
    reading->reader.source_options.rewindable = true;
    if (reach != UNKNOWN)
        return load_memory(reading, EXPORT_WINDOW_WANTS, reach, error);
    /* Any other window is worth having without memory events too. */
    if (!reading_load(reading, EXPORT_WINDOW_WANTS, error))
        return false;
    summary_measure(&reading->trace, reading->window, reading->options.devices, &reading->result->summary);
    return true;
}

static bool load(struct reading *reading, enum export_form form, int64_t reach, struct error *error)
{
    if (form == EXPORT_WINDOW_TRACE)
        return load_for_window(reading, reach, error);
    if (form == EXPORT_CSV)
        return load_memory(reading, EXPORT_CSV_WANTS, reach, error);
    return load_memory(reading, EXPORT_SLIM_WANTS, reach, error);
}

static void warn_of_earlier_recordings(struct run_result *result)
{
    size_t first_file = result->process.origin.first_file;
    if (first_file == 0)
        return;
    findings_add(&result->findings, SEVERITY_WARNING,
                 "only the last recording is exported, which starts with %s",
                 result->run->files.items[first_file].path);
    findings_advise(&result->findings, "name the files of an earlier one, with --ranks, to export that");
}

static void warn_about_window(const struct reading *reading, const struct export_request *request)
{
    finding_list *findings = &reading->result->findings;
    if (export_loses_correction(request)) {
        findings_add(findings, SEVERITY_WARNING,
                     "the window lacks the cycles that the CPU's levels are corrected by, so those read back "
                     "differently");
        findings_advise(findings, "export the whole run, and give the window when reading");
    }
    if (names_count(&reading->trace.processes) > 1) {
        findings_add(findings, SEVERITY_WARNING, "its processes share one window here");
        findings_advise(findings, "other commands count from each one's own first event or step");
    }
    if (reading->options.devices && !reading->trace.has.counters)
        findings_add(findings, SEVERITY_WARNING,
                     "--device chooses only the counter tracks, since a window has every event");
}

static bool write_window(const struct export_request *request, const struct worker_reader *reader,
                         struct error *error)
{
    const cycle_file_list *cycles = &reader->run->files;
    struct export_file *files = alloc_zeroed(cycles->count, sizeof *files);
    for (size_t i = 0; i < cycles->count; i++)
        files[i] = (struct export_file){.path = cycles->items[i].path, .cycle = cycles->items[i].number};

    struct export_origin origin = {
        .source = reader->source,
        .files = files,
        .file_count = cycles->count,
        .source_options = reader->source_options,
        .options = &reader->options,
    };
    bool written = export_window(request, &origin, error);
    free(files);
    return written;
}

static bool write_export(const struct args *args, struct reading *reading, const struct export_plan *plan,
                         struct outfile *file, struct error *error)
{
    /* A run has one file to go to. Events keep their processes there, so merged ranks read back apart. */
    reading->reader.keeps_merged = true;
    reading->keeps_only_last = true;
    if (!load(reading, plan->form, args->around_peak, error))
        return false;
    /* As a trace, its one level would pass for a peak. */
    if (reading->result->lacks & LACK_HISTORY) {
        error_set(error, "it has no allocations or frees to export");
        error_advise(error, "keep the snapshot itself, or its summary with `summary --format json`");
        return false;
    }
    warn_of_earlier_recordings(reading->result);
    /* An export has too little left to show that a model ran without its weights. */
    if (plan->form != EXPORT_CSV &&
        !run_result_look_at_blocks(reading->result, &reading->trace, NULL, false, error))
        return false;
    bool *chosen = summary_flag_devices(&reading->result->summary, &reading->trace);
    struct export_request request = {
        .trace = &reading->trace,
        .window = reading->window,
        .chosen = chosen,
        .lacks = reading->result->lacks,
        .file = file,
        .gzip = plan->gzip,
    };
    /* A snapshot has no further events that a window could copy. */
    bool is_slim = plan->form == EXPORT_WINDOW_TRACE && reading->trace.is_snapshot;
    if (plan->form != EXPORT_CSV && reading->trace.has.no_clock)
        findings_add(&reading->result->findings, SEVERITY_NOTE,
                     "it has no times, so the export counts a microsecond for each entry");
    if (plan->form == EXPORT_WINDOW_TRACE && !is_slim)
        warn_about_window(reading, &request);
    bool written = true;
    switch (is_slim ? EXPORT_SLIM_TRACE : plan->form) {
    case EXPORT_CSV:
        export_csv(&request);
        break;
    case EXPORT_SLIM_TRACE:
        written = export_slim_trace(&request, error);
        break;
    case EXPORT_WINDOW_TRACE:
        written = write_window(&request, &reading->reader, error);
        break;
    }
    free(chosen);
    if (!written)
        return false;
    /* What a failed store left out must not replace an older file. */
    if (!trace_check(&reading->trace, error))
        return false;
    return outfile_commit(file, error);
}

/* An export is as large as its trace, so it is written while the run is open, and has no view. */
static bool read_and_write(const struct session *session, struct reading *reading, const void *context,
                           struct error *error)
{
    const struct export_plan *plan = context;
    struct outfile *file = outputs_begin(session, reading->result->export_path, error);
    if (!file)
        return false;
    bool written = write_export(session->args, reading, plan, file, error);
    outfile_free(file);
    return written;
}

static bool run(struct session *session, struct error *error)
{
    const char *folder = session->args->output.folder;
    struct export_plan plan;
    if (!export_plan_make(session, &plan, error))
        return false;
    if (folder && !files_make_folder(folder, error))
        return false;
    session->prints_nothing = true;

    struct command_ops ops = {.order = RUNS_APART, .read = read_and_write, .context = &plan};
    struct runner runner = runner_open(session, &ops);
    ARRAY_EACH (result, runner.results)
        ARRAY_EACH (unread, result->all)
            unread->export_path = export_plan_choose_path(&plan, session, unread);
    runner_read_all(&runner);
    for (const struct experiment_result *result; (result = runner_next(&runner));)
        ARRAY_EACH (exported, result->shown)
            session_wrote(session, (*exported)->export_path);
    runner_close(&runner);
    return true;
}

static const char *const tables[] = {"events", NULL};

const struct command command_export = {
    .name = "export",
    .bit = FOR_EXPORT,
    .summary = "write the memory events as CSV, or a small trace for Perfetto",
    .tables = tables,
    .examples = "  tracepeak export transformer baseline > events.csv\n"
                "  tracepeak export transformer baseline --around-peak 50ms -o peak.json.gz\n"
                "  tracepeak export baseline leaky --output-dir slim --compress\n",
    .run = run,
};
