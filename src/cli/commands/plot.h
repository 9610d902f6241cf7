/* plot.h - `tracepeak plot`. */
#ifndef TRACEPEAK_CLI_COMMANDS_PLOT_H
#define TRACEPEAK_CLI_COMMANDS_PLOT_H

#include "cli/command.h"

extern const struct command command_plot;

#endif
