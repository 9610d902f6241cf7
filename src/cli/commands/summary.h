/* summary.h - `tracepeak summary`. */
#ifndef TRACEPEAK_CLI_COMMANDS_SUMMARY_H
#define TRACEPEAK_CLI_COMMANDS_SUMMARY_H

#include "cli/command.h"

extern const struct command command_summary;

#endif
