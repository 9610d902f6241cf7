/* time.h - `tracepeak time`. */
#ifndef TRACEPEAK_CLI_COMMANDS_TIME_H
#define TRACEPEAK_CLI_COMMANDS_TIME_H

#include "cli/command.h"

extern const struct command command_time;

#endif
