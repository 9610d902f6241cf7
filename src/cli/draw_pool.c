#include "cli/draw_pool.h"

#include "base/files.h"
#include "base/outfile.h"
#include "chart/canvas.h"
#include "chart/missing_fonts.h"
#include "chart/timeline.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_CHILDREN = 64 };
enum { READ_END, WRITE_END };

/* A child's exit status says what it has sent. The handler for a failed allocation ends it with 2. */
enum {
    CHILD_SENT_ERROR = 10,
    CHILD_COULD_NOT_SEND = 11,
    CHILD_SENT_PICTURE = 20, /* plus its enum missing_fonts */
};

/* The child in each slot, or 0 in a free one. The array is outside struct draw_pool so that a signal handler
 * can reach it. */
static _Atomic pid_t children[MOST_CHILDREN];

struct draw_pool {
    draw_receiver *receive;
    void *context;
    size_t slot_count;
    size_t running;
    /* These arrays have an item for each slot. A free slot's descriptor is -1, which poll passes over. */
    struct pollfd pipes[MOST_CHILDREN];
    struct buffer received[MOST_CHILDREN];
    size_t numbers[MOST_CHILDREN];
};

struct draw_pool *draw_pool_new(size_t most, draw_receiver *receive, void *context)
{
    struct draw_pool *pool = alloc_zeroed(1, sizeof *pool);
    pool->receive = receive;
    pool->context = context;
    pool->slot_count = MINIMUM(most, MOST_CHILDREN);
    for (size_t slot = 0; slot < pool->slot_count; slot++)
        pool->pipes[slot] = (struct pollfd){.fd = -1, .events = POLLIN};
    return pool;
}

void draw_pool_kill_all(void)
{
    for (size_t slot = 0; slot < MOST_CHILDREN; slot++) {
        pid_t child = children[slot];
        /* A child has nothing to clean up. It may ignore SIGTERM, and would then wait for ever at a full
         * pipe. */
        if (child > 0)
            kill(child, SIGKILL);
    }
    for (size_t slot = 0; slot < MOST_CHILDREN; slot++) {
        pid_t child = children[slot];
        if (child > 0)
            waitpid(child, NULL, 0);
    }
}

/* The child ends by _exit, since whatever exit would flush or free is the parent's. */
static _Noreturn void send_and_end(int descriptor, const void *data, size_t length, int status)
{
    if (!files_write(descriptor, data, length))
        _exit(CHILD_COULD_NOT_SEND);
    _exit(status);
}

static _Noreturn void draw_in_child(int descriptor, const struct timeline *figure, struct picture picture)
{
    struct buffer bytes = {0};
    struct error error = {0};
    /* The child warms up just as the process of a single picture does. Cairo counts its surfaces, and an SVG
     * has that number in it. */
    canvas_warm_up(picture);
    if (!timeline_draw(figure, picture, &bytes, &error))
        send_and_end(descriptor, &error, sizeof error, CHILD_SENT_ERROR);
    send_and_end(descriptor, bytes.data, bytes.length, CHILD_SENT_PICTURE + (int)missing_fonts_worst());
}

/* Forks, and notes the child in the slot. No signal may come before each side knows which children and
 * temporary files are its own, since the handler removes those. */
static pid_t fork_into_slot(size_t slot)
{
    sigset_t all;
    sigset_t saved;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &saved);
    pid_t child = fork();
    int cause = errno;
    if (child > 0)
        children[slot] = child;
    if (child == 0) {
        for (size_t i = 0; i < MOST_CHILDREN; i++)
            children[i] = 0;
        outfile_disown_all();
    }
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    errno = cause;
    return child;
}

/* The pool must have a free slot. Returns 0, or the errno of the failure. */
static int start_child(struct draw_pool *pool, size_t number, const struct timeline *figure,
                       struct picture picture)
{
    size_t slot = 0;
    while (pool->pipes[slot].fd >= 0)
        slot++;
    int ends[2];
    if (pipe(ends) != 0)
        return errno;

    pid_t child = fork_into_slot(slot);
    int cause = errno;
    if (child == 0) {
        close(ends[READ_END]);
        draw_in_child(ends[WRITE_END], figure, picture);
    }
    close(ends[WRITE_END]);
    if (child < 0) {
        close(ends[READ_END]);
        return cause;
    }
    pool->pipes[slot].fd = ends[READ_END];
    pool->numbers[slot] = number;
    pool->running++;
    return 0;
}

/* `status` is waitpid's. */
static void read_outcome(int status, struct slice received, struct draw_result *result)
{
    int missing = WEXITSTATUS(status) - CHILD_SENT_PICTURE;
    if (WIFSIGNALED(status)) {
        result->outcome = DRAW_CHILD_DIED;
        error_set(&result->error, "%s", strsignal(WTERMSIG(status)));
    } else if (missing >= FONTS_MISS_NOTHING && missing <= FONTS_MISS_ALL) {
        missing_fonts_note((enum missing_fonts)missing);
        result->outcome = DRAW_DONE;
        result->bytes = received;
    } else if (WEXITSTATUS(status) == CHILD_SENT_ERROR && received.length == sizeof result->error) {
        result->outcome = DRAW_FAILED;
        memcpy(&result->error, received.data, received.length);
    } else {
        result->outcome = DRAW_CHILD_DIED;
        error_set(&result->error, "out of memory");
    }
}

static void end_child(struct draw_pool *pool, size_t slot)
{
    close(pool->pipes[slot].fd);
    pool->pipes[slot].fd = -1;
    /* Should waitpid fail, this reads as a death, never as a picture. */
    int status = SIGKILL;
    waitpid(children[slot], &status, 0);
    children[slot] = 0;
    pool->running--;

    struct draw_result result = {.number = pool->numbers[slot]};
    read_outcome(status, buffer_slice(&pool->received[slot]), &result);
    pool->receive(pool->context, &result);
    buffer_free(&pool->received[slot]);
}

static void wait_until_running(struct draw_pool *pool, size_t most)
{
    while (pool->running > most) {
        if (poll(pool->pipes, (nfds_t)pool->slot_count, -1) <= 0)
            continue;
        for (size_t slot = 0; slot < pool->slot_count; slot++) {
            if (pool->pipes[slot].fd < 0 || !pool->pipes[slot].revents)
                continue;
            char data[1 << 16];
            ssize_t length = read(pool->pipes[slot].fd, data, sizeof data);
            if (length > 0)
                buffer_append(&pool->received[slot], data, (size_t)length);
            else if (length == 0 || errno != EINTR)
                end_child(pool, slot);
        }
    }
}

void draw_pool_wait_for_room(struct draw_pool *pool)
{
    wait_until_running(pool, pool->slot_count - 1);
}

void draw_pool_start(struct draw_pool *pool, size_t number, const struct timeline *figure,
                     struct picture picture)
{
    draw_pool_wait_for_room(pool);
    int cause = start_child(pool, number, figure, picture);
    /* At a limit on processes or descriptors, the end of another child makes room. */
    while (cause != 0 && pool->running > 0) {
        wait_until_running(pool, pool->running - 1);
        cause = start_child(pool, number, figure, picture);
    }
    if (cause == 0)
        return;
    struct draw_result result = {.number = number, .outcome = DRAW_CHILD_DIED};
    error_set(&result.error, "%s", strerror(cause));
    pool->receive(pool->context, &result);
}

void draw_pool_finish(struct draw_pool *pool)
{
    wait_until_running(pool, 0);
    free(pool);
}
