/* process.h - how the program ends: its exit statuses, and a clean end on a signal or without memory. */
#ifndef TRACEPEAK_CLI_PROCESS_PROCESS_H
#define TRACEPEAK_CLI_PROCESS_PROCESS_H

enum exit_status {
    STATUS_DONE = 0,
    STATUS_EXCEEDED = 1,
    STATUS_ERROR = 2,
    STATUS_INCOMPLETE = 3,
};

/* Call it first. From then on, a fatal signal or a failed allocation removes the temporary files and ends the
 * child processes before the program ends. */
void process_prepare(void);

#endif
