/* idle.h - options that a call accepts, but that change nothing in it. Each gets a warning and no more, since
 * a script may pass them. */
#ifndef TRACEPEAK_CLI_OPTIONS_IDLE_H
#define TRACEPEAK_CLI_OPTIONS_IDLE_H

#include "base/finding.h"
#include "cli/args.h"
#include "cli/command.h"

/* Adds a warning for each that the command line itself shows to be idle. */
void idle_warn(const struct command *command, const struct args *args, finding_list *warnings);

#endif
