#include "record/launch.h"

#include "base/alloc.h"
#include "base/files.h"
#include "record/sources.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
extern char **environ;
#endif

/* The recorder's folder */

static bool write_source(const char *folder, const char *name, const unsigned char *text)
{
    char *path = files_join(folder, name);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    free(path);
    if (descriptor < 0)
        return false;
    bool is_written = files_write(descriptor, text, strlen((const char *)text));
    return close(descriptor) == 0 && is_written;
}

static bool write_sources(const char *folder)
{
    static const struct {
        const char *name;
        const unsigned char *text;
    } sources[] = {
        {.name = "levels.py", .text = record_levels},
        {.name = "missed_frees.py", .text = record_missed_frees},
        {.name = "models.py", .text = record_models},
        {.name = "process.py", .text = record_process},
        {.name = "profiler.py", .text = record_profiler},
        {.name = "recorder.py", .text = record_recorder},
        {.name = "sitecustomize.py", .text = record_sitecustomize},
        {.name = "steps.py", .text = record_steps},
        {.name = "tensors.py", .text = record_tensors},
        {.name = "trace_file.py", .text = record_trace_file},
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (!write_source(folder, sources[i].name, sources[i].text))
            return false;
    return true;
}

/* The recorder reports by making empty files. */
static bool has_marker_file(const char *folder, const char *name)
{
    char *path = files_join(folder, name);
    bool exists = files_exists(path);
    free(path);
    return exists;
}

/* The command */

/* Paths are absolute, since the program may change its folder. */
static void set_environment(const struct launch_request *request, const char *sources)
{
    const char *own_path = getenv("PYTHONPATH");
    char *path =
        own_path && own_path[0] != '\0' ? alloc_printf("%s:%s", sources, own_path) : alloc_text(sources);
    char *folder = realpath(request->folder, NULL);
    char *steps = alloc_printf("%" PRId64, request->steps);
    setenv("PYTHONPATH", path, true);
    setenv("TRACEPEAK_RECORD_FOLDER", folder ? folder : request->folder, true);
    setenv("TRACEPEAK_RECORD_SHOWN_FOLDER", request->folder, true);
    setenv("TRACEPEAK_RECORD_STEPS", steps, true);
    setenv("TRACEPEAK_RECORD_EXIT", request->ends_program ? "1" : "0", true);
    free(path);
    free(folder);
    free(steps);
}

static volatile sig_atomic_t running_command; /* its process, or 0 */

/* What the terminal sends, such as Ctrl-C, has no sender, and reaches the command by itself. So does what the
 * command sends to its own group. */
static void pass_on_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    int saved_errno = errno;
    if (running_command > 0 && info->si_pid != 0 && info->si_pid != running_command)
        kill(running_command, number);
    errno = saved_errno;
}

/* Returns 0 and fills `wait_status`, or else the errno of starting the command. */
static int run_and_wait(char *const *words, int *wait_status)
{
    static const int passed[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};
    struct sigaction before[COUNT_OF(passed)];
    struct sigaction passing = {.sa_sigaction = pass_on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigemptyset(&passing.sa_mask);
    for (size_t i = 0; i < COUNT_OF(passed); i++) {
        sigaddset(&passing.sa_mask, passed[i]);
        sigaction(passed[i], NULL, &before[i]);
    }
    /* A signal waits until there is a command to pass it to. One that is ignored stays so for the command. */
    sigset_t mask;
    sigprocmask(SIG_BLOCK, &passing.sa_mask, &mask);
    for (size_t i = 0; i < COUNT_OF(passed); i++)
        if (before[i].sa_handler != SIG_IGN)
            sigaction(passed[i], &passing, NULL);

    sigset_t ignored_by_tracepeak;
    sigemptyset(&ignored_by_tracepeak);
    sigaddset(&ignored_by_tracepeak, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &mask);
    posix_spawnattr_setsigdefault(&attributes, &ignored_by_tracepeak);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    pid_t command;
    int failure = posix_spawnp(&command, words[0], NULL, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);

    running_command = failure == 0 ? command : 0;
    sigprocmask(SIG_SETMASK, &mask, NULL);
    if (failure == 0)
        waitpid(command, wait_status, 0);
    running_command = 0;
    for (size_t i = 0; i < COUNT_OF(passed); i++)
        sigaction(passed[i], &before[i], NULL);
    return failure;
}

static bool run_with_sources(const struct launch_request *request, const char *sources,
                             struct launch_result *result, struct error *error)
{
    set_environment(request, sources);
    int status = 0;
    int failure = run_and_wait(request->words, &status);
    if (failure != 0) {
        error_set(error, "cannot run '%s': %s", request->words[0], strerror(failure));
        error_advise(error, "give the command as you would type it, such as `python train.py`");
        return false;
    }
    *result = (struct launch_result){
        .exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
        .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
        .has_imported_torch = has_marker_file(sources, "imported"),
        .has_told_user = has_marker_file(sources, "told"),
    };
    return true;
}

bool launch_run(const struct launch_request *request, struct launch_result *result, struct error *error)
{
    char *sources = files_make_scratch_folder(error);
    if (!sources)
        return false;
    bool has_run = false;
    if (write_sources(sources))
        has_run = run_with_sources(request, sources, result, error);
    else
        files_describe_scratch_failure(error);
    files_remove_tree(sources);
    free(sources);
    return has_run;
}
