#include "fit/workspaces.h"

#include "base/units.h"

#include <math.h>

/* PyTorch splits a long sum among blocks of threads, each with 64 KiB for its result. Each thread gets 16
 * values, until there are enough blocks to fill the GPU. From then on the threads get more values, up to 256,
 * and only then are there more blocks. So the memory grows, rests on a plateau, and grows 16 times as slowly.
 *
 * An H100's plateau is at 132 MiB, which is 1 MiB for each of its multiprocessors. */
#define HIGHEST_PLATEAU (150.0 * MIB)
enum { SLOWDOWN_AFTER_PLATEAU = 16 };

/* The blocks of threads count in a tiny second allocation how many of them are done. */
bool workspaces_holds_partial_sums(const struct recorded_device *run, struct lifetime lifetime)
{
    enum { LARGEST_COUNTERS = 16 << 10 };
    const struct history *history = &run->history;
    if (!run->is_cached || lifetime.death != lifetime.birth + 3 || lifetime.death == history->events.count)
        return false;
    const struct history_event *events = &history->events.items[lifetime.birth];
    if (events[1].kind != EVENT_ALLOCATE || events[2].kind != EVENT_FREE ||
        events[1].block != events[2].block)
        return false;
    const struct history_block *sums = history_block_at(history, lifetime.birth);
    const struct history_block *counters = history_block_at(history, lifetime.birth + 1);
    return sums->may_be_workspace && counters->site == sums->site &&
           counters->requested <= LARGEST_COUNTERS && sums->requested > LARGEST_COUNTERS;
}

struct guesses workspaces_guess_partial_sums(const struct size_pair *sizes, double before, double after)
{
    const double least_part_if_growing = 0.9;
    double in_proportion = before * (double)sizes->larger / (double)sizes->smaller;
    struct power_law law = {.bytes = after, .power = 1};
    if (after < least_part_if_growing * in_proportion)
        law = (struct power_law){
            .bytes = MINIMUM(in_proportion, after * SLOWDOWN_AFTER_PLATEAU), .power = 1, .plateau = after};
    else if (after < HIGHEST_PLATEAU)
        law.plateau = HIGHEST_PLATEAU;
    law.slowdown = SLOWDOWN_AFTER_PLATEAU;
    return guesses_of_law(law);
}

/* Most have a part for the weights and one for the batch. One that gains more than the tensors do belongs to
 * another algorithm than in the smaller run, and from there on grows no faster than they. */
struct guesses workspaces_guess(const struct size_pair *sizes, double before, double after, double top_power)
{
    double ratio = (double)sizes->larger / (double)sizes->smaller;
    struct guesses guesses = guesses_of_law((struct power_law){.fixed = after});
    guesses.mismatch = MISMATCH_BYTES;
    guesses.laws[GUESS_HIGH] = (struct power_law){.bytes = after, .power = MAXIMUM(top_power, 1)};
    if (after >= before * ratio)
        guesses.laws[GUESS_LIKELY] = (struct power_law){.bytes = after, .power = 1};
    else if (after > before)
        guesses.laws[GUESS_LIKELY] = power_law_through(sizes, before, after, 1);
    return guesses;
}
