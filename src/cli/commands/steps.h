/* steps.h - `tracepeak steps`. */
#ifndef TRACEPEAK_CLI_COMMANDS_STEPS_H
#define TRACEPEAK_CLI_COMMANDS_STEPS_H

#include "cli/command.h"

extern const struct command command_steps;

#endif
