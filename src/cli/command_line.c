#include "cli/command_line.h"

#include "base/short_list.h"
#include "base/text_match.h"
#include "base/unknown.h"
#include "cli/options.h"
#include "cli/outputs.h"
#include "model/device_choice.h"

#include <ctype.h>
#include <getopt.h>
#include <string.h>

/* Splitting the words into operands and options */

/* What getopt_long returns, besides an option's letter. */
enum {
    CODE_OPERAND = 1,
    CODE_UNKNOWN = '?',
    CODE_MISSING_VALUE = ':',
    CODE_FIRST_ROW = 256, /* plus the place of a long option's row */
};

/* An option as it was typed. It gets its meaning once the command is known, which may stand after it. */
struct given_option {
    const char *word;
    const struct option_row *row; /* any row of its name; NULL if there is none */
    char *value;                  /* NULL if it has none */
};

typedef ARRAY(struct given_option) given_list;

/* The table of options in the two forms that getopt_long takes. */
struct getopt_tables {
    ARRAY(struct option) names;
    struct buffer letters;
};

static struct getopt_tables make_getopt_tables(void)
{
    struct getopt_tables tables = {0};
    /* '-' gives operands in their places, and ':' keeps getopt from printing messages. */
    buffer_add(&tables.letters, "-:");
    for (int i = 0; option_rows[i].name; i++) {
        const struct option_row *row = &option_rows[i];
        if (options_find(row->name, FOR_ALL) != row)
            continue;
        *ARRAY_PUSH(tables.names) = (struct option){
            .name = row->name,
            .has_arg = row->kind ? required_argument : no_argument,
            .val = CODE_FIRST_ROW + i,
        };
        if (row->letter)
            buffer_printf(&tables.letters, row->kind ? "%c:" : "%c", row->letter);
    }
    *ARRAY_PUSH(tables.names) = (struct option){0};
    return tables;
}

static const struct option_row *row_for_code(int code, const char *word)
{
    if (code >= CODE_FIRST_ROW) {
        /* Abbreviations are refused, since a later option could make one that a script uses ambiguous. */
        const struct option_row *row = &option_rows[code - CODE_FIRST_ROW];
        size_t typed_length = strcspn(word + strlen("--"), "=");
        return typed_length == strlen(row->name) ? row : NULL;
    }
    for (const struct option_row *row = option_rows; row->name; row++)
        if (row->letter && row->letter == code)
            return row;
    return NULL;
}

static void split_words(int argc, char **argv, word_list *operands, given_list *options)
{
    struct getopt_tables tables = make_getopt_tables();
    for (;;) {
        int place = optind;
        int code = getopt_long(argc, argv, buffer_text(&tables.letters), tables.names.items, NULL);
        if (code == -1)
            break;
        if (code == CODE_OPERAND) {
            *ARRAY_PUSH(*operands) = optarg;
            /* All that follows the name of a program to run is that program's. */
            const struct command *command = command_find(operands->items[0]);
            if (operands->count > 1 && command && command->launch)
                break;
            continue;
        }
        struct given_option given = {.word = argv[place]};
        if (code == CODE_MISSING_VALUE) {
            given.row = row_for_code(optopt, given.word);
        } else if (code != CODE_UNKNOWN) {
            given.row = row_for_code(code, given.word);
            given.value = optarg;
        }
        *ARRAY_PUSH(*options) = given;
    }
    /* All words after "--" are operands. */
    for (int i = optind; i < argc; i++)
        *ARRAY_PUSH(*operands) = argv[i];
    free(tables.names.items);
    buffer_free(&tables.letters);
}

/* Options that a call accepts, but that have no effect in it. Each gets only a warning, since a script may
 * pass it. */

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

static void warn_about_table(const struct call *call)
{
    const struct output_args *output = &call->args->output;
    if (!output->table || output->format == FORMAT_CSV || call->command == FOR_EXPORT)
        return;
    if (call->command == FOR_TIME && output->format != FORMAT_JSON)
        return;
    /* In `explain`, --table blocks stands for --blocks. */
    if (call->command == FOR_EXPLAIN && strcmp(output->table, "blocks") == 0)
        return;
    warn_if_given(call, "table", "only --format csv prints a single table here");
}

static void warn_about_top(const struct call *call)
{
    bool has_ranked_table = call->command & (FOR_EXPLAIN | FOR_STEPS | FOR_TIME);
    /* --top 0 asks for all rows, which an unranked table has anyway. */
    if (call->args->output.top == 0)
        return;
    if ((!has_ranked_table && !call->args->explain) || call->args->limits.reserved)
        warn_if_given(call, "top", "no table of this call is ranked");
    else if (call->args->output.format == FORMAT_FOLDED)
        warn_if_given(call, "top", "folded stacks are always whole");
}

static void warn_about_time(const struct call *call)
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

static void warn_about_export(const struct call *call)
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

static void warn_about_pictures(const struct call *call)
{
    const struct args *args = call->args;
    bool draws = call->command == FOR_PLOT || args->output.file || args->output.folder || args->time.charts;
    if (!draws) {
        static const char *const options[] = {"size", "dpi", "title"};
        for (size_t i = 0; i < COUNT_OF(options); i++)
            warn_if_given(call, options[i], "no picture is asked for");
        /* `explain` needs no warning, since it refuses --image-format without a picture. */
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

/* Warns of each option that the command line alone shows to have no effect. */
static void warn_of_options_without_effect(const struct command *command, const struct args *args,
                                           finding_list *warnings)
{
    struct call call = {.command = command->bit, .args = args, .warnings = warnings};
    warn_about_table(&call);
    warn_about_top(&call);
    warn_about_pictures(&call);
    if (!limits_have_increase(&args->limits))
        warn_if_given(&call, "ignore-below", "there is no --max-increase");
    if (!limits_have_any(&args->limits))
        warn_if_given(&call, "allow-oom", "there is no limit");
    if (command->bit == FOR_EXPORT)
        warn_about_export(&call);
    if (command->bit == FOR_TIME)
        warn_about_time(&call);
    if (command->bit == FOR_STEPS && args->limits.reserved) {
        warn_if_given(&call, "by", "reserved memory has no owners");
        warn_if_given(&call, "skip", "reserved memory has no owners");
    }
}

/* Giving the options their meaning */

/* Returns the command's option of which `name` is probably a misspelling, or NULL. */
static const struct option_row *nearest_option(const char *name, const struct command *command)
{
    /* A single letter is near to everything. */
    if (strlen(name) < 2)
        return NULL;
    const struct option_row *nearest = NULL;
    size_t most_edits = strlen(name) / 3 + 1;
    size_t fewest_edits = most_edits + 1;
    for (const struct option_row *row = option_rows; row->name; row++) {
        if (!(row->commands & command->bit))
            continue;
        bool abbreviates = slice_starts(slice_of(row->name), name);
        size_t edits = abbreviates ? 1 : text_distance(name, row->name);
        if (edits < fewest_edits) {
            nearest = row;
            fewest_edits = edits;
        }
    }
    return nearest;
}

static void refuse_unknown(const char *word, const struct command *command, struct error *error)
{
    char *name = alloc_text(word + strspn(word, "-"));
    name[strcspn(name, "=")] = '\0';
    const struct option_row *nearest = nearest_option(name, command);
    free(name);

    error_set(error, "unknown option '%s'", word);
    if (nearest)
        error_advise(error, "did you mean --%s?", nearest->name);
    else
        error_advise(error, "see `tracepeak %s --help`", command->name);
}

/* `value` is NULL if there was none. */
static void refuse_value(const struct option_row *row, const char *value, struct error *error)
{
    struct buffer expected = {0};
    if (row->kind->expected)
        buffer_add(&expected, row->kind->expected);
    else
        options_write_value_name(row, &expected);

    if (value) {
        error_set(error, "--%s cannot be '%s'", row->name, value);
        error_advise(error, "give %s", buffer_text(&expected));
    } else {
        error_set(error, "--%s needs a value: %s", row->name, buffer_text(&expected));
    }
    buffer_free(&expected);
}

static bool apply_option(const struct given_option *given, const struct command *command, struct args *args,
                         struct error *error)
{
    if (!given->row) {
        refuse_unknown(given->word, command, error);
        return false;
    }
    const struct option_row *row = options_find(given->row->name, command->bit);
    if (!row) {
        const char *name = given->row->name;
        struct short_list owners = {.most = SIZE_MAX};
        for (size_t i = 0; command_list[i]; i++)
            if (options_find(name, command_list[i]->bit))
                short_list_add(&owners, command_list[i]->name);
        error_set(error, "`%s` has no option --%s, which is for %s", command->name, name,
                  short_list_finish(&owners));
        short_list_free(&owners);
        error_advise(error, "see `tracepeak %s --help`", command->name);
        return false;
    }
    void *field = (char *)args + row->field;
    if (!row->kind) {
        bool *flag = field;
        *flag = true;
        return true;
    }
    if (!given->value || !row->kind->parse(row->kind, given->value, field)) {
        refuse_value(row, given->value, error);
        return false;
    }
    return true;
}

/* The last value of an option wins. That deserves a warning, since a script that appends a limit or a device
 * to its options would expect both to hold. */
static void warn_if_replaced(const given_list *options, const struct given_option *given, struct args *args)
{
    const struct value_kind *kind = given->row->kind;
    if (!kind || kind->repeatable)
        return;
    for (const struct given_option *later = &ARRAY_LAST(*options); later > given; later--) {
        if (later->row != given->row || !later->value)
            continue;
        if (strcmp(later->value, given->value) == 0)
            return;
        findings_add(&args->warnings, SEVERITY_WARNING, "--%s is given again, so %s counts and %s does not",
                     given->row->name, later->value, given->value);
        findings_advise(&args->warnings, "give it once");
        return;
    }
}

static bool check_table(const struct command *command, const char *table, struct error *error)
{
    for (size_t i = 0; command->tables[i]; i++)
        if (strcmp(command->tables[i], table) == 0)
            return true;
    struct buffer names = {0};
    for (size_t i = 0; command->tables[i]; i++)
        buffer_printf(&names, " %s", command->tables[i]);
    error_set(error, "`%s` has no table '%s'", command->name, table);
    error_advise(error, "give one of:%s", buffer_text(&names));
    buffer_free(&names);
    return false;
}

/* Checks what depends on the command or on several options together. */
static bool check_args(const struct command *command, const struct args *args, struct error *error)
{
    const struct window_request *window = &args->input.window;
    if (args->output.table && !check_table(command, args->output.table, error))
        return false;
    if (window->from != UNKNOWN && window->to != UNKNOWN && window->from > window->to) {
        error_set(error, "--from is later than --to");
        error_advise(error, "swap them");
        return false;
    }
    if (args->output.file && args->output.folder) {
        error_set(error, "-o and --output-dir both say where to write");
        error_advise(error, "give one of them");
        return false;
    }
    /* Where there may be counters, only a trace can tell whether a name is one. */
    if (options_find("counter", command->bit))
        return true;
    return device_choice_check(args->input.devices, error);
}

static void drop_first(word_list *words)
{
    words->count--;
    memmove(words->items, words->items + 1, words->count * sizeof *words->items);
}

bool command_line_parse(int argc, char **argv, const struct command **named, struct args *args,
                        struct error *error)
{
    given_list options = {0};
    *args = args_defaults();
    split_words(argc, argv, &args->operands, &options);
    /* `tracepeak help plot` is `tracepeak plot --help`. */
    if (args->operands.count > 0 && strcmp(argv[1], "help") == 0) {
        args->help = true;
        drop_first(&args->operands);
    }
    *named = args->operands.count > 0 ? command_find(args->operands.items[0]) : NULL;
    if (*named)
        drop_first(&args->operands);

    const struct command *command = *named ? *named : command_default();
    ARRAY_EACH (given, options) {
        if (!apply_option(given, command, args, error)) {
            free(options.items);
            return false;
        }
        names_add(&args->given, slice_of(given->row->name));
        warn_if_replaced(&options, given, args);
    }
    free(options.items);
    warn_of_options_without_effect(command, args, &args->warnings);
    return check_args(command, args, error);
}

/* --help and --version */

/* An option's description starts in this column, and at least LEAST_GAP spaces after the option. */
enum { DESCRIPTION_COLUMN = 28, LEAST_GAP = 2 };

static const char runs_text[] =
    "RUNS is one of:\n"
    "  EXPERIMENT FOLDER...      FOLDER/EXPERIMENT.json of each folder (or .pickle, .gz, .zst)\n"
    "  FOLDER...                 every experiment in the folders\n"
    "  FILE...                   these traces or snapshots as one experiment; - is standard input\n";

void command_line_write_overview(struct buffer *out)
{
    buffer_add(out,
               "Usage: tracepeak [COMMAND] RUNS [OPTIONS]\n"
               "       tracepeak record [OPTIONS] -- PROGRAM...\n"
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
                    "  tracepeak record -o v1 -- python train.py\n"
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

void command_line_write_help(const struct command *command, struct buffer *out)
{
    buffer_printf(out, "Usage: tracepeak %s %s\n\n", command->name,
                  command->launch ? "[OPTIONS] -- PROGRAM..." : "RUNS [OPTIONS]");
    buffer_printf(out, "%c%s.\n", toupper((unsigned char)command->summary[0]), command->summary + 1);
    if (!command->launch) {
        buffer_add(out, "Values of --table:");
        for (size_t i = 0; command->tables[i]; i++)
            buffer_printf(out, " %s", command->tables[i]);
        buffer_printf(out, "\n\n%s", runs_text);
    }

    const struct option_row *previous = NULL;
    for (const struct option_row *row = option_rows; row->name; row++) {
        if (!(row->commands & command->bit))
            continue;
        if (!previous || previous->shared != row->shared)
            buffer_add(out, row->shared ? "\nShared options:\n" : "\nOptions:\n");
        write_option(row, out);
        previous = row;
    }
    buffer_printf(out, "\nExamples:\n%s", command->examples);
}

void command_line_write_version(const char *scanner, struct buffer *out)
{
    buffer_printf(out, "tracepeak %s\nscanner: %s\nbuilt with: %s\n", PACKAGE_VERSION, scanner,
                  LIBRARY_VERSIONS);
}
