/* compare.h - `tracepeak compare`. */
#ifndef TRACEPEAK_CLI_COMMANDS_COMPARE_H
#define TRACEPEAK_CLI_COMMANDS_COMPARE_H

#include "cli/command.h"

extern const struct command command_compare;

#endif
