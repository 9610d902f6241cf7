#include "cli/session.h"

#include "base/files.h"
#include "base/text.h"
#include "base/threads.h"
#include "report/exact.h"

#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_MOST_JOBS = 8, MOST_JOBS = 256, DEFAULT_TOP = 15 };

static bool apply_labels(struct session *session, struct error *error)
{
    const word_list *labels = &session->args->input.labels;
    if (!labels->count)
        return true;
    ARRAY_EACH (experiment, session->experiments) {
        size_t folders = ARRAY_LAST(experiment->runs).folder + 1;
        bool each_run = labels->count == experiment->runs.count;
        if (!each_run && labels->count != folders)
            return error_set_joined(error, "there are %zu of --label for %zu runs; give it once for each run",
                                    labels->count, folders);
        ARRAY_EACH (run, experiment->runs) {
            free(run->label);
            run->label =
                alloc_text(labels->items[each_run ? (size_t)(run - experiment->runs.items) : run->folder]);
            if (each_run) {
                free(run->worker);
                run->worker = NULL;
            }
        }
    }
    return true;
}

bool session_open(struct session *session, const struct command *command, const struct args *args,
                  scan_function *scan, struct error *error)
{
    int format = args->output.format;
    size_t cores = threads_available();
    *session = (struct session){.args = args, .scan = scan, .csv_table = args->output.table};
    session->jobs = args->input.jobs == UNKNOWN ? MINIMUM(cores, DEFAULT_MOST_JOBS)
                                                : (size_t)MINIMUM(args->input.jobs, MOST_JOBS);
    session->page.style = format == FORMAT_MARKDOWN ? PAGE_MARKDOWN
                          : format <= FORMAT_TEXT   ? PAGE_TEXT
                                                    : PAGE_HIDDEN;
    session->page.ascii = terminal_is_ascii();
    session->page.colour = terminal_has_colour(STDOUT_FILENO);
    if (!args->operands.count)
        return error_set_joined(
            error, "name a trace, a folder, or an experiment and its folders; see `tracepeak %s --help`",
            command->name);

    struct run_query query = {args->operands.items, args->operands.count, args->input.traces_folder,
                              command->bit == FOR_TIME};
    finding_list notes = {0};
    bool ok = runs_find(&query, &session->experiments, &notes, error) && apply_labels(session, error);
    for (size_t i = 0; ok && i < notes.count; i++)
        session_note(session, NULL, &notes.items[i]);
    findings_free(&notes);
    return ok;
}

void session_note(struct session *session, const char *subject, const struct finding *note)
{
    char *text = alloc_printf("%s%s%s", subject ? subject : "", subject ? ": " : "",
                              joined_text(note->cause, note->remedy).text);
    if (note->severity == SEVERITY_WARNING)
        findings_add_joined(&session->warnings, SEVERITY_WARNING, "%s", text);
    if (note->severity == SEVERITY_WARNING || !session->args->quiet)
        terminal_say(note->severity == SEVERITY_WARNING ? "warning" : "note", text);
    free(text);
}

void session_say(struct session *session, enum severity level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct finding note = {level, alloc_vprintf(format, arguments), NULL};
    va_end(arguments);
    session_note(session, NULL, &note);
    free(note.cause);
}

void session_wrote(const struct session *session, const char *path)
{
    char *text = alloc_printf("wrote %s", path);
    if (!session->args->quiet)
        terminal_say(NULL, text);
    free(text);
}

void session_exceed(struct session *session, const char *text)
{
    session->exceeded = true;
    findings_add_joined(&session->warnings, SEVERITY_WARNING, "%s", text);
    /* Text on a terminal says it already. */
    if (session->page.style == PAGE_HIDDEN || !isatty(STDOUT_FILENO))
        terminal_say("exceeded", text);
}

void session_fail(struct session *session, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *ARRAY_PUSH(session->errors) = (struct finding){SEVERITY_WARNING, alloc_vprintf(format, arguments), NULL};
    va_end(arguments);
    findings_add_joined(&session->warnings, SEVERITY_WARNING, "%s", ARRAY_LAST(session->errors).cause);
}

struct table *session_add_table(struct session *session, struct table empty)
{
    session->tables[session->table_count] = empty;
    return &session->tables[session->table_count++];
}

size_t session_top(const struct session *session, size_t rows)
{
    int64_t top = session->args->output.top;
    if (top == UNKNOWN)
        top = session->page.style == PAGE_HIDDEN ? 0 : DEFAULT_TOP;
    return top ? MINIMUM((size_t)top, rows) : rows;
}

static bool is_same_file(const char *path, const struct stat *file)
{
    struct stat status;
    return path && (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status)) == 0 &&
           status.st_dev == file->st_dev && status.st_ino == file->st_ino;
}

struct outfile *session_begin_output(const struct session *session, const char *path, struct error *error)
{
    struct stat output;
    bool exists = strcmp(path, "-") != 0 && stat(path, &output) == 0 && S_ISREG(output.st_mode);
    bool is_input = exists && is_same_file(session->args->time.rules, &output);
    for (size_t i = 0; exists && i < session->experiments.count; i++)
        ARRAY_EACH (run, session->experiments.items[i].runs)
            is_input = is_input || is_same_file(run->path, &output);
    if (!is_input)
        return outfile_begin(path, error);
    error_set_joined(error, "the output %s is one of the inputs, and would replace it; choose another path",
                     path);
    return NULL;
}

char *session_output_path(struct session *session, const char *folder, const char *name, const char *ending)
{
    struct buffer file = {0};
    text_file_name(&file, name);
    size_t stem = file.length;
    char *path = NULL;
    for (unsigned serial = 1; !path || names_find(&session->outputs, slice_of(path)) != NAME_NONE; serial++) {
        file.length = stem;
        if (serial > 1)
            buffer_printf(&file, "-%u", serial);
        buffer_add(&file, ending);
        free(path);
        path = files_join(folder, buffer_text(&file));
    }
    names_add(&session->outputs, slice_of(path));
    buffer_free(&file);
    return path;
}

static const char *const picture_endings[] = {
    [IMAGE_PNG] = ".png", [IMAGE_SVG] = ".svg", [IMAGE_PDF] = ".pdf"};

bool session_picture(const struct session *session, const char *file, struct picture *picture,
                     struct error *error)
{
    enum { LONGEST_SIDE = 16384 };
    int asked = session->args->chart.format, format = file ? -1 : MAXIMUM(asked, IMAGE_PNG);
    for (int i = 0; file && i < (int)COUNT_OF(picture_endings); i++)
        format = text_ends(file, picture_endings[i]) ? i : format;
    if (format < 0)
        return error_set_joined(
            error, "cannot tell a picture's format from '%s'; end it in .png, .svg or .pdf", file);
    if (asked >= 0 && asked != format)
        return error_set_joined(error, "--image-format and the ending of '%s' differ; leave the option out",
                                file);
    *picture = session->args->chart.picture;
    picture->format = (enum image_format)format;
    if (MAXIMUM(picture->width, picture->height) * picture->dpi > LONGEST_SIDE)
        return error_set_joined(error,
                                "the picture would have a side of more than %d pixels; lower --size or --dpi",
                                LONGEST_SIDE);
    return true;
}

bool session_check_one_picture(const struct session *session, struct error *error)
{
    return !session->args->output.file || session->experiments.count == 1 ||
           error_set_joined(
               error,
               "-o names one picture, but there are %zu experiments; put the name of one before the folders",
               session->experiments.count);
}

const char *session_picture_ending(const struct picture *picture)
{
    return picture_endings[picture->format];
}

static void print_results(struct session *session)
{
    struct buffer *out = &session->page.out;
    size_t rows = 0, chosen = 0;
    for (size_t i = 0; i < session->table_count; i++) {
        rows += session->tables[i].row_count;
        chosen = session->csv_table && strcmp(session->tables[i].name, session->csv_table) == 0 ? i : chosen;
    }
    if (session->prints_nothing || (session->errors.count && !rows))
        return;
    if (session->args->output.format == FORMAT_JSON)
        exact_json(out, session->tables, session->table_count, &session->warnings);
    if (session->args->output.format == FORMAT_CSV) {
        exact_csv(out, &session->tables[chosen]);
        if (rows && !session->tables[chosen].row_count && !session->csv_table)
            session_say(session, SEVERITY_NOTE, "the table %s is empty for this input; --table picks another",
                        session->tables[chosen].name);
    }
    struct error error;
    if (!outfile_finish(outfile_begin("-", &error), buffer_slice(out), &error))
        session_fail(session, "%s", joined_text(error.cause, error.remedy).text);
}

enum exit_status session_close(struct session *session, const struct error *failure)
{
    if (failure)
        session_fail(session, "%s", joined_text(failure->cause, failure->remedy).text);
    else
        print_results(session);
    ARRAY_EACH (error, session->errors)
        terminal_say("error", joined_text(error->cause, error->remedy).text);
    enum exit_status status = session->errors.count ? STATUS_ERROR
                              : session->exceeded   ? STATUS_EXCEEDED
                              : session->incomplete ? STATUS_INCOMPLETE
                                                    : STATUS_DONE;
    for (size_t i = 0; i < session->table_count; i++)
        table_free(&session->tables[i]);
    runs_free(&session->experiments);
    buffer_free(&session->page.out);
    findings_free(&session->warnings);
    findings_free(&session->errors);
    names_free(&session->outputs);
    return status;
}
