/* list.h - all commands. */
#ifndef TRACEPEAK_CLI_COMMANDS_LIST_H
#define TRACEPEAK_CLI_COMMANDS_LIST_H

#include "cli/command.h"

/* In the order of --help, ended by NULL. */
extern const struct command *const command_list[];

/* The one that is meant where the command line names none. */
const struct command *command_default(void);

/* The command of that name, or NULL. */
const struct command *command_find(const char *name);

/* The command that a word is probably a slip for, or NULL. */
const struct command *command_nearest(const char *word);

#endif
