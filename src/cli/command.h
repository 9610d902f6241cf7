/* command.h - the commands, and reading a command line. */
#ifndef TRACEPEAK_CLI_COMMAND_H
#define TRACEPEAK_CLI_COMMAND_H

#include "cli/options.h"

struct session;

struct command {
    const char *name;
    enum command_bit bit;
    const char *summary;
    const char *tables; /* separated by spaces */
    const char *examples;
    /* False for a failure that leaves nothing to print. Lesser ones are noted in the session. */
    bool (*run)(struct session *session, struct error *error);
};

extern const struct command command_plot, command_summary, command_explain, command_steps, command_compare,
    command_time, command_export;
/* Ends with NULL. */
extern const struct command *const commands[];

/* `command` is NULL if the line names none. The caller frees `args`, also after a failure. */
bool command_parse(int argc, char **argv, const struct command **command, struct args *args,
                   struct error *error);
/* The command that a word is probably a slip for, or NULL. */
const struct command *command_nearest(const char *word);

/* `command` may be NULL for the overview. */
void command_help(const struct command *command, struct buffer *out);
void command_version(const char *scanner, struct buffer *out);

#endif
