/* parse.h - reads a command line by the table of options. */
#ifndef TRACEPEAK_CLI_OPTIONS_PARSE_H
#define TRACEPEAK_CLI_OPTIONS_PARSE_H

#include "base/error.h"
#include "cli/args.h"
#include "cli/command.h"

/* Fills `args`, which the caller frees in either case, and sets `named` to the command, or to NULL if the
 * line names none. Returns false and fills `error` at the first fault. Call it once: getopt keeps its place.
 */
bool parse_command_line(int argc, char **argv, const struct command **named, struct args *args,
                        struct error *error);

#endif
