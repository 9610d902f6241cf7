#include "fit/guesses.h"

#include "base/names.h"
#include "base/order.h"
#include "model/allocator.h"

#include <math.h>
#include <stdlib.h>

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

/* The laws that a block with a rest is tried with: each whole power, of the size and of its neighbours. */
struct whole_powers {
    struct power_law items[3 * (HIGHEST_POWER + 1)];
    size_t count;
};

static struct whole_powers list_whole_powers(const struct size_pair *sizes, int lowest)
{
    struct whole_powers laws = {0};
    for (int power = lowest; power <= HIGHEST_POWER; power++)
        for (int shift = -1; shift <= 1; shift++)
            if (shift == 0 || power_law_is_likely_shift(sizes, shift))
                laws.items[laws.count++] = (struct power_law){.power = power, .shift = shift};
    return laws;
}

/* Whether a rest could hide a power of `lowest` or more. */
static bool may_hide_power(const struct size_pair *sizes, const struct history_block *before,
                           const struct history_block *after, int lowest)
{
    if (!before->may_have_rest && !after->may_have_rest)
        return false;
    struct whole_powers laws = list_whole_powers(sizes, lowest);
    ARRAY_EACH (law, laws)
        if (power_law_fit(sizes, find_requests(sizes, before, true), find_requests(sizes, after, true), law))
            return true;
    return false;
}

bool guesses_may_follow(const struct size_pair *sizes, const struct history_block *before,
                        const struct history_block *after)
{
    struct power_law law;
    return before->requested == after->requested || find_exact(sizes, before, after, &law) ||
           may_hide_power(sizes, before, after, 0);
}

static bool find_sure(const struct size_pair *sizes, const struct history_block *before,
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

static void add_known_laws(struct candidates *candidates, struct request_range before,
                           struct request_range after, const law_list *known)
{
    enum { MOST_TRIED = 256 };
    size_t first = 0;
    size_t end = known->count;
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (known->items[middle].bytes < after.least)
            first = middle + 1;
        else
            end = middle;
    }
    end = MINIMUM(known->count, first + MOST_TRIED);
    for (size_t i = first; i < end && known->items[i].bytes <= after.most; i++) {
        double bytes = round(power_law_at(&known->items[i], candidates->sizes, candidates->sizes->smaller));
        if (bytes >= before.least && bytes <= before.most)
            add_candidate(candidates, known->items[i]);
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

/* Returns whether a sure law is among the candidates that it adds. */
static bool add_laws_with_rests(struct candidates *candidates, const struct history_block *before,
                                const struct history_block *after, const struct known_laws *known)
{
    struct request_range first = find_requests(candidates->sizes, before, true);
    struct request_range second = find_requests(candidates->sizes, after, true);
    /* A weight, its gradient and its state stay the same wherever they can. */
    if (history_role_follows_weights(after->role))
        add_if_fitting(candidates, first, second, (struct power_law){.power = 0});
    if (candidates->count > 0)
        return true;
    add_known_laws(candidates, first, second, &known->sure);
    if (candidates->count > 0) {
        struct power_law likely = candidates->guesses.laws[GUESS_LIKELY];
        add_known_laws(candidates, first, second, &known->unsure);
        candidates->guesses.laws[GUESS_LIKELY] = likely;
        return true;
    }
    struct power_law law;
    if (find_exact(candidates->sizes, before, after, &law))
        add_candidate(candidates, law);
    struct whole_powers laws = list_whole_powers(candidates->sizes, 0);
    ARRAY_EACH (whole, laws)
        add_if_fitting(candidates, first, second, *whole);
    return false;
}

struct guesses guesses_find(const struct size_pair *sizes, const struct history_block *before,
                            const struct history_block *after, const struct known_laws *known)
{
    struct power_law law;
    bool may_have_rest = before->may_have_rest || after->may_have_rest;
    /* Even a block that fits a power exactly may be another tensor in that one's gap. */
    if (find_sure(sizes, before, after, &law) && (!may_have_rest || law.power == 0))
        return guess_from_sure(sizes, before, after, law, known->top_power);
    struct candidates candidates = {.sizes = sizes, .guesses = {.mismatch = MISMATCH_REST}};
    if (may_have_rest)
        candidates.guesses.is_unsure = !add_laws_with_rests(&candidates, before, after, known);
    if (candidates.count == 0)
        return guess_without_law(sizes, (double)before->requested, (double)after->requested);
    /* A rest may feign a power that no sure block has. */
    struct power_law *low = &candidates.guesses.laws[GUESS_LOW];
    if (low->power > known->top_power)
        *low = (struct power_law){.bytes = low->bytes, .power = known->top_power};
    return candidates.guesses;
}

/* The laws of a whole run */

static int compare_laws(const void *a, const void *b)
{
    const struct power_law *first = a;
    const struct power_law *second = b;
    return first->bytes != second->bytes ? ORDER(first->bytes, second->bytes)
                                         : ORDER(first->power, second->power);
}

static void add_law(law_list *laws, struct names *seen, struct power_law law)
{
    if (names_add(seen, (struct slice){.data = (const char *)&law, .length = sizeof law}) == laws->count)
        *ARRAY_PUSH(*laws) = law;
}

/* Returns one of each kind of pair. Layers and steps repeat a few kinds many times. */
static pair_list list_distinct(const struct history *smaller, const struct history *larger,
                               const pair_list *pairs)
{
    pair_list distinct = {0};
    struct names seen = {0};
    ARRAY_EACH (pair, *pairs) {
        const struct history_block *before = history_block_at(smaller, pair->smaller);
        const struct history_block *after = history_block_at(larger, pair->larger);
        int64_t key[] = {before->requested, before->may_have_rest, after->requested, after->may_have_rest,
                         after->role};
        if (names_add(&seen, (struct slice){.data = (const char *)key, .length = sizeof key}) ==
            distinct.count)
            *ARRAY_PUSH(distinct) = *pair;
    }
    names_free(&seen);
    return distinct;
}

struct known_laws guesses_list_laws(const struct size_pair *sizes, const struct history *smaller,
                                    const struct history *larger, const pair_list *pairs)
{
    pair_list distinct = list_distinct(smaller, larger, pairs);
    struct known_laws known = {0};
    struct names seen = {0};
    ARRAY_EACH (pair, distinct) {
        struct power_law law;
        if (!find_sure(sizes, history_block_at(smaller, pair->smaller),
                       history_block_at(larger, pair->larger), &law))
            continue;
        known.top_power = MAXIMUM(known.top_power, law.power);
        add_law(&known.sure, &seen, law);
    }
    ARRAY_SORT(known.sure, compare_laws);
    names_free(&seen);

    law_list unsure = {0};
    ARRAY_EACH (pair, distinct) {
        const struct history_block *before = history_block_at(smaller, pair->smaller);
        const struct history_block *after = history_block_at(larger, pair->larger);
        if (!before->may_have_rest && !after->may_have_rest)
            continue;
        struct guesses guesses = guesses_find(sizes, before, after, &known);
        for (size_t guess = 0; guesses.is_unsure && guess < GUESS_COUNT; guess++)
            add_law(&unsure, &seen, guesses.laws[guess]);
    }
    ARRAY_SORT(unsure, compare_laws);
    known.unsure = unsure;
    free(distinct.items);
    names_free(&seen);
    return known;
}
