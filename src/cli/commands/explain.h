/* explain.h - `tracepeak explain`. */
#ifndef TRACEPEAK_CLI_COMMANDS_EXPLAIN_H
#define TRACEPEAK_CLI_COMMANDS_EXPLAIN_H

#include "cli/command.h"

extern const struct command command_explain;

#endif
