/* owner_rows.h - rows of bytes by owner, which `explain` and `steps` both print. */
#ifndef TRACEPEAK_CLI_OWNER_ROWS_H
#define TRACEPEAK_CLI_OWNER_ROWS_H

#include "cli/group.h"

/* The columns of the tables `owners` and `survivors`. */
struct table owner_rows_table(const char *name);
/* Adds and shows the ranked owners, with their shares of `whole`. */
void owner_rows_present(struct session *session, struct table *table, const struct job *job,
                        const char *device, const struct owners *owners, int64_t whole);
const char *owner_rows_grouping(enum grouping by);

#endif
