#include "cli/session.h"

#include "base/outfile.h"
#include "base/privacy.h"
#include "base/threads.h"
#include "base/unknown.h"
#include "cli/terminal.h"
#include "jobs/file_content.h"
#include "report/formats.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The files that a call reads, so that no output replaces one. They are known by device and inode, so a link
 * or another spelling of a path does not hide that it is the same file. */

struct file_identity {
    uint64_t device;
    uint64_t inode;
};

static struct file_identity identify(const struct stat *status)
{
    return (struct file_identity){.device = (uint64_t)status->st_dev, .inode = status->st_ino};
}

static struct slice bytes_of(const struct file_identity *identity)
{
    return (struct slice){.data = (const char *)identity, .length = sizeof *identity};
}

/* Adds the file at `path`, if there is one; "-" is standard input. */
static void add_input(struct session *session, const char *path)
{
    struct stat status;
    int result = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status);
    if (result != 0)
        return;
    struct file_identity identity = identify(&status);
    names_add(&session->inputs, bytes_of(&identity));
}

/* The files of cycles that --cycle leaves out count too. */
static void add_inputs(struct session *session)
{
    ARRAY_EACH (experiment, session->experiments) {
        ARRAY_EACH (run, experiment->runs) {
            ARRAY_EACH (file, run->files)
                add_input(session, file->path);
            ARRAY_EACH (file, run->unread)
                add_input(session, file->path);
        }
    }
    if (session->args->time.rules)
        add_input(session, session->args->time.rules);
}

bool session_has_input(const struct session *session, const char *path)
{
    struct stat status;
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    struct file_identity identity = identify(&status);
    return names_find(&session->inputs, bytes_of(&identity)) != NAME_NONE;
}

/* Opening a session */

static bool find_runs(struct session *session, const struct command *command, finding_list *findings,
                      struct error *error)
{
    const struct args *args = session->args;
    if (args->operands.count == 0) {
        error_set(error, "name a trace, a folder, or an experiment and its folders");
        error_advise(error, "see `tracepeak %s --help`", command->name);
        return false;
    }
    struct run_query query = {
        .operands = args->operands.items,
        .count = args->operands.count,
        .traces_folder = args->input.traces_folder,
        .logs = command->reads_logs,
        .ranks = RANKS_NEVER,
    };
    /* With --reference, each folder has its counterpart in the saved summary. */
    if (args->input.ranks)
        query.ranks = RANKS_ALWAYS;
    else if (command->needs_counterparts && !args->reference)
        query.ranks = RANKS_IF_NO_NAME_IS_SHARED;
    /* A reference, a cycle or a window was chosen for the runs that a search finds, and would not fit a
     * left-out file. */
    bool is_narrowed =
        args->reference || args->input.cycle.kind != CYCLE_ALL || window_is_requested(&args->input.window);
    if (session->is_gate)
        query.left_out = is_narrowed ? LEFT_OUT_REFUSED : LEFT_OUT_ADDED;
    if (!runs_find(&query, &session->experiments, findings, error))
        return false;
    if (!runs_choose_cycle(&session->experiments, args->input.cycle, error))
        return false;
    return runs_apply_labels(&session->experiments, args->input.labels.items, args->input.labels.count,
                             error);
}

bool session_open(struct session *session, const struct command *command, const struct args *args,
                  scan_function *scan, struct error *error)
{
    enum { MOST_THREADS_BY_DEFAULT = 8, MOST_THREADS = 256 };
    size_t threads;
    if (args->input.threads == UNKNOWN) {
        size_t cores = threads_available();
        threads = MINIMUM(cores, MOST_THREADS_BY_DEFAULT);
    } else {
        threads = (size_t)MINIMUM(args->input.threads, MOST_THREADS);
    }
    *session = (struct session){
        .args = args,
        .scan = scan,
        .threads = threads,
        .view = {.document = &session->document,
                 .window = &args->input.window,
                 .for_scripts = report_is_for_scripts(args->output.format),
                 .top = args->output.top},
        .chosen_table = args->output.table,
        .is_gate = limits_have_any(&args->limits),
        .prints_nothing = args->output.file && outfile_is_standard_output(args->output.file),
    };
    ARRAY_EACH (warning, args->warnings)
        findings_add_copy(&session->document.findings, NULL, warning);
    if (!find_runs(session, command, &session->document.findings, error)) {
        /* Notes on a search that failed would only distract from why. */
        findings_free(&session->document.findings);
        return false;
    }
    add_inputs(session);
    session_print_findings(session);
    return true;
}

enum axis_kind session_choose_axis(const struct session *session)
{
    const struct args *args = session->args;
    bool is_of_whole_steps = !window_is_requested(&args->input.window) || args->input.window.step != UNKNOWN;
    if (names_find(&args->given, slice_of("x")) != NAME_NONE || !is_of_whole_steps)
        return args->chart.axis;
    ARRAY_EACH (experiment, session->experiments)
        ARRAY_EACH (run, experiment->runs)
            if (run->files.count != 1 || !file_content_has_recorded_steps(run->files.items[0].path))
                return AXIS_TIME;
    return AXIS_STEP;
}

/* Messages, the document and the exit status */

void session_fail(struct session *session, const struct error *error)
{
    findings_add_error(&session->document.findings, SEVERITY_ERROR, NULL, error);
}

enum exit_status session_refuse(const struct error *error)
{
    finding_list findings = {0};
    findings_add_error(&findings, SEVERITY_ERROR, NULL, error);
    terminal_report(&findings.items[0]);
    findings_free(&findings);
    return STATUS_ERROR;
}

/* On a terminal, a gate's sentences say all that bears on its verdict, and the user need not read it
 * twice. */
static bool shows_sentences_on_terminal(const struct session *session)
{
    return !session->view.for_scripts && isatty(STDOUT_FILENO);
}

static bool is_printed_at_once(const struct session *session, enum severity severity)
{
    switch (severity) {
    case SEVERITY_NOTE:
        return !session->args->quiet;
    case SEVERITY_WARNING:
        return !session->is_gate || !shows_sentences_on_terminal(session);
    case SEVERITY_EXCEEDED:
        return !shows_sentences_on_terminal(session);
    case SEVERITY_ERROR:
        break;
    }
    /* Errors come last, where they are not scrolled away. */
    return false;
}

void session_print_findings(struct session *session)
{
    const finding_list *findings = &session->document.findings;
    for (size_t i = session->findings_printed; i < findings->count; i++)
        if (is_printed_at_once(session, findings->items[i].severity))
            terminal_report(&findings->items[i]);
    session->findings_printed = findings->count;
}

void session_wrote(struct session *session, const char *path)
{
    session_print_findings(session);
    if (session->args->quiet || outfile_is_standard_output(path))
        return;
    char *text = alloc_printf("wrote %s", path);
    terminal_say(text);
    free(text);
}

/* A header without rows would look like a result. */
static void note_empty_table(struct session *session)
{
    struct document *document = &session->document;
    const struct table *first = document->tables.items[0];
    if (session->chosen_table || first->row_count > 0 || !document_has_rows(document))
        return;
    findings_add(&document->findings, SEVERITY_NOTE, "the table %s is empty for this input", first->name);
    findings_advise(&document->findings, "--table picks another");
}

void session_print_document(struct session *session)
{
    struct document *document = &session->document;
    enum report_format format = session->args->output.format;
    bool tells_errors = session->is_gate && (format == FORMAT_MARKDOWN || format == FORMAT_JSON);
    bool has_only_errors = findings_have(&document->findings, SEVERITY_ERROR) && !document_has_rows(document);
    if (session->prints_nothing || (has_only_errors && !tells_errors))
        return;
    if (session->is_gate)
        view_add_verdict(&session->view, session->incomplete);
    if (report_holds_one_table(format))
        note_empty_table(session);
    session_print_findings(session);

    struct writer_settings settings = {
        .ascii = terminal_is_ascii(),
        .colour = terminal_has_colour(STDOUT_FILENO),
        .table = session->chosen_table,
    };
    struct buffer text = {0};
    struct error error;
    report_write(format, document, &settings, &text);
    bool is_saved = session->is_saved_summary && format == FORMAT_JSON;
    if (is_saved)
        privacy_hide_workers(&text, &session->hosts);
    /* A gate's Markdown goes into pull requests, and its warnings name files. */
    if (is_saved || (session->is_gate && format == FORMAT_MARKDOWN))
        privacy_hide_homes(&text);
    if (!outfile_finish(outfile_begin("-", &error), buffer_slice(&text), &error))
        session_fail(session, &error);
    buffer_free(&text);
}

enum exit_status session_close(struct session *session)
{
    session_print_findings(session);
    ARRAY_EACH (finding, session->document.findings)
        if (finding->severity == SEVERITY_ERROR)
            terminal_report(finding);

    enum exit_status status = STATUS_DONE;
    if (findings_have(&session->document.findings, SEVERITY_ERROR))
        status = STATUS_ERROR;
    else if (findings_have(&session->document.findings, SEVERITY_EXCEEDED))
        status = STATUS_EXCEEDED;
    else if (session->incomplete)
        status = STATUS_INCOMPLETE;

    document_free(&session->document);
    runs_free(&session->experiments);
    names_free(&session->inputs);
    names_free(&session->hosts);
    names_free(&session->output_paths);
    return status;
}
