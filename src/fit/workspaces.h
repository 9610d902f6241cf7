/* workspaces.h - how the memory grows that a GPU's kernel takes beside its tensors.
 *
 * The kernel's plan sets its size, and the plan changes with the shapes. Two runs therefore show no power
 * that such a block would keep to. */
#ifndef TRACEPEAK_FIT_WORKSPACES_H
#define TRACEPEAK_FIT_WORKSPACES_H

#include "fit/guesses.h"
#include "fit/recorded.h"

/* Whether the block that has this lifetime holds the partial sums of a reduction, such as a bias's gradient.
 */
bool workspaces_holds_partial_sums(const struct recorded_device *run, struct lifetime lifetime);

/* `before` is 0 if the smaller run has no such block. */
struct guesses workspaces_guess_partial_sums(const struct size_pair *sizes, double before, double after);

/* For another workspace, whose bytes follow no whole power. */
struct guesses workspaces_guess(const struct size_pair *sizes, double before, double after, double top_power);

#endif
