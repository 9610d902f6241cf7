/* figure.h - decides what a plot shows: its axes, lines and legends. */
#ifndef TRACEPEAK_CLI_FIGURE_H
#define TRACEPEAK_CLI_FIGURE_H

#include "chart/timeline.h"
#include "cli/group.h"

/* The capacity is drawn once the data reach this part of it. */
#define NEAR_CAPACITY 0.7

/* Each job's result is a struct curves, which the figure borrows. The caller frees the figure. */
bool figure_compose(const struct session *session, const struct group *group, struct timeline *figure,
                    finding_list *notes, struct error *error);
/* Sets the title, the window and the caveat. */
void figure_head(const struct session *session, const struct group *group, const char *subject,
                 struct timeline *figure);

#endif
