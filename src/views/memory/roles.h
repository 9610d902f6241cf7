/* roles.h - the table `roles`, and the sentences that say what the memory is for and what would lower the
 * peak. */
#ifndef TRACEPEAK_VIEWS_MEMORY_ROLES_H
#define TRACEPEAK_VIEWS_MEMORY_ROLES_H

#include "views/memory/owners.h"
#include "views/view.h"

/* Adds the table to the view's document. */
struct table *roles_view_add_table(const struct view *view);

/* Adds the sentences, and then adds and displays a row for each role that holds anything at the moment; for
 * scripts and with --top, also for those that do at any other. */
void roles_view_add(const struct view *view, struct table *table, struct explained_device device,
                    enum moment_kind kind);

#endif
