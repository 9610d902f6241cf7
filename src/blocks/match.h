/* match.h - how each owner's bytes changed from one run's moment to another's.
 *
 * An edit moves the lines below it, so a function is matched by its file and its name. But one file can have
 * several functions of one name, such as the `forward` of each class. If both runs called equally many of
 * those, they are matched in the order of their lines, unless that would part two with the same line. Else
 * they are matched by their lines. One run may give a file more of its folders than the other does, as
 * snapshots do to tell it from a namesake. Time follows the number of owners and of Python functions. */
#ifndef TRACEPEAK_BLOCKS_MATCH_H
#define TRACEPEAK_BLOCKS_MATCH_H

#include "memory/run_explanation.h"

/* One device of a run. All is borrowed. */
struct explained_side {
    const struct run_explanation *run;
    const struct explanation *device;
};

/* Fills the empty `changes` with a row for each owner of either side: its `bytes` now, and its
 * `reference_bytes` before, ranked by the size of the change. Blocks are not counted. Returns the grouping of
 * the rows: that of both runs, or else the finest that both can serve. */
enum grouping owner_changes_find(struct explained_side now, struct explained_side before,
                                 struct owners *changes);

/* The same for their roles. */
void owner_changes_find_roles(struct explained_side now, struct explained_side before,
                              struct owners *changes);

#endif
