/* differences.h - the table `differences`: how each owner's bytes changed from a run's reference to it. */
#ifndef TRACEPEAK_VIEWS_MEMORY_DIFFERENCES_H
#define TRACEPEAK_VIEWS_MEMORY_DIFFERENCES_H

#include "views/memory/explained_device.h"
#include "views/view.h"

/* Adds the table to the view's document. */
struct table *differences_view_add_table(const struct view *view);

/* Sets the device beside its counterpart in `reference`, or notes that it has none. */
void differences_view_add(const struct view *view, struct table *table, struct explained_device device,
                          const struct run_result *reference, enum moment_kind kind);

#endif
