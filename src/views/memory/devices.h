/* devices.h - the summaries of runs as the tables `devices` and `spread`, which `summary` and `plot` print.
 */
#ifndef TRACEPEAK_VIEWS_MEMORY_DEVICES_H
#define TRACEPEAK_VIEWS_MEMORY_DEVICES_H

#include "views/view.h"

struct devices_view {
    const struct view *view;
    struct table *devices;
    struct table *spread;
};

/* Adds the tables. The result borrows `view`. */
struct devices_view devices_view_open(const struct view *view);

/* Adds a row for each device of each run, and for many runs the lowest, median and highest peak. */
void devices_view_add(const struct devices_view *devices, const struct experiment_result *result);

#endif
