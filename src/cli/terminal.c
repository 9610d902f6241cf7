#include "cli/terminal.h"

#include "base/files.h"
#include "base/text.h"
#include "base/threads.h"
#include "base/units.h"

#include <inttypes.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FIRST_WAIT_MS = 500, TICK_MS = 100 };

bool terminal_is_ascii(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *locale = getenv(variables[i]);
        if (locale && *locale)
            return !strcasestr(locale, "UTF-8") && !strcasestr(locale, "utf8");
    }
    return true;
}

static bool is_capable(int descriptor)
{
    const char *kind = getenv("TERM");
    return isatty(descriptor) && !(kind && strcmp(kind, "dumb") == 0);
}

bool terminal_has_colour(int descriptor)
{
    const char *refusal = getenv("NO_COLOR");
    return is_capable(descriptor) && !(refusal && *refusal);
}

void terminal_say(const char *kind, const char *text)
{
    struct buffer line = {0};
    buffer_add(&line, "tracepeak: ");
    if (kind && terminal_has_colour(STDERR_FILENO))
        buffer_printf(&line, "\x1b[1;%dm%s:\x1b[0m ", *kind == 'e' ? 31 : *kind == 'w' ? 33 : 36, kind);
    else if (kind)
        buffer_printf(&line, "%s: ", kind);
    text_printable(&line, text, terminal_is_ascii());
    buffer_add(&line, "\n");
    files_write(STDERR_FILENO, line.data, line.length);
    buffer_free(&line);
}

struct meter {
    struct progress progress;
    bool running;
    pthread_t thread;
    int stop[2]; /* a pipe that is written to when the work ends */
};

static void show(const struct progress *progress, struct buffer *line)
{
    uint64_t done = progress->bytes_read;
    line->length = 0;
    buffer_printf(line, "\rread %s", units_bytes((int64_t)done).text);
    if (progress->bytes)
        buffer_printf(line, " (%.0f%%)",
                      100 * (double)MINIMUM(done, progress->bytes) / (double)progress->bytes);
    if (progress->experiments)
        buffer_printf(line, ", drawn %" PRIu64 " of %" PRIu64, (uint64_t)progress->experiments_done,
                      progress->experiments);
    buffer_add(line, "\x1b[K");
    files_write(STDERR_FILENO, line->data, line->length);
}

static void *run_meter(void *argument)
{
    struct meter *meter = argument;
    struct pollfd stop = {.fd = meter->stop[0], .events = POLLIN};
    struct buffer line = {0};
    for (int wait = FIRST_WAIT_MS; poll(&stop, 1, wait) <= 0; wait = TICK_MS)
        show(&meter->progress, &line);
    if (line.length)
        files_write(STDERR_FILENO, "\r\x1b[K", 4);
    buffer_free(&line);
    return NULL;
}

struct progress *progress_start(bool quiet, uint64_t bytes, uint64_t experiments)
{
    struct meter *meter =
        mmap(NULL, sizeof *meter, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (meter == MAP_FAILED)
        alloc_fail();
    meter->progress.bytes = bytes;
    meter->progress.experiments = experiments;
    meter->running = !quiet && is_capable(STDERR_FILENO) && pipe(meter->stop) == 0 &&
                     threads_start(&meter->thread, run_meter, meter);
    return &meter->progress;
}

void progress_stop(struct progress *progress)
{
    struct meter *meter = (struct meter *)progress;
    if (meter->running) {
        files_write(meter->stop[1], "", 1);
        pthread_join(meter->thread, NULL);
        close(meter->stop[0]);
        close(meter->stop[1]);
    }
    munmap(meter, sizeof *meter);
}
