#include "cli/terminal.h"

#include "base/buffer.h"
#include "base/files.h"
#include "base/text.h"
#include "base/threads.h"
#include "base/units.h"

#include <inttypes.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum ansi_colour { ANSI_RED = 31, ANSI_YELLOW = 33, ANSI_CYAN = 36 };

struct severity_look {
    const char *word;
    enum ansi_colour colour;
};

static const struct severity_look looks[] = {
    [SEVERITY_NOTE] = {.word = "note", .colour = ANSI_CYAN},
    [SEVERITY_WARNING] = {.word = "warning", .colour = ANSI_YELLOW},
    [SEVERITY_EXCEEDED] = {.word = "exceeded", .colour = ANSI_RED},
    [SEVERITY_ERROR] = {.word = "error", .colour = ANSI_RED},
};

static bool shows_utf8;

void terminal_prepare(void)
{
    setlocale(LC_CTYPE, "");
    shows_utf8 = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    /* Patterns and letter case must mean the same for every user, so nothing else sees the locale. */
    setlocale(LC_CTYPE, "C");
}

bool terminal_is_ascii(void)
{
    return !shows_utf8;
}

bool terminal_is_capable(int descriptor)
{
    const char *kind = getenv("TERM");
    if (kind && strcmp(kind, "dumb") == 0)
        return false;
    return isatty(descriptor);
}

bool terminal_has_colour(int descriptor)
{
    const char *refusal = getenv("NO_COLOR");
    if (refusal && refusal[0] != '\0')
        return false;
    return terminal_is_capable(descriptor);
}

/* Messages */

/* The line goes out in one write, so that the lines of several processes do not mix. */
static void print_line(const char *lead, const char *text)
{
    struct buffer line = {0};
    buffer_printf(&line, "tracepeak: %s", lead);
    text_printable(&line, text, terminal_is_ascii());
    buffer_add(&line, "\n");
    files_write(STDERR_FILENO, line.data, line.length);
    buffer_free(&line);
}

void terminal_say(const char *text)
{
    print_line("", text);
}

void terminal_report(const struct finding *finding)
{
    const struct severity_look *look = &looks[finding->severity];
    struct buffer lead = {0};
    if (terminal_has_colour(STDERR_FILENO))
        buffer_printf(&lead, "\x1b[1;%dm%s:\x1b[0m ", (int)look->colour, look->word);
    else
        buffer_printf(&lead, "%s: ", look->word);

    struct buffer text = {0};
    finding_write(finding, &text);
    print_line(buffer_text(&lead), buffer_text(&text));
    buffer_free(&text);
    buffer_free(&lead);
}

/* The progress line */

enum { FIRST_WAIT_MS = 500, TICK_MS = 100 };
enum { READ_END, WRITE_END };

#define CLEAR_TO_END "\x1b[K"

/* Returns 0 if any run is a pipe, whose size is not known. */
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
        /* Some bytes are read twice, so the count can exceed the total. */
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

void terminal_start_progress(struct progress *progress, const experiment_list *experiments,
                             size_t picture_count, bool quiet)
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

void terminal_stop_progress(struct progress *progress)
{
    if (!progress->running)
        return;
    /* Closing the pipe would not do, since a child process may hold it open too. */
    files_write(progress->stop_pipe[WRITE_END], "", 1);
    pthread_join(progress->thread, NULL);
    close_pipe(progress);
    progress->running = false;
}
