#include "cli/session.h"
#include "cli/workers.h"

#include "base/files.h"
#include "chart/canvas.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <unistd.h>

static void on_no_memory(void)
{
    static const char message[] =
        "tracepeak: error: out of memory; raise the limit, or try -j 1 or a smaller --dpi\n";
    outfile_abandon_all();
    workers_stop();
    files_write(STDERR_FILENO, message, sizeof message - 1);
    _exit(STATUS_ERROR);
}

static void on_signal(int number)
{
    /* This is how the font libraries end when memory runs out. */
    if ((number == SIGABRT || number == SIGTRAP || number == SIGSEGV) && !alloc_has_room(CANVAS_HEADROOM))
        on_no_memory();
    outfile_abandon_all();
    workers_stop();
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}

static void prepare_process(void)
{
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGABRT, SIGTRAP, SIGSEGV};
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        struct sigaction action = {.sa_handler = on_signal}, before;
        sigfillset(&action.sa_mask);
        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(fatal[i], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); /* the write then fails with a cause that can be reported */
    signal(SIGCHLD, SIG_DFL);
    alloc_set_failure_handler(on_no_memory);
    /* A standard stream that was closed must not be taken by a file. Opened so, using it still fails. */
    for (int stream = 0; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
#ifdef M_ARENA_MAX
    mallopt(M_ARENA_MAX, 2); /* each further arena would take 64 MiB of a `ulimit -v` */
#endif
}

static const struct scanner *choose_scanner(struct error *error)
{
    const char *wanted = getenv("TRACEPEAK_SCANNER");
    for (const struct scanner *scanner = scan_available(); scanner->name; scanner++)
        if (!wanted || !*wanted || strcmp(wanted, scanner->name) == 0)
            return scanner;
    error_set_joined(
        error, "this processor has no scanner '%s'; unset TRACEPEAK_SCANNER or set it to portable", wanted);
    return NULL;
}

static enum exit_status refuse(const struct error *error)
{
    terminal_say("error", joined_text(error->cause, error->remedy).text);
    return STATUS_ERROR;
}

static enum exit_status inform(const struct command *command, const struct args *args,
                               const struct scanner *scanner)
{
    struct buffer text = {0};
    struct error error;
    if (args->version)
        command_version(scanner->name, &text);
    else
        command_help(command, &text);
    enum exit_status status = STATUS_ERROR;
    if (!args->help && !args->version)
        files_write(STDERR_FILENO, text.data, text.length);
    else
        status = outfile_finish(outfile_begin("-", &error), buffer_slice(&text), &error) ? STATUS_DONE
                                                                                         : refuse(&error);
    buffer_free(&text);
    return status;
}

/* Without a command, a mistyped one is taken for an experiment or a file, and fails as that. */
static void suggest_command(const struct args *args, struct error *error)
{
    const char *word = args->operands.count ? args->operands.items[0] : NULL;
    const struct command *nearest = word && !files_exists(word) ? command_nearest(word) : NULL;
    if (nearest)
        error_prefix(error, "'%s' is no command; did you mean `tracepeak %s`? Taken as an operand of plot",
                     word, nearest->name);
}

static enum exit_status run(const struct command *named, const struct args *args,
                            const struct scanner *scanner)
{
    const struct command *command = named ? named : &command_plot;
    struct session session;
    struct error error;
    bool opened = session_open(&session, command, args,
                               args->input.reader == READER_SAX ? NULL : scanner->scan, &error);
    if (!opened && !named)
        suggest_command(args, &error);
    return session_close(&session, opened && command->run(&session, &error) ? NULL : &error);
}

int main(int argc, char **argv)
{
    const struct command *command;
    struct args args;
    struct error error;
    prepare_process();
    bool parsed = command_parse(argc, argv, &command, &args, &error);
    if (!parsed && !command)
        suggest_command(&args, &error);
    const struct scanner *scanner = parsed ? choose_scanner(&error) : NULL;
    enum exit_status status = !scanner                                ? refuse(&error)
                              : args.help || args.version || argc < 2 ? inform(command, &args, scanner)
                                                                      : run(command, &args, scanner);
    options_free(&args);
    return (int)status;
}
