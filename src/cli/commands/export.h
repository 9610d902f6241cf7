/* export.h - `tracepeak export`. */
#ifndef TRACEPEAK_CLI_COMMANDS_EXPORT_H
#define TRACEPEAK_CLI_COMMANDS_EXPORT_H

#include "cli/command.h"

extern const struct command command_export;

#endif
