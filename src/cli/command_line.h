/* command_line.h - parses a command line by the table of options, and describes it in --help. */
#ifndef TRACEPEAK_CLI_COMMAND_LINE_H
#define TRACEPEAK_CLI_COMMAND_LINE_H

#include "base/buffer.h"
#include "base/error.h"
#include "cli/args.h"
#include "cli/command.h"

/* Fills `args`, which the caller frees in either case, and sets `named` to the command, or to NULL if the
 * line names none. Returns false and fills `error` at the first fault. Call it once: getopt keeps its place.
 */
bool command_line_parse(int argc, char **argv, const struct command **named, struct args *args,
                        struct error *error);

/* The texts of --help and --version. build-aux/make-manual and the completions read their layout. Each
 * function appends to `out`. */

/* Describes the program as a whole: its commands and the forms of its operands. */
void command_line_write_overview(struct buffer *out);

/* Describes one command: its tables, options and examples. */
void command_line_write_help(const struct command *command, struct buffer *out);

/* `scanner` is the name of the JSON scanner in use. */
void command_line_write_version(const char *scanner, struct buffer *out);

#endif
