#include "cli/export_plan.h"

#include "base/text_match.h"
#include "base/unknown.h"
#include "cli/outputs.h"

struct export_ending {
    const char *text;
    enum report_format format;
    bool gzip;
};

static const struct export_ending endings[] = {
    {.text = ".csv", .format = FORMAT_CSV},
    {.text = ".csv.gz", .format = FORMAT_CSV, .gzip = true},
    {.text = ".json", .format = FORMAT_JSON},
    {.text = ".json.gz", .format = FORMAT_JSON, .gzip = true},
};

/* Every command accepts --format text and markdown, but neither is a format of an export. */
static bool names_export_format(enum report_format format)
{
    return format == FORMAT_CSV || format == FORMAT_JSON;
}

/* Whether the output's name must show the format. A device or a pipe needs no ending if --format gives it. */
static bool needs_ending(const struct output_args *output)
{
    if (!output->file || strcmp(output->file, "-") == 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends(output->file, endings[i].text))
            return true;
    return !outfile_is_stream(output->file) || !names_export_format(output->format);
}

static const struct export_ending *find_ending(const struct output_args *output, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (!text_ends(output->file, endings[i].text))
            continue;
        if (!names_export_format(output->format) || output->format == endings[i].format)
            return &endings[i];
        error_set(error, "--format and the ending of '%s' differ", output->file);
        error_advise(error, "leave the option out");
        return NULL;
    }
    error_set(error, "cannot tell an export's format from '%s'", output->file);
    if (outfile_is_stream(output->file))
        error_advise(error, "give --format csv or json");
    else
        error_advise(error, "end it in .csv, .json or .json.gz");
    return NULL;
}

static bool check_options(const struct session *session, struct error *error)
{
    const struct args *args = session->args;
    bool several_runs = session->experiments.count > 1 || session->experiments.items[0].runs.count > 1;
    if (several_runs && !args->output.folder) {
        error_set(error, "there are several runs, and each needs a file");
        error_advise(error, "give --output-dir");
        return false;
    }
    if (args->around_peak != UNKNOWN && args->around_peak < 0) {
        error_set(error, "--around-peak cannot be negative");
        error_advise(error, "give a time such as 50ms");
        return false;
    }
    return true;
}

bool export_plan_make(const struct session *session, struct export_plan *plan, struct error *error)
{
    const struct args *args = session->args;
    const struct output_args *output = &args->output;
    if (!check_options(session, error))
        return false;

    /* A folder is for keeping, and gets traces; standard output is for a pipe, and gets CSV. */
    enum report_format format = output->folder ? FORMAT_JSON : FORMAT_CSV;
    if (names_export_format(output->format))
        format = output->format;
    plan->gzip = output->compress;
    if (needs_ending(output)) {
        const struct export_ending *ending = find_ending(output, error);
        if (!ending)
            return false;
        format = ending->format;
        plan->gzip = ending->gzip;
    }

    if (format == FORMAT_CSV)
        plan->form = EXPORT_CSV;
    else if (window_is_requested(&args->input.window) || args->around_peak != UNKNOWN)
        plan->form = EXPORT_WINDOW_TRACE;
    else
        plan->form = EXPORT_SLIM_TRACE;
    return true;
}

char *export_plan_choose_path(const struct export_plan *plan, struct session *session,
                              const struct run_result *result)
{
    const struct output_args *output = &session->args->output;
    if (output->file)
        return alloc_text(output->file);
    if (!output->folder)
        return alloc_text("-");

    const struct experiment *experiment = result->experiment;
    struct buffer name = {0};
    /* An experiment made of files or workers is named after one of its runs, so its name would add
     * nothing. */
    if (!experiment->of_files && !experiment->of_workers)
        buffer_printf(&name, "%s.", experiment->name);
    buffer_add(&name, result->run->label);
    if (result->run->shares_label)
        buffer_printf(&name, ".%s", result->run->worker);

    struct buffer ending = {0};
    buffer_add(&ending, plan->form == EXPORT_CSV ? ".csv" : ".json");
    if (plan->gzip)
        buffer_add(&ending, ".gz");
    char *path = outputs_choose_path(session, output->folder, buffer_text(&name), buffer_text(&ending));
    buffer_free(&ending);
    buffer_free(&name);
    return path;
}
