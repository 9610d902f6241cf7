/* match.h - recognises the sites and owners of one run in another run of much the same code.
 *
 * An edit moves the lines below it, so a function is matched by its file and its name. But one file can have
 * several functions of one name, such as the `forward` of each class. If both runs called equally many of
 * those, they are matched in the order of their lines, unless that would part two with the same line and
 * their distances do not show a shift. Else they are matched by their lines. One run may give a file more of
 * its folders than the other does, as snapshots do to tell it from a namesake. Time follows the number of
 * Python functions. */
#ifndef TRACEPEAK_BLOCKS_MATCH_H
#define TRACEPEAK_BLOCKS_MATCH_H

#include "base/names.h"
#include "blocks/owners.h"

enum side { SIDE_NOW, SIDE_BEFORE };

struct match;

/* Fills the empty `functions` with each Python frame of the trace that can be a part of an owner's name under
 * that grouping. One that allocated nothing is listed too, since it keeps its place among its namesakes. */
void match_list_functions(const struct trace *trace, enum grouping by, struct names *functions);

/* It borrows the two runs' lists of functions. */
struct match *match_new(const struct names *now, const struct names *before);

/* The name that one side's owner has in common with the same owner of the other side. A site is matched as
 * its owner under BY_STACK. The name is valid until the next call. */
struct slice match_common_name(struct match *match, enum side side, const char *owner);

void match_free(struct match *match);

#endif
