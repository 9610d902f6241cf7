/* alignment.h - pairs the lines that two runs show of one source file, which may have been edited between
 * them.
 *
 * An edit keeps the order of the other lines, and shifts all that follow it alike. The alignment is therefore
 * the series of pairs, rising in both runs, that has the highest score. A pair has one function's name, and
 * gains by how alike its two lines behave. Each change of the shift stands for an edit, and has a cost.
 *
 *     before     10 mm    11 add   12 relu             20 sum
 *     now        11 mm    12 add   13 relu   14 clone  22 sum
 *     shift      +1       +1       +1                  +2          four pairs, two edits
 *
 * No single pair gains as much as two edits cost. A line that only one run reached, as in a branch, thus
 * stays alone among neighbours that have not moved.
 *
 * A function is taken as unedited if all the lines that one run has of it are in the other too, unless their
 * classes, callees or operators contradict that.
 *
 * Time and memory follow the lines times `reach`. */
#ifndef TRACEPEAK_BLOCKS_ALIGNMENT_H
#define TRACEPEAK_BLOCKS_ALIGNMENT_H

#include "blocks/functions.h"

/* Both runs number their texts alike here. */
struct source_line {
    struct function function;
    uint32_t frame;              /* its place in its run's functions */
    struct source_line *partner; /* in the other run, or NULL */
};

/* Those of one file, by their line and then by their function's name. */
struct source_lines {
    struct source_line *items;
    size_t count;
};

/* Sets the partners of both runs' lines, whatever they were. Of many lines with one function's name, each is
 * tried only with its own line number and with `reach` namesakes to either side of its likeliest places.
 * Returns a score, which is higher for two files that are more alike. */
int64_t alignment_pair(struct source_lines now, struct source_lines before, size_t reach);

#endif
