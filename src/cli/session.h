/* session.h - what every command shares: its runs, its messages, its output and its exit status. */
#ifndef TRACEPEAK_CLI_SESSION_H
#define TRACEPEAK_CLI_SESSION_H

#include "base/outfile.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "read/chrome/scan/scan.h"
#include "report/page.h"
#include "runs/runs.h"

enum exit_status { STATUS_DONE, STATUS_EXCEEDED, STATUS_ERROR, STATUS_INCOMPLETE };
enum { MOST_TABLES = 5 };

struct session {
    const struct args *args;
    scan_function *scan;
    size_t jobs;
    experiment_list experiments;
    struct progress *progress; /* while runs are read */
    void *context;             /* the command's own */

    struct page page; /* hidden for the formats that scripts read */
    struct table tables[MOST_TABLES];
    size_t table_count;
    const char *csv_table; /* NULL for the first */
    bool prints_nothing;   /* standard output is the command's own */

    finding_list warnings, errors;
    struct names outputs; /* the paths given out so far */
    bool exceeded, incomplete;
};

/* The caller calls session_close, also after a failure. */
bool session_open(struct session *session, const struct command *command, const struct args *args,
                  scan_function *scan, struct error *error);
/* Prints the results, unless `failure` is given, and then the errors. */
enum exit_status session_close(struct session *session, const struct error *failure);

/* Prints a note at once. `subject` may be NULL. */
void session_note(struct session *session, const char *subject, const struct finding *note);
void session_say(struct session *session, enum severity level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void session_wrote(const struct session *session, const char *path);
/* Reports a limit that a run went over. */
void session_exceed(struct session *session, const char *text);
/* Keeps an error for the end; the other work goes on. */
void session_fail(struct session *session, const char *format, ...) __attribute__((format(printf, 2, 3)));

struct table *session_add_table(struct session *session, struct table empty);
/* How many rows of a ranked table stand alone before the rest become one. */
size_t session_top(const struct session *session, size_t rows);

/* Like outfile_begin, but refuses a path that is one of the inputs. Safe on any thread. */
struct outfile *session_begin_output(const struct session *session, const char *path, struct error *error);
/* A harmless path that no earlier call gave. The caller frees it. */
char *session_output_path(struct session *session, const char *folder, const char *name, const char *ending);
/* The picture that the options ask for, in the format of `file`, which may be NULL. */
bool session_picture(const struct session *session, const char *file, struct picture *picture,
                     struct error *error);
/* Fails if -o names one picture for several experiments. */
bool session_check_one_picture(const struct session *session, struct error *error);
const char *session_picture_ending(const struct picture *picture);

#endif
