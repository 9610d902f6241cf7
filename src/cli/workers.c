#include "cli/workers.h"

#include "base/files.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WORKERS = 64 };

static _Atomic pid_t children[MOST_WORKERS];

struct crew {
    const struct worker_tasks *tasks;
    struct pollfd pipes[MOST_WORKERS];
    struct buffer results[MOST_WORKERS];
    size_t indices[MOST_WORKERS];
};

void workers_stop(void)
{
    for (size_t i = 0; i < MOST_WORKERS; i++)
        if (children[i] > 0)
            kill(children[i], SIGTERM);
    for (size_t i = 0; i < MOST_WORKERS; i++)
        if (children[i] > 0)
            waitpid(children[i], NULL, 0);
}

/* On failure, errno says why. */
static bool start(struct crew *crew, size_t slot, size_t index)
{
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    /* No signal may come between the fork and the moment when each side knows its own children. */
    sigset_t all, saved;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &saved);
    pid_t child = fork();
    int cause = errno;
    children[slot] = child;
    for (size_t i = 0; !child && i < MOST_WORKERS; i++)
        children[i] = 0;
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    if (!child) {
        struct buffer result = {0};
        close(ends[0]);
        crew->tasks->work(crew->tasks->context, index, &result);
        bool sent = files_write(ends[1], result.data, result.length);
        buffer_free(&result);
        exit(sent ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    close(ends[1]);
    if (child < 0)
        close(ends[0]);
    else
        crew->pipes[slot].fd = ends[0];
    crew->indices[slot] = index;
    errno = cause;
    return child > 0;
}

/* Returns whether the slot's task has ended. */
static bool drain(struct crew *crew, size_t slot)
{
    char data[1 << 14];
    ssize_t got = read(crew->pipes[slot].fd, data, sizeof data);
    if (got > 0)
        buffer_append(&crew->results[slot], data, (size_t)got);
    if (got > 0 || (got < 0 && errno == EINTR))
        return false;
    int status = -1;
    close(crew->pipes[slot].fd);
    crew->pipes[slot].fd = -1;
    waitpid(children[slot], &status, 0);
    children[slot] = 0;
    struct slice result = buffer_slice(&crew->results[slot]);
    crew->tasks->collect(crew->tasks->context, crew->indices[slot], status ? NULL : &result,
                         WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "out of memory");
    buffer_free(&crew->results[slot]);
    return true;
}

void workers_run(const struct worker_tasks *tasks, size_t count, size_t at_once)
{
    struct crew crew = {.tasks = tasks};
    size_t slots = MINIMUM(at_once, MOST_WORKERS), started = 0, running = 0;
    for (size_t slot = 0; slot < slots; slot++)
        crew.pipes[slot] = (struct pollfd){.fd = -1, .events = POLLIN};
    while (started < count || running) {
        for (size_t slot = 0; slot < slots && started < count; slot++) {
            if (crew.pipes[slot].fd >= 0)
                continue;
            if (start(&crew, slot, started))
                running++;
            else if (running)
                break; /* try again when one has ended */
            else
                tasks->collect(tasks->context, started, NULL, strerror(errno));
            started++;
        }
        if (!running || poll(crew.pipes, slots, -1) <= 0)
            continue;
        for (size_t slot = 0; slot < slots; slot++)
            running -= crew.pipes[slot].fd >= 0 && crew.pipes[slot].revents && drain(&crew, slot);
    }
}
