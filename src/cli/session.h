/* session.h - one call of a command: its runs, the document that it fills, and how that is printed. */
#ifndef TRACEPEAK_CLI_SESSION_H
#define TRACEPEAK_CLI_SESSION_H

#include "base/error.h"
#include "base/names.h"
#include "cli/args.h"
#include "cli/command.h"
#include "formats/chrome/scan/scan.h"
#include "jobs/runs.h"
#include "report/document.h"
#include "views/view.h"

enum exit_status {
    STATUS_DONE = 0,
    STATUS_EXCEEDED = 1,
    STATUS_ERROR = 2,
    STATUS_INCOMPLETE = 3,
};

struct session {
    const struct args *args;
    scan_function *scan; /* NULL sends every event through yajl */
    size_t threads;      /* how many cores the work may take; at least 1 */
    experiment_list experiments;
    struct names inputs; /* the device and inode of each file that the call reads */

    struct document document; /* whose findings are all the messages */
    struct view view;         /* of that document */
    const char *chosen_table; /* for a format that holds one; NULL for the first */
    bool is_gate;             /* a limit was given */
    bool is_saved_summary;    /* its JSON is made to be kept and shared */
    bool prints_nothing;      /* standard output is the command's own */
    bool incomplete;          /* some result rests on a trace that was not read whole */

    size_t findings_printed;
    struct names hosts;        /* of the experiments so far */
    struct names output_paths; /* those that outputs_choose_path has given */
};

/* Finds the runs. Returns false and fills `error` if the operands name none. The session must not move, and
 * the caller calls session_close in either case. */
bool session_open(struct session *session, const struct command *command, const struct args *args,
                  scan_function *scan, struct error *error);

/* Whether `path` is a regular file that the call reads, under any name. It is safe on any thread. */
bool session_has_input(const struct session *session, const char *path);

/* The axis of the call's pictures. Recordings are lined up by step unless the user says otherwise, since
 * loading a model can take far longer than its steps. It may read the start of each file. */
enum axis_kind session_choose_axis(const struct session *session);

/* Adds an error to the findings. It is printed at the end, and the other work goes on. */
void session_fail(struct session *session, const struct error *error);

/* Prints an error that belongs to no session, and returns STATUS_ERROR. */
enum exit_status session_refuse(const struct error *error);

/* Prints the findings so far, except the errors. */
void session_print_findings(struct session *session);

/* Tells the user of a file, after the findings so far. */
void session_wrote(struct session *session, const char *path);

/* Writes the document to standard output, unless there are only errors to tell. A gate tells those too in
 * Markdown and JSON, which are read where its other messages are not. */
void session_print_document(struct session *session);

/* Prints the remaining findings and then the errors, frees the session, and returns the exit status. */
enum exit_status session_close(struct session *session);

#endif
