/* command.h - what a command is, and the list of them all. */
#ifndef TRACEPEAK_CLI_COMMAND_H
#define TRACEPEAK_CLI_COMMAND_H

#include "base/error.h"
#include "formats/chrome/scan/scan.h"

#include <stdbool.h>

struct args;
struct session;

/* The table of options uses these bits to say which commands take each option. */
enum command_bit {
    FOR_PLOT = 1 << 0,
    FOR_SUMMARY = 1 << 1,
    FOR_EXPLAIN = 1 << 2,
    FOR_STEPS = 1 << 3,
    FOR_COMPARE = 1 << 4,
    FOR_TIME = 1 << 5,
    FOR_EXPORT = 1 << 6,
    FOR_RECORD = 1 << 7,
    FOR_FIT = 1 << 8,
};

#define FOR_ALL (~0u)
/* These commands read runs. */
#define FOR_READERS (~(unsigned)FOR_RECORD)

struct command {
    const char *name;
    enum command_bit bit;
    const char *summary;       /* one line for --help, which starts with a small letter */
    const char *const *tables; /* the names that --table takes, ended by NULL */
    const char *examples;      /* indented lines for --help, which the tests run */
    bool reads_logs;           /* a search of a folder also takes .log and .txt files */
    bool needs_counterparts;   /* so folders that share no name are taken for jobs, as under --ranks */

    /* Fills the session's document. Returns false and fills `error` for a failure that leaves nothing to
     * print; lesser ones are findings in the document. */
    bool (*run)(struct session *session, struct error *error);

    /* A command whose operands are a program to run has this in place of `run` and `tables`. It returns the
     * exit status. */
    int (*launch)(const struct args *args, scan_function *scan);
};

/* Each is defined in the file of its name in commands/. */
extern const struct command command_record;
extern const struct command command_plot;
extern const struct command command_summary;
extern const struct command command_explain;
extern const struct command command_fit;
extern const struct command command_steps;
extern const struct command command_compare;
extern const struct command command_time;
extern const struct command command_export;

/* The list is in the order of --help, and ends with NULL. */
extern const struct command *const command_list[];

/* Returns the command that runs if the command line names none. */
const struct command *command_default(void);

/* Returns the command of that name, or NULL. */
const struct command *command_find(const char *name);

/* Returns the command of which the word is probably a misspelling, or NULL. */
const struct command *command_nearest(const char *word);

#endif
