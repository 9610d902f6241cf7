#include "cli/options/idle.h"

#include "base/text_match.h"
#include "cli/outputs.h"

#include <string.h>

struct call {
    unsigned command; /* its bit */
    const struct args *args;
    finding_list *warnings;
};

static void warn_if_given(const struct call *call, const char *option, const char *reason)
{
    if (names_find(&call->args->given, slice_of(option)) != NAME_NONE)
        findings_add(call->warnings, SEVERITY_WARNING, "--%s changes nothing, since %s", option, reason);
}

static void check_table(const struct call *call)
{
    const struct output_args *output = &call->args->output;
    if (!output->table || output->format == FORMAT_CSV || call->command == FOR_EXPORT)
        return;
    if (call->command == FOR_TIME && output->format != FORMAT_JSON)
        return;
    /* It stands for --blocks. */
    if (call->command == FOR_EXPLAIN && strcmp(output->table, "blocks") == 0)
        return;
    warn_if_given(call, "table", "only --format csv prints a single table here");
}

static void check_top(const struct call *call)
{
    bool ranks = call->command & (FOR_EXPLAIN | FOR_STEPS | FOR_TIME);
    /* 0 asks for all rows, which such a table has. */
    if (call->args->output.top == 0)
        return;
    if ((!ranks && !call->args->explain) || call->args->limits.reserved)
        warn_if_given(call, "top", "no table of this call is ranked");
    else if (call->args->output.format == FORMAT_FOLDED)
        warn_if_given(call, "top", "folded stacks are always whole");
}

static void check_time(const struct call *call)
{
    const struct args *args = call->args;
    const char *table = args->output.table;
    bool shows_all = !table || args->output.format == FORMAT_JSON || args->time.charts;
    if (!shows_all && strcmp(table, "operators") != 0) {
        warn_if_given(call, "kernels", "it names the rows of the table operators");
        if (strcmp(table, "shapes") != 0) {
            warn_if_given(call, "name", "it chooses only among operators");
            warn_if_given(call, "device", "it chooses only among operators");
            return;
        }
    }
    if (args->input.devices && strchr(args->input.devices, ':'))
        findings_add(call->warnings, SEVERITY_WARNING,
                     "--device takes in every GPU, since time cannot tell them apart");
}

static void check_steps(const struct call *call)
{
    if (!call->args->limits.reserved)
        return;
    warn_if_given(call, "by", "reserved memory has no owners");
    warn_if_given(call, "skip", "reserved memory has no owners");
}

static void check_export(const struct call *call)
{
    const struct output_args *output = &call->args->output;
    if (output->format == FORMAT_TEXT || output->format == FORMAT_MARKDOWN)
        warn_if_given(call, "format", "an export is csv or json");
    if (!output->folder)
        warn_if_given(call, "label", "it only names the files of --output-dir");
    if (output->format == FORMAT_JSON)
        warn_if_given(call, "table", "a trace is no table");
    if (!output->file)
        return;
    if (text_ends(output->file, ".csv") || text_ends(output->file, ".json"))
        warn_if_given(call, "compress", "the name of -o does not end in .gz");
}

static void check_pictures(const struct call *call)
{
    const struct args *args = call->args;
    bool draws = call->command == FOR_PLOT || args->output.file || args->output.folder || args->time.charts;
    if (!draws) {
        static const char *const options[] = {"size", "dpi", "title"};
        for (size_t i = 0; i < COUNT_OF(options); i++)
            warn_if_given(call, options[i], "no picture is asked for");
        /* `explain` refuses it. */
        if (call->command == FOR_TIME)
            warn_if_given(call, "image-format", "no picture is asked for");
        return;
    }
    if (call->command != FOR_EXPORT && args->output.file && outfile_is_standard_output(args->output.file))
        warn_if_given(call, "format", "the picture takes the place of the tables");
    enum image_format format = outputs_format_asked(args);
    if (format == IMAGE_HTML)
        warn_if_given(call, "size", "a page fits its window");
    if (format != IMAGE_PNG)
        warn_if_given(call, "dpi", "only a PNG has pixels");
}

static void check_limits(const struct call *call)
{
    if (!limits_have_increase(&call->args->limits))
        warn_if_given(call, "ignore-below", "there is no --max-increase");
    if (!limits_have_any(&call->args->limits))
        warn_if_given(call, "allow-oom", "there is no limit");
}

void idle_warn(const struct command *command, const struct args *args, finding_list *warnings)
{
    struct call call = {.command = command->bit, .args = args, .warnings = warnings};
    check_table(&call);
    check_top(&call);
    check_pictures(&call);
    check_limits(&call);
    if (command->bit == FOR_EXPORT)
        check_export(&call);
    if (command->bit == FOR_TIME)
        check_time(&call);
    if (command->bit == FOR_STEPS)
        check_steps(&call);
}
