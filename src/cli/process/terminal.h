/* terminal.h - what the user's terminal can show, and the messages that go to standard error. */
#ifndef TRACEPEAK_CLI_PROCESS_TERMINAL_H
#define TRACEPEAK_CLI_PROCESS_TERMINAL_H

#include "base/finding.h"

#include <stdbool.h>

/* Asks the locale for its character set. Call it once, before any thread starts. */
void terminal_prepare(void);

/* Whether the locale's character set is anything but UTF-8. */
bool terminal_is_ascii(void);

/* Whether the descriptor is a terminal that takes escape sequences, and whether it wants colours too. */
bool terminal_is_capable(int descriptor);
bool terminal_has_colour(int descriptor);

/* Prints "tracepeak: TEXT" as one harmless line. */
void terminal_say(const char *text);

/* Prints "tracepeak: SEVERITY: CAUSE; REMEDY" likewise. */
void terminal_report(const struct finding *finding);

#endif
