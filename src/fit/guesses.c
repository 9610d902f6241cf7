#include "fit/guesses.h"

#include "model/allocator.h"

#include <math.h>

/* How much of a block may stay constant while the rest follows a power. */
#define MOST_CONSTANT_PART 0.04

static struct request_range find_requests(const struct size_pair *sizes, const struct history_block *block,
                                          bool allows_rest)
{
    int64_t least = block->requested;
    if (allows_rest && block->may_have_rest)
        least = MAXIMUM(least - LARGEST_SMALL_BLOCK, LARGEST_SMALL_BLOCK + SMALLEST_BLOCK);
    if (sizes->is_rounded)
        least -= SMALLEST_BLOCK - 1;
    return (struct request_range){.least = (double)least, .most = (double)block->requested};
}

static bool find_exact(const struct size_pair *sizes, const struct history_block *before,
                       const struct history_block *after, struct power_law *law)
{
    return power_law_find(sizes, find_requests(sizes, before, false), find_requests(sizes, after, false),
                          law);
}

/* Whether a rest could hide a power of `lowest` or more. */
static bool may_hide_power(const struct size_pair *sizes, const struct history_block *before,
                           const struct history_block *after, int lowest)
{
    if (!before->may_have_rest && !after->may_have_rest)
        return false;
    for (int power = lowest; power <= HIGHEST_POWER; power++) {
        struct power_law law = {.power = power};
        if (power_law_fit(sizes, find_requests(sizes, before, true), find_requests(sizes, after, true), &law))
            return true;
    }
    return false;
}

bool guesses_may_follow(const struct size_pair *sizes, const struct history_block *before,
                        const struct history_block *after)
{
    struct power_law law;
    return before->requested == after->requested || find_exact(sizes, before, after, &law) ||
           may_hide_power(sizes, before, after, 0);
}

bool guesses_find_sure(const struct size_pair *sizes, const struct history_block *before,
                       const struct history_block *after, struct power_law *law)
{
    if (!find_exact(sizes, before, after, law))
        return false;
    if (!before->may_have_rest && !after->may_have_rest)
        return true;
    /* Two rests rarely fit a whole power by chance. They may fit one of the many shifts, or fill equal gaps.
     */
    if (law->power == 0)
        return history_role_follows_weights(after->role) || !may_hide_power(sizes, before, after, 1);
    return law->shift == 0;
}

/* Collects laws, of which the likely one is that with the least rest. */
struct candidates {
    const struct size_pair *sizes;
    size_t count;
    double most_requested; /* by the likely one, in both runs */
    struct guesses guesses;
};

static void add_candidate(struct candidates *candidates, struct power_law law)
{
    enum { FAR_AHEAD = 16 };
    const struct size_pair *sizes = candidates->sizes;
    struct power_law *laws = candidates->guesses.laws;
    double requested = law.bytes + power_law_at(&law, sizes, sizes->smaller);
    double later = power_law_at(&law, sizes, FAR_AHEAD * sizes->larger);
    bool is_first = candidates->count == 0;
    candidates->count++;
    if (is_first || requested > candidates->most_requested) {
        candidates->most_requested = requested;
        laws[GUESS_LIKELY] = law;
    }
    if (is_first || later < power_law_at(&laws[GUESS_LOW], sizes, FAR_AHEAD * sizes->larger))
        laws[GUESS_LOW] = law;
    if (is_first || later > power_law_at(&laws[GUESS_HIGH], sizes, FAR_AHEAD * sizes->larger))
        laws[GUESS_HIGH] = law;
}

static void add_sure_laws(struct candidates *candidates, struct request_range before,
                          struct request_range after, const law_list *sure)
{
    enum { MOST_TRIED = 256 };
    size_t first = 0;
    size_t end = sure->count;
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (sure->items[middle].bytes < after.least)
            first = middle + 1;
        else
            end = middle;
    }
    end = MINIMUM(sure->count, first + MOST_TRIED);
    for (size_t i = first; i < end && sure->items[i].bytes <= after.most; i++) {
        double bytes = round(power_law_at(&sure->items[i], candidates->sizes, candidates->sizes->smaller));
        if (bytes >= before.least && bytes <= before.most)
            add_candidate(candidates, sure->items[i]);
    }
}

/* Adds the law with the most and with the least bytes that the block allows, if it allows any. */
static void add_if_fitting(struct candidates *candidates, struct request_range before,
                           struct request_range after, struct power_law law)
{
    if (!power_law_fit(candidates->sizes, before, after, &law))
        return;
    add_candidate(candidates, law);
    double factor = law.bytes / power_law_at(&law, candidates->sizes, candidates->sizes->smaller);
    law.bytes = MAXIMUM(after.least, before.least * factor);
    add_candidate(candidates, law);
}

static void add_whole_powers(struct candidates *candidates, struct request_range before,
                             struct request_range after)
{
    for (int power = 0; power <= HIGHEST_POWER; power++)
        for (int shift = -1; shift <= 1; shift++)
            if (shift == 0 || power_law_is_likely_shift(candidates->sizes, shift))
                add_if_fitting(candidates, before, after, (struct power_law){.power = power, .shift = shift});
}

static struct guesses guess_without_law(const struct size_pair *sizes, double before, double after)
{
    double ratio = (double)sizes->larger / (double)sizes->smaller;
    double power = log(after / before) / log(ratio);
    power = MINIMUM(MAXIMUM(power, 0), HIGHEST_POWER);
    /* A block with a small constant part, such as a header or padding, grows a little less than its power. */
    double whole = ceil(power);
    if (power < whole && pow(ratio, whole - power) <= 1 + MOST_CONSTANT_PART * (1 - 1 / ratio)) {
        struct guesses guesses = guesses_of_law(power_law_through(sizes, before, after, whole));
        guesses.laws[GUESS_HIGH] = (struct power_law){.bytes = after, .power = whole};
        return guesses;
    }
    return (struct guesses){
        .laws = {[GUESS_LOW] = {.bytes = after, .power = floor(power)},
                 [GUESS_LIKELY] = {.bytes = after, .power = power},
                 [GUESS_HIGH] = {.bytes = after, .power = floor(power) + 1}},
        .mismatch = MISMATCH_BYTES,
    };
}

static struct guesses guess_from_sure(const struct size_pair *sizes, const struct history_block *before,
                                      const struct history_block *after, struct power_law law,
                                      double top_power)
{
    struct guesses guesses = guesses_of_law(law);
    /* A cache has such a shift. In training it may as well be a shorter batch in the larger run. */
    if (law.shift > 1 && after->role == ROLE_ACTIVATIONS)
        guesses.laws[GUESS_HIGH].shift = 0;
    /* A tensor of a few bytes has a block of 512 at both sizes, whatever its power. */
    if (!sizes->is_rounded || history_role_follows_weights(after->role))
        return guesses;
    for (int power = (int)law.power + 1; power <= (int)top_power; power++) {
        struct power_law higher = {.power = power};
        if (power_law_fit(sizes, find_requests(sizes, before, false), find_requests(sizes, after, false),
                          &higher)) {
            guesses.laws[GUESS_HIGH] = higher;
            guesses.mismatch = MISMATCH_REST;
        }
    }
    return guesses;
}

struct guesses guesses_find(const struct size_pair *sizes, const struct history_block *before,
                            const struct history_block *after, const law_list *sure, double top_power)
{
    struct power_law law;
    if (guesses_find_sure(sizes, before, after, &law))
        return guess_from_sure(sizes, before, after, law, top_power);
    struct candidates candidates = {.sizes = sizes, .guesses = {.mismatch = MISMATCH_REST}};
    if (before->may_have_rest || after->may_have_rest) {
        struct request_range first = find_requests(sizes, before, true);
        struct request_range second = find_requests(sizes, after, true);
        /* A weight, its gradient and its state stay the same wherever they can. */
        if (history_role_follows_weights(after->role))
            add_if_fitting(&candidates, first, second, (struct power_law){.power = 0});
        if (candidates.count == 0)
            add_sure_laws(&candidates, first, second, sure);
        if (candidates.count == 0) {
            if (find_exact(sizes, before, after, &law))
                add_candidate(&candidates, law);
            add_whole_powers(&candidates, first, second);
        }
    }
    if (candidates.count > 0)
        return candidates.guesses;
    return guess_without_law(sizes, (double)before->requested, (double)after->requested);
}
