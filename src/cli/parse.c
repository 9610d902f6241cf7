/* Reads a command line by the table of options. */
#include "cli/command.h"

#include "base/text.h"

#include <getopt.h>

const struct command *const commands[] = {
    &command_plot,    &command_summary, &command_explain, &command_steps,
    &command_compare, &command_time,    &command_export,  NULL};

enum { OPERAND = 1, FIRST_LONG_OPTION = 256 };

/* An option as typed. It is given its meaning once the command is known. */
struct given {
    const char *word;
    const struct option_row *row; /* NULL if there is none of that name */
    char *value;
};

typedef ARRAY(struct given) given_list;

static const struct option_row *find_row(const char *name, unsigned for_commands)
{
    for (const struct option_row *row = option_rows; row->name; row++)
        if (strcmp(row->name, name) == 0 && (row->commands & for_commands))
            return row;
    return NULL;
}

static const struct option_row *row_for_code(int code, const char *word)
{
    if (code >= FIRST_LONG_OPTION) {
        /* Abbreviations are refused, since a later option could make one that a script uses ambiguous. */
        const struct option_row *row = &option_rows[code - FIRST_LONG_OPTION];
        return strcspn(word + 2, "=") == strlen(row->name) ? row : NULL;
    }
    for (const struct option_row *row = option_rows; code && row->name; row++)
        if (row->letter == code)
            return row;
    return NULL;
}

static void split_words(int argc, char **argv, word_list *operands, given_list *options)
{
    ARRAY(struct option) longs = {0};
    struct buffer letters = {0};
    buffer_add(&letters, "-:");
    for (const struct option_row *row = option_rows; row->name; row++) {
        if (find_row(row->name, FOR_ALL) != row)
            continue;
        *ARRAY_PUSH(longs) = (struct option){row->name, row->value ? required_argument : no_argument, NULL,
                                             FIRST_LONG_OPTION + (int)(row - option_rows)};
        if (row->letter)
            buffer_printf(&letters, "%c%s", row->letter, row->value ? ":" : "");
    }
    *ARRAY_PUSH(longs) = (struct option){0};
    for (int code, at = optind;
         (code = getopt_long(argc, argv, buffer_text(&letters), longs.items, NULL)) != -1; at = optind) {
        if (code == OPERAND)
            *ARRAY_PUSH(*operands) = optarg;
        else if (code == '?' || code == ':')
            *ARRAY_PUSH(*options) =
                (struct given){argv[at], code == ':' ? row_for_code(optopt, argv[at]) : NULL, NULL};
        else
            *ARRAY_PUSH(*options) = (struct given){argv[at], row_for_code(code, argv[at]), optarg};
    }
    while (optind < argc)
        *ARRAY_PUSH(*operands) = argv[optind++];
    free(longs.items);
    buffer_free(&letters);
}

static bool refuse_unknown(const char *word, const struct command *command, struct error *error)
{
    char *name = alloc_text(word + strspn(word, "-"));
    name[strcspn(name, "=")] = '\0';
    const struct option_row *nearest = NULL;
    size_t least = strlen(name) / 3 + 2;
    for (const struct option_row *row = option_rows; row->name && strlen(name) > 1; row++) {
        size_t distance = strncmp(row->name, name, strlen(name)) == 0 ? 1 : text_distance(name, row->name);
        if ((row->commands & command->bit) && distance < least) {
            nearest = row;
            least = distance;
        }
    }
    free(name);
    if (nearest)
        return error_set_joined(error, "unknown option '%s'; did you mean --%s?", word, nearest->name);
    return error_set_joined(error, "unknown option '%s'; see `tracepeak %s --help`", word, command->name);
}

static bool apply(const struct given *given, const struct command *command, struct args *args,
                  struct error *error)
{
    if (!given->row)
        return refuse_unknown(given->word, command, error);
    const struct option_row *row = find_row(given->row->name, command->bit);
    if (!row) {
        const struct command *const *owner = commands;
        while (!find_row(given->row->name, (*owner)->bit))
            owner++;
        return error_set_joined(error,
                                "--%s is an option of `tracepeak %s`, not of `%s`; see `tracepeak %s --help`",
                                given->row->name, (*owner)->name, command->name, command->name);
    }
    void *target = (char *)args + row->offset;
    if (!row->value)
        return *(bool *)target = true;
    if (!given->value)
        return error_set_joined(error, "--%s needs a value: %s", row->name, options_expected(row));
    return row->parse(row, given->value, target) ||
           error_set_joined(error, "--%s cannot be '%s'; give %s", row->name, given->value,
                            options_expected(row));
}

static bool names_table(const char *tables, const char *name)
{
    for (size_t length; *tables; tables += length + (tables[length] == ' ')) {
        length = strcspn(tables, " ");
        if (slice_is((struct slice){tables, length}, name))
            return true;
    }
    return false;
}

static bool check(const struct command *command, const struct args *args, struct error *error)
{
    const struct window_request *window = &args->input.window;
    if (args->output.table && !names_table(command->tables, args->output.table))
        return error_set_joined(error, "`%s` has no table '%s'; give one of: %s", command->name,
                                args->output.table, command->tables);
    if (window->to != UNKNOWN && window->from > window->to)
        return error_set_joined(error, "--from is later than --to; swap them");
    if (args->output.file && args->output.folder)
        return error_set_joined(error, "-o and --output-dir both say where to write; give one of them");
    return window_check_devices(args->input.devices, error);
}

static const struct command *take_command(word_list *operands)
{
    for (const struct command *const *command = commands; operands->count && *command; command++) {
        if (strcmp(operands->items[0], (*command)->name) == 0) {
            memmove(operands->items, operands->items + 1, --operands->count * sizeof *operands->items);
            return *command;
        }
    }
    return NULL;
}

bool command_parse(int argc, char **argv, const struct command **command, struct args *args,
                   struct error *error)
{
    given_list options = {0};
    *args = options_defaults();
    split_words(argc, argv, &args->operands, &options);
    if (argc > 1 && strcmp(argv[1], "help") == 0) {
        args->help = true;
        memmove(args->operands.items, args->operands.items + 1, --args->operands.count * sizeof(char *));
    }
    *command = take_command(&args->operands);
    const struct command *meant = *command ? *command : &command_plot;
    bool ok = true;
    ARRAY_EACH (given, options)
        ok = ok && apply(given, meant, args, error);
    free(options.items);
    args->limits.relative = args->relative;
    args->chart.picture.dpi = (int)args->chart.dpi;
    return ok && check(meant, args, error);
}

const struct command *command_nearest(const char *word)
{
    const struct command *nearest = NULL;
    size_t least = 3;
    for (const struct command *const *command = commands; *command; command++) {
        size_t distance = strlen(word) > 2 && strncmp((*command)->name, word, strlen(word)) == 0
                              ? 1
                              : text_distance(word, (*command)->name);
        if (distance < least) {
            nearest = *command;
            least = distance;
        }
    }
    return nearest;
}
