/* time.h - the parts of `tracepeak time`. Each job's result is a ranked struct timing. */
#ifndef TRACEPEAK_CLI_TIME_H
#define TRACEPEAK_CLI_TIME_H

#include "analysis/time/timing.h"
#include "cli/group.h"

/* NULL for STATE_NONE. */
const char *time_state_name(enum timing_state state);
/* Whether --name and --device keep the row. */
bool time_keeps(const struct args *args, const struct timing *timing, const struct operator_time *row);

/* Call once, before the first group. */
void time_add_tables(struct session *session);
/* Adds a run's rows, with ratios to `first`. They are shown if it is the group's only run. */
void time_present_run(struct session *session, const struct job *job, const struct job *first, bool shown);
/* For text and Markdown: the group's runs, a column each. */
void time_present_side_by_side(struct session *session, const struct group *group);
/* Whether text shows the table, which it does unless --table names another. */
bool time_shows(const struct session *session, const char *table);

bool time_draw_charts(struct session *session, const struct group *group, const struct job *job,
                      struct picture picture, struct error *error);

#endif
