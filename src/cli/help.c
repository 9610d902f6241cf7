/* The texts of --help and --version. build-aux/make-manual and the completions read their layout. */
#include "cli/command.h"

enum { HELP_COLUMN = 28 };

static const char runs_text[] =
    "RUNS is one of:\n"
    "  EXPERIMENT FOLDER...      FOLDER/EXPERIMENT.json of each folder (also .gz and .zst)\n"
    "  FOLDER...                 every experiment in the folders\n"
    "  FILE...                   these traces as one experiment; - is standard input\n";

static void write_overview(struct buffer *out)
{
    buffer_add(out, "Usage: tracepeak [COMMAND] RUNS [OPTIONS]\n\nPlots and explains the memory in PyTorch "
                    "profiler traces of any size.\n\nCommands:\n");
    for (const struct command *const *command = commands; *command; command++)
        buffer_printf(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
    buffer_printf(out, "\n%s\n", runs_text);
    buffer_add(out, "Without a command, plot is meant. `tracepeak COMMAND --help` lists its options.\n"
                    "Exit status: 0 done, 1 a limit was exceeded, 2 an error, 3 a trace was incomplete.\n\n"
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
    if (row->value)
        buffer_printf(out, " %s", row->value);
    size_t used = out->length - start;
    bool own_line = used + 2 > HELP_COLUMN;
    buffer_printf(out, "%s%*s%s\n", own_line ? "\n" : "", (int)(HELP_COLUMN - (own_line ? 0 : used)), "",
                  row->help);
}

void command_help(const struct command *command, struct buffer *out)
{
    if (!command) {
        write_overview(out);
        return;
    }
    buffer_printf(out, "Usage: tracepeak %s RUNS [OPTIONS]\n\n%c%s.\nTables: %s\n\n%s", command->name,
                  command->summary[0] - 'a' + 'A', command->summary + 1, command->tables, runs_text);
    /* The shared options stand last in the table, from --format on. */
    const char *heading = "\nOptions:\n";
    for (const struct option_row *row = option_rows; row->name; row++) {
        if (!(row->commands & command->bit))
            continue;
        buffer_add(out, strcmp(row->name, "format") == 0 ? "\nShared options:\n" : heading);
        heading = "";
        write_option(row, out);
    }
    buffer_printf(out, "\nExamples:\n%s", command->examples);
}

void command_version(const char *scanner, struct buffer *out)
{
    buffer_printf(out, "tracepeak %s\nscanner: %s\nbuilt with: %s\n", PACKAGE_VERSION, scanner,
                  LIBRARY_VERSIONS);
}
