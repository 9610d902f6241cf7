/* runs_by_role.h - the table that `explain` of several runs opens with: a row for each, a column for each
 * role. */
#ifndef TRACEPEAK_VIEWS_MEMORY_RUNS_BY_ROLE_H
#define TRACEPEAK_VIEWS_MEMORY_RUNS_BY_ROLE_H

#include "views/memory/owners.h"

/* Adds a heading and the table, which only people get. */
void runs_by_role_add(const struct view *view, const struct experiment_result *result,
                      const explained_device_list *devices, enum moment_kind kind);

/* The device that changed most from its reference; among the ranks of one job, the fullest. There must be
 * one. */
struct explained_device runs_by_role_choose(const struct experiment_result *result,
                                            const explained_device_list *devices);

#endif
