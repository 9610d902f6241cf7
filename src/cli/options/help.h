/* help.h - the texts of --help and --version. build-aux/make-manual and the completions read their layout.
 * Each function appends to `out`. */
#ifndef TRACEPEAK_CLI_OPTIONS_HELP_H
#define TRACEPEAK_CLI_OPTIONS_HELP_H

#include "base/buffer.h"
#include "cli/command.h"

/* Of the program as a whole: its commands and forms of operands. */
void help_write_overview(struct buffer *out);

/* Of one command: its tables, options and examples. */
void help_write_command(const struct command *command, struct buffer *out);

/* `scanner` is the name of the one in use. */
void help_write_version(const char *scanner, struct buffer *out);

#endif
