/* devices.h - the table that `summary` and `plot` print. */
#ifndef TRACEPEAK_CLI_DEVICES_H
#define TRACEPEAK_CLI_DEVICES_H

#include "cli/group.h"

/* Call once, before the first group. */
void devices_add_tables(struct session *session);
void devices_present(struct session *session, struct group *group);

#endif
