/* peaks.h - the table `peaks`: each phase's highest level, which is what takes over once the peak is lowered.
 */
#ifndef TRACEPEAK_VIEWS_MEMORY_PEAKS_H
#define TRACEPEAK_VIEWS_MEMORY_PEAKS_H

#include "views/memory/explained_device.h"
#include "views/view.h"

/* Adds the table to the view's document. */
struct table *peaks_view_add_table(const struct view *view);

/* Adds the device's rows, and displays the highest unless there is only one. */
void peaks_view_add(const struct view *view, struct table *table, struct explained_device device);

#endif
