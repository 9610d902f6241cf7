#include "cli/process/terminal.h"

#include "base/files.h"
#include "base/text.h"

#include <langinfo.h>
#include <locale.h>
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

/* In one write, so that the lines of several processes do not mix. */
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
