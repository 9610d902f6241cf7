/* blocks.h - the table `blocks`: what is live at the moment, block by block. */
#ifndef TRACEPEAK_VIEWS_MEMORY_BLOCKS_H
#define TRACEPEAK_VIEWS_MEMORY_BLOCKS_H

#include "views/memory/explained_device.h"
#include "views/view.h"

/* Adds the table to the view's document. */
struct table *blocks_view_add_table(const struct view *view);

/* Adds and displays the device's blocks, of which it has none unless they were asked for. */
void blocks_view_add(const struct view *view, struct table *table, struct explained_device device);

#endif
