/* owners.h - ranked bytes by owner, the rows of `explain`'s table `owners` and of `steps`' table `survivors`.
 */
#ifndef TRACEPEAK_VIEWS_MEMORY_OWNERS_H
#define TRACEPEAK_VIEWS_MEMORY_OWNERS_H

#include "analysis/memory/owners/grouping.h"
#include "analysis/memory/owners/owners.h"
#include "views/view.h"

/* Adds such a table to the view's document. */
struct table *owners_view_add_table(const struct view *view, const char *name);

/* Adds and displays one device's ranked owners, with their shares of `whole` bytes. */
void owners_view_add(const struct view *view, struct table *table, const struct run_result *run,
                     const char *device, const struct owners *owners, int64_t whole);

/* What an owner is under that grouping, such as "Python frame". */
const char *owners_view_grouping_name(enum grouping by);

#endif
