#include "cli/process/process.h"

#include "base/alloc.h"
#include "base/files.h"
#include "base/outfile.h"
#include "cli/process/painters.h"
#include "cli/process/terminal.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

/* Safe in a signal handler. */
static void clean_up(void)
{
    outfile_abandon_all();
    painters_kill_all();
}

static void on_no_memory(void)
{
    static const char message[] =
        "tracepeak: error: out of memory; raise the limit, or try -j 1 or a smaller --dpi\n";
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
    /* One that is ignored, as under nohup, or that a sanitizer handles, is left so. */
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

void process_prepare(void)
{
    /* All of POSIX's that end a process and can be caught. Schedulers send SIGXCPU and the two SIGUSRs. */
    static const int fatal_signals[] = {
        SIGINT,    SIGTERM, SIGHUP,  SIGQUIT, SIGPIPE, SIGXCPU, SIGUSR1, SIGUSR2, SIGALRM,
        SIGVTALRM, SIGPROF, SIGABRT, SIGTRAP, SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,  SIGSYS,
    };
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        catch_signal(fatal_signals[i]);
    /* A write past `ulimit -f` then fails with a cause that can be reported. */
    signal(SIGXFSZ, SIG_IGN);
    /* If the parent had this ignored, waitpid could not tell how a child ended. */
    signal(SIGCHLD, SIG_DFL);
    alloc_set_failure_handler(on_no_memory);

    occupy_if_closed(STDIN_FILENO, O_WRONLY);
    occupy_if_closed(STDOUT_FILENO, O_RDONLY);
    occupy_if_closed(STDERR_FILENO, O_RDONLY);
    terminal_prepare();
#ifdef __GLIBC__
    /* Each further arena would take 64 MiB of a `ulimit -v`. */
    mallopt(M_ARENA_MAX, 2);
    /* Left to itself the library raises this up to 32 MiB, and then keeps each size that an array grew out
     * of. */
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
#endif
}
