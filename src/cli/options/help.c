#include "cli/options/help.h"

#include "cli/commands/list.h"
#include "cli/options/options.h"

#include <ctype.h>

/* An option's description starts in that column, and at least so many spaces after the option. */
enum { DESCRIPTION_COLUMN = 28, LEAST_GAP = 2 };

static const char runs_text[] =
    "RUNS is one of:\n"
    "  EXPERIMENT FOLDER...      FOLDER/EXPERIMENT.json of each folder (or .pickle, .gz, .zst)\n"
    "  FOLDER...                 every experiment in the folders\n"
    "  FILE...                   these traces or snapshots as one experiment; - is standard input\n";

void help_write_overview(struct buffer *out)
{
    buffer_add(out,
               "Usage: tracepeak [COMMAND] RUNS [OPTIONS]\n"
               "\n"
               "Plots and explains the memory in PyTorch's profiler traces and CUDA snapshots, of any size.\n"
               "\n"
               "Commands:\n");
    for (size_t i = 0; command_list[i]; i++)
        buffer_printf(out, "  %-9s %s\n", command_list[i]->name, command_list[i]->summary);
    buffer_printf(out, "\n%s\n", runs_text);
    buffer_add(out, "Without a command, plot is meant. `tracepeak COMMAND --help` lists its options.\n"
                    "Exit status: 0 done, 1 a limit was exceeded, 2 an error, 3 a trace was incomplete.\n"
                    "\n"
                    "Examples:\n"
                    "  tracepeak trace.json\n"
                    "  tracepeak transformer baseline checkpointed\n"
                    "  tracepeak explain trace.json --by module\n");
}

static void write_option(const struct option_row *row, struct buffer *out)
{
    size_t start = out->length;
    if (row->letter)
        buffer_printf(out, "  -%c, --%s", row->letter, row->name);
    else
        buffer_printf(out, "      --%s", row->name);
    if (row->kind) {
        buffer_add(out, " ");
        options_write_value_name(row, out);
    }

    size_t column = out->length - start;
    if (column + LEAST_GAP > DESCRIPTION_COLUMN) {
        buffer_add(out, "\n");
        column = 0;
    }
    buffer_repeat(out, " ", DESCRIPTION_COLUMN - column);
    buffer_printf(out, "%s\n", row->help);
}

static void write_options(const struct command *command, struct buffer *out)
{
    const struct option_row *previous = NULL;
    for (const struct option_row *row = option_rows; row->name; row++) {
        if (!(row->commands & command->bit))
            continue;
        if (!previous || previous->shared != row->shared)
            buffer_add(out, row->shared ? "\nShared options:\n" : "\nOptions:\n");
        write_option(row, out);
        previous = row;
    }
}

void help_write_command(const struct command *command, struct buffer *out)
{
    buffer_printf(out, "Usage: tracepeak %s RUNS [OPTIONS]\n\n", command->name);
    buffer_printf(out, "%c%s.\n", toupper((unsigned char)command->summary[0]), command->summary + 1);
    buffer_add(out, "Tables:");
    for (size_t i = 0; command->tables[i]; i++)
        buffer_printf(out, " %s", command->tables[i]);
    buffer_printf(out, "\n\n%s", runs_text);
    write_options(command, out);
    buffer_printf(out, "\nExamples:\n%s", command->examples);
}

void help_write_version(const char *scanner, struct buffer *out)
{
    buffer_printf(out, "tracepeak %s\nscanner: %s\nbuilt with: %s\n", PACKAGE_VERSION, scanner,
                  LIBRARY_VERSIONS);
}
