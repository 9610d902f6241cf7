#include "cli/process/progress.h"

#include "base/buffer.h"
#include "base/files.h"
#include "base/threads.h"
#include "base/units.h"
#include "cli/process/terminal.h"

#include <inttypes.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_WAIT_MS = 500, TICK_MS = 100 };
enum { READ_END, WRITE_END };

#define CLEAR_TO_END "\x1b[K"

/* 0 if any run is a pipe, whose size is not known. */
static uint64_t count_bytes(const experiment_list *experiments)
{
    uint64_t bytes = 0;
    ARRAY_EACH (experiment, *experiments) {
        ARRAY_EACH (run, experiment->runs) {
            ARRAY_EACH (file, run->files) {
                struct stat status;
                if (stat(file->path, &status) != 0 || !S_ISREG(status.st_mode))
                    return 0;
                bytes += (uint64_t)status.st_size;
            }
        }
    }
    return bytes;
}

static void show_line(const struct progress *progress)
{
    uint64_t bytes_read = progress->bytes_read;
    uint64_t pictures_done = progress->pictures_done;
    struct buffer line = {0};
    buffer_printf(&line, "\rread %s", units_bytes((int64_t)bytes_read).text);
    if (progress->byte_count > 0) {
        /* Some bytes are read twice. */
        double part = (double)MINIMUM(bytes_read, progress->byte_count) / (double)progress->byte_count;
        buffer_printf(&line, " (%.0f%%)", 100 * part);
    }
    if (progress->picture_count > 0)
        buffer_printf(&line, ", drawn %" PRIu64 " of %" PRIu64, pictures_done, progress->picture_count);
    buffer_add(&line, CLEAR_TO_END);
    files_write(STDERR_FILENO, line.data, line.length);
    buffer_free(&line);
}

/* Returns whether the work ended within that time. */
static bool wait_for_stop(const struct progress *progress, int milliseconds)
{
    struct pollfd stop = {.fd = progress->stop_pipe[READ_END], .events = POLLIN};
    return poll(&stop, 1, milliseconds) > 0;
}

static void *keep_showing(void *argument)
{
    static const char wipe[] = "\r" CLEAR_TO_END;
    const struct progress *progress = argument;
    if (wait_for_stop(progress, FIRST_WAIT_MS))
        return NULL;
    do {
        show_line(progress);
    } while (!wait_for_stop(progress, TICK_MS));
    files_write(STDERR_FILENO, wipe, strlen(wipe));
    return NULL;
}

static void close_pipe(const struct progress *progress)
{
    close(progress->stop_pipe[READ_END]);
    close(progress->stop_pipe[WRITE_END]);
}

void progress_start(struct progress *progress, const experiment_list *experiments, size_t picture_count,
                    bool quiet)
{
    *progress = (struct progress){.picture_count = picture_count};
    if (quiet || !terminal_is_capable(STDERR_FILENO))
        return;
    progress->byte_count = count_bytes(experiments);
    if (pipe(progress->stop_pipe) != 0)
        return;
    progress->running = threads_start(&progress->thread, keep_showing, progress);
    if (!progress->running)
        close_pipe(progress);
}

void progress_stop(struct progress *progress)
{
    if (!progress->running)
        return;
    /* Closing the pipe would not do, since a child process may hold it open too. */
    files_write(progress->stop_pipe[WRITE_END], "", 1);
    pthread_join(progress->thread, NULL);
    close_pipe(progress);
    progress->running = false;
}
