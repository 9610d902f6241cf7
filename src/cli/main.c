/* tracepeak: parses the command line, and prints help or runs a command. */
#include "base/files.h"
#include "base/outfile.h"
#include "chart/missing_fonts.h"
#include "cli/commands/list.h"
#include "cli/options/help.h"
#include "cli/options/parse.h"
#include "cli/process/process.h"
#include "cli/process/terminal.h"
#include "cli/session.h"
#include "formats/chrome/scan/scan.h"

#include <unistd.h>

static enum exit_status refuse(const struct error *error)
{
    finding_list findings = {0};
    findings_add_error(&findings, SEVERITY_ERROR, NULL, error);
    terminal_report(&findings.items[0]);
    findings_free(&findings);
    return STATUS_ERROR;
}

/* The fastest, unless the environment names another. NULL on failure. */
static const struct scanner *choose_scanner(struct error *error)
{
    const char *wanted = getenv("TRACEPEAK_SCANNER");
    if (!wanted || wanted[0] == '\0')
        return scan_available();
    for (const struct scanner *scanner = scan_available(); scanner->name; scanner++)
        if (strcmp(wanted, scanner->name) == 0)
            return scanner;
    error_set(error, "this processor has no scanner '%s'", wanted);
    error_advise(error, "unset TRACEPEAK_SCANNER or set it to portable");
    return NULL;
}

/* A call without any argument is a mistake, so the overview goes to standard error. */
static enum exit_status print_usage(void)
{
    struct buffer text = {0};
    help_write_overview(&text);
    files_write(STDERR_FILENO, text.data, text.length);
    buffer_free(&text);
    return STATUS_ERROR;
}

static enum exit_status print_help_or_version(const struct command *named, const struct args *args,
                                              const struct scanner *scanner)
{
    struct buffer text = {0};
    if (args->version)
        help_write_version(scanner->name, &text);
    else if (named)
        help_write_command(named, &text);
    else
        help_write_overview(&text);

    struct error error;
    bool written = outfile_finish(outfile_begin("-", &error), buffer_slice(&text), &error);
    buffer_free(&text);
    if (!written)
        return refuse(&error);
    return STATUS_DONE;
}

/* Without a command, a mistyped one is taken for an experiment or a file, and fails as that. */
static void suggest_command(const struct args *args, struct error *error)
{
    if (args->operands.count == 0 || files_exists(args->operands.items[0]))
        return;
    const char *word = args->operands.items[0];
    const struct command *nearest = command_nearest(word);
    if (nearest)
        error_prefix(error, "'%s' is no command; did you mean `tracepeak %s`? Taken as an operand of plot",
                     word, nearest->name);
}

static enum exit_status run_command(const struct command *named, const struct args *args,
                                    const struct scanner *scanner)
{
    const struct command *command = named ? named : command_default();
    scan_function *scan = args->input.reader == READER_SAX ? NULL : scanner->scan;
    struct session session;
    struct error error;
    if (!session_open(&session, command, args, scan, &error)) {
        if (!named)
            suggest_command(args, &error);
        session_fail(&session, &error);
        session_print_document(&session);
        return session_close(&session);
    }
    bool has_results = command->run(&session, &error);
    missing_fonts_warn(&session.document.findings);
    if (!has_results)
        session_fail(&session, &error);
    if (has_results || session.is_gate)
        session_print_document(&session);
    return session_close(&session);
}

/* Fills `args`, which the caller frees. */
static enum exit_status obey(int argc, char **argv, struct args *args)
{
    const struct command *named;
    struct error error;
    if (!parse_command_line(argc, argv, &named, args, &error)) {
        if (!named)
            suggest_command(args, &error);
        return refuse(&error);
    }
    const struct scanner *scanner = choose_scanner(&error);
    if (!scanner)
        return refuse(&error);
    if (argc < 2)
        return print_usage();
    if (args->help || args->version)
        return print_help_or_version(named, args, scanner);
    return run_command(named, args, scanner);
}

int main(int argc, char **argv)
{
    process_prepare();
    struct args args;
    enum exit_status status = obey(argc, argv, &args);
    args_free(&args);
    return (int)status;
}
