/* tracepeak: parses the command line, and prints help or runs a command. */
#include "base/alloc.h"
#include "base/files.h"
#include "base/outfile.h"
#include "chart/missing_fonts.h"
#include "cli/command.h"
#include "cli/command_line.h"
#include "cli/draw_pool.h"
#include "cli/session.h"
#include "cli/terminal.h"
#include "formats/chrome/scan/scan.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

/* Ending cleanly on a signal or without memory */

/* This must be safe in a signal handler. */
static void clean_up(void)
{
    outfile_abandon_all();
    draw_pool_kill_all();
}

static void on_no_memory(void)
{
    static const char message[] =
        "tracepeak: error: out of memory; raise the limit, or try -j 1, or for a picture a smaller --dpi\n";
    clean_up();
    files_write(STDERR_FILENO, message, strlen(message));
    _exit(STATUS_ERROR);
}

/* Ends by the same signal, so that a shell or a scheduler sees what happened. */
static void on_signal(int number)
{
    clean_up();
    sigset_t only_this;
    sigemptyset(&only_this);
    sigaddset(&only_this, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only_this, NULL);
    raise(number);
}

static void catch_signal(int number)
{
    /* A signal that is ignored, as under nohup, or that a sanitizer handles, is left alone. */
    struct sigaction before;
    if (sigaction(number, NULL, &before) != 0 || before.sa_handler != SIG_DFL)
        return;
    struct sigaction action = {.sa_handler = on_signal};
    sigfillset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

/* The next file to be opened would otherwise take the place of a closed standard stream. Each is opened in
 * the wrong direction, so that using it still fails. */
static void occupy_if_closed(int descriptor, int direction)
{
    if (fcntl(descriptor, F_GETFD) < 0)
        open("/dev/null", direction);
}

/* After this call, a fatal signal or a failed allocation removes the temporary files and ends the child
 * processes before the program ends. */
static void prepare_process(void)
{
    /* These are all of POSIX's signals that end a process and can be caught. Schedulers send SIGXCPU and the
     * two SIGUSRs. */
    static const int fatal_signals[] = {
        SIGINT,    SIGTERM, SIGHUP,  SIGQUIT, SIGPIPE, SIGXCPU, SIGUSR1, SIGUSR2, SIGALRM,
        SIGVTALRM, SIGPROF, SIGABRT, SIGTRAP, SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,  SIGSYS,
    };
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        catch_signal(fatal_signals[i]);
    /* A write past `ulimit -f` then fails with a cause that can be reported. */
    signal(SIGXFSZ, SIG_IGN);
    /* If the parent had SIGCHLD ignored, waitpid could not tell how a child ended. */
    signal(SIGCHLD, SIG_DFL);
    alloc_set_failure_handler(on_no_memory);

    occupy_if_closed(STDIN_FILENO, O_WRONLY);
    occupy_if_closed(STDOUT_FILENO, O_RDONLY);
    occupy_if_closed(STDERR_FILENO, O_RDONLY);
    terminal_prepare();
#ifdef __GLIBC__
    /* Each further arena would take 64 MiB of a `ulimit -v`. */
    mallopt(M_ARENA_MAX, 2);
    /* Left to itself, glibc raises the mmap threshold up to 32 MiB, and then keeps the memory of each size
     * that an array grew out of. */
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
#endif
}

/* From the command line to the exit status */

/* Returns the fastest scanner, unless TRACEPEAK_SCANNER names another. Returns NULL and fills `error` if this
 * processor lacks that one. */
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
    command_line_write_overview(&text);
    files_write(STDERR_FILENO, text.data, text.length);
    buffer_free(&text);
    return STATUS_ERROR;
}

static enum exit_status print_help_or_version(const struct command *named, const struct args *args,
                                              const struct scanner *scanner)
{
    struct buffer text = {0};
    if (args->version)
        command_line_write_version(scanner->name, &text);
    else if (named)
        command_line_write_help(named, &text);
    else
        command_line_write_overview(&text);

    struct error error;
    bool written = outfile_finish(outfile_begin("-", &error), buffer_slice(&text), &error);
    buffer_free(&text);
    if (!written)
        return session_refuse(&error);
    return STATUS_DONE;
}

/* A mistyped command is taken for an operand of `plot`, and fails as that, so the error gains a
 * suggestion. */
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

static int run_command(const struct command *named, const struct args *args, const struct scanner *scanner)
{
    const struct command *command = named ? named : command_default();
    scan_function *scan = args->input.reader == READER_SAX ? NULL : scanner->scan;
    if (command->launch)
        return command->launch(args, scan);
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
static int run_command_line(int argc, char **argv, struct args *args)
{
    const struct command *named;
    struct error error;
    if (!command_line_parse(argc, argv, &named, args, &error)) {
        if (!named)
            suggest_command(args, &error);
        return session_refuse(&error);
    }
    const struct scanner *scanner = choose_scanner(&error);
    if (!scanner)
        return session_refuse(&error);
    if (argc < 2)
        return print_usage();
    if (args->help || args->version)
        return print_help_or_version(named, args, scanner);
    return run_command(named, args, scanner);
}

int main(int argc, char **argv)
{
    prepare_process();
    struct args args;
    int status = run_command_line(argc, argv, &args);
    args_free(&args);
    return status;
}
