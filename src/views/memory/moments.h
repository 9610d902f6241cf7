/* moments.h - the table `moments`, and the sentences that say when the moment was and what brought it about.
 */
#ifndef TRACEPEAK_VIEWS_MEMORY_MOMENTS_H
#define TRACEPEAK_VIEWS_MEMORY_MOMENTS_H

#include "views/memory/explained_device.h"
#include "views/view.h"

/* Adds the table to the view's document. */
struct table *moments_view_add_table(const struct view *view);

/* Adds the device's row and sentence. The row is displayed only for a request that ran out of memory. */
void moments_view_add(const struct view *view, struct table *table, struct explained_device device,
                      enum moment_kind kind);

/* Adds a paragraph on the event that brought the moment about, with its stack, if there is one. */
void moments_view_add_cause(const struct view *view, struct explained_device device);

#endif
