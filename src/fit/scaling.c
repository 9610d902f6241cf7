#include "fit/scaling.h"

#include "base/short_list.h"
#include "base/units.h"
#include "fit/pairs.h"
#include "fit/workspaces.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* In sweeps of one program under 2% of all bytes did not follow the sizes, and with other code over 20%. */
#define MOST_ODD_PART 0.1

/* How far the low and the high guess may lie apart, as a part of the peak. */
#define MOST_DOUBT 0.02

/* cuBLAS keeps up to half of this for each thread and stream, from its first use in the process on. */
#define LARGEST_WORKSPACE (64 * MIB)

/* Threads free in a slightly different order each time, so a free may move past this many allocations. */
enum { MOST_HARMLESS_MOVE = 32 };

/* One of the two runs. */
struct side_of_pairs {
    const struct recorded_device *run;
    struct lifetime *lifetimes;
    uint32_t *pairs_before;     /* by place, up to and with the number of events */
    bool *is_paired;            /* by block */
    struct map older_places;    /* from the site of older memory to its place in `older_bytes` */
    ARRAY(int64_t) older_bytes; /* of such blocks that have no partner */
    int64_t workspace_bytes;    /* likewise */
};

struct scaler {
    struct scaling *scaling;
    struct side_of_pairs smaller;
    struct side_of_pairs larger;
    struct pairs pairs;
    struct history_edit edit;
    struct names table_keys;
    struct known_laws known;

    double all_bytes; /* that both runs allocate */
    double odd_bytes[MISMATCH_COUNT];
    struct owners offenders;
};

static uint32_t number_at(const struct side_of_pairs *side, size_t place)
{
    return side->run->history.events.items[place].block;
}

/* Guesses */

/* What tells one entry of the table from all others. It has no padding, since its bytes are hashed. */
struct guesses_key {
    enum {
        KEY_PAIR,
        KEY_CONSTANT,
        KEY_ALONE,
        KEY_OTHER_ALONE,
        KEY_LATER,
        KEY_EARLIER,
        KEY_OLDER,
        KEY_SUMS,
        KEY_WORKSPACE
    } kind;
    uint16_t role;
    bool may_have_rest;
    bool other_may_have_rest;
    int64_t bytes;
    int64_t other; /* the bytes in the smaller run, or the number of an entry or of older memory */
};

static struct slice bytes_of_key(const struct guesses_key *key)
{
    return (struct slice){.data = (const char *)key, .length = sizeof *key};
}

static uint32_t add_guesses(struct scaler *scaler, struct guesses_key key, const struct guesses *guesses)
{
    uint32_t number = names_add(&scaler->table_keys, bytes_of_key(&key));
    if (number == scaler->scaling->table.count)
        *ARRAY_PUSH(scaler->scaling->table) = *guesses;
    return number;
}

static uint32_t number_constant(struct scaler *scaler, int64_t bytes)
{
    struct guesses guesses = guesses_of_law((struct power_law){.fixed = (double)bytes});
    return add_guesses(scaler, (struct guesses_key){.kind = KEY_CONSTANT, .bytes = bytes}, &guesses);
}

static uint32_t number_pair(struct scaler *scaler, const struct history_block *before,
                            const struct history_block *after)
{
    struct guesses_key key = {.kind = KEY_PAIR,
                              .role = after->role,
                              .may_have_rest = after->may_have_rest,
                              .other_may_have_rest = before->may_have_rest,
                              .bytes = after->requested,
                              .other = before->requested};
    uint32_t known = names_find(&scaler->table_keys, bytes_of_key(&key));
    if (known != NAME_NONE)
        return known;
    struct guesses guesses = guesses_find(&scaler->scaling->sizes, before, after, &scaler->known);
    return add_guesses(scaler, key, &guesses);
}

static uint32_t number_partial_sums(struct scaler *scaler, int64_t before, int64_t after)
{
    struct guesses guesses =
        workspaces_guess_partial_sums(&scaler->scaling->sizes, (double)before, (double)after);
    return add_guesses(scaler, (struct guesses_key){.kind = KEY_SUMS, .bytes = after, .other = before},
                       &guesses);
}

static uint32_t number_workspace(struct scaler *scaler, int64_t before, int64_t after)
{
    struct guesses guesses =
        workspaces_guess(&scaler->scaling->sizes, (double)before, (double)after, scaler->known.top_power);
    return add_guesses(scaler, (struct guesses_key){.kind = KEY_WORKSPACE, .bytes = after, .other = before},
                       &guesses);
}

/* The growth of a sum that has a constant part, and gains `gain` from the smaller run to the larger. */
static struct power_law grow_sum(const struct size_pair *sizes, int64_t now, int64_t gain, double power)
{
    double bytes = (double)gain / (1 - pow((double)sizes->smaller / (double)sizes->larger, power));
    return (struct power_law){.fixed = (double)now - bytes, .bytes = bytes, .power = power};
}

static uint32_t number_alone(struct scaler *scaler, const struct history_block *block, bool is_of_larger)
{
    const struct size_pair *sizes = &scaler->scaling->sizes;
    double top_power = history_role_follows_weights(block->role) ? 0 : scaler->known.top_power;
    double bytes = (double)block->requested;
    struct guesses guesses = {.mismatch = MISMATCH_ALONE};
    if (is_of_larger)
        guesses.laws[GUESS_LIKELY] = (struct power_law){.bytes = bytes, .power = MINIMUM(top_power, 1)};
    else
        bytes *= pow((double)sizes->larger / (double)sizes->smaller, top_power);
    guesses.laws[GUESS_HIGH] = (struct power_law){.bytes = bytes, .power = top_power};
    /* A loop over the batch or the length makes further such blocks for each item beyond the smaller run's.
     */
    if (is_of_larger && top_power > 0)
        guesses.laws[GUESS_HIGH] = grow_sum(sizes, block->requested, block->requested, top_power);
    struct guesses_key key = {
        .kind = is_of_larger ? KEY_ALONE : KEY_OTHER_ALONE, .role = block->role, .bytes = block->requested};
    return add_guesses(scaler, key, &guesses);
}

/* The guesses for the time between the two runs' frees of a block that has the guesses of that number. */
static uint32_t number_between_frees(struct scaler *scaler, uint32_t number, bool is_other_later)
{
    struct guesses guesses = {.mismatch = MISMATCH_LIFETIME, .is_below_zero = !is_other_later};
    enum guess guess = is_other_later ? GUESS_HIGH : GUESS_LOW;
    guesses.laws[guess] = scaler->scaling->table.items[number].laws[guess];
    return add_guesses(
        scaler, (struct guesses_key){.kind = is_other_later ? KEY_LATER : KEY_EARLIER, .other = number},
        &guesses);
}

/* Who does not follow the sizes */

static void add_offender(struct owners *offenders, const struct names *owners, uint32_t owner,
                         enum mismatch mismatch, int64_t bytes)
{
    static const char *const reasons[] = {
        [MISMATCH_NONE] = "a part may be constant",
        [MISMATCH_REST] = "a trace hides its request",
        [MISMATCH_BYTES] = "grew otherwise",
        [MISMATCH_ALONE] = "in one run only",
        [MISMATCH_LIFETIME] = "one run keeps it longer",
    };
    char *name = alloc_printf("%s (%s)", owner == NAME_NONE ? OWNER_OLDER : names_text(owners, owner),
                              reasons[mismatch]);
    owners_row(offenders, slice_of(name))->bytes += bytes;
    free(name);
}

static void count_odd(struct scaler *scaler, uint32_t owner, enum mismatch mismatch, int64_t bytes)
{
    scaler->odd_bytes[mismatch] += (double)bytes;
    add_offender(&scaler->offenders, &scaler->scaling->owners, owner, mismatch, bytes);
}

/* An operator's scratch often has no regular size, and may come once for each item of the batch. That is no
 * sign of other code, so it counts only where it leaves a peak in doubt. */
static bool is_scratch(struct lifetime lifetime)
{
    enum { MOST_EVENTS_IN_SCRATCH = 4 };
    return lifetime.death - lifetime.birth <= MOST_EVENTS_IN_SCRATCH;
}

static void count_alone(struct scaler *scaler, const struct history_block *block, struct lifetime lifetime)
{
    if (is_scratch(lifetime))
        return;
    scaler->all_bytes += (double)block->requested;
    count_odd(scaler, block->owner, MISMATCH_ALONE, block->requested);
}

/* The caller frees the result. It empties the list. */
static char *name_offenders(struct owners *offenders)
{
    struct short_list names = {.most = 3};
    owners_rank(offenders);
    ARRAY_EACH (row, offenders->rows)
        if (row->bytes > 0)
            short_list_add(&names, row->name);
    char *text = alloc_text(short_list_finish(&names));
    short_list_free(&names);
    owners_free(offenders);
    return text;
}

/* The blocks */

static struct side_of_pairs open_side(const struct recorded_device *run, const struct pairs *pairs,
                                      bool is_larger)
{
    const struct history *history = &run->history;
    struct side_of_pairs side = {
        .run = run,
        .lifetimes = history_lifetimes(history),
        .pairs_before = alloc_zeroed(history->events.count + 1, sizeof *side.pairs_before),
        .is_paired = alloc_zeroed(history->blocks.count, sizeof *side.is_paired),
    };
    ARRAY_EACH (pair, pairs->list) {
        uint32_t place = is_larger ? pair->larger : pair->smaller;
        side.pairs_before[place + 1] = 1;
        side.is_paired[number_at(&side, place)] = true;
    }
    for (size_t place = 1; place <= history->events.count; place++)
        side.pairs_before[place] += side.pairs_before[place - 1];
    return side;
}

static void close_side(struct side_of_pairs *side)
{
    free(side->lifetimes);
    free(side->pairs_before);
    free(side->is_paired);
    map_free(&side->older_places);
    free(side->older_bytes.items);
}

/* The place in the larger run that stands for one in the smaller: just before the next pair. */
static size_t place_in_larger(const struct scaler *scaler, size_t place)
{
    uint32_t pair = scaler->smaller.pairs_before[place];
    return pair < scaler->pairs.list.count ? scaler->pairs.list.items[pair].larger : scaler->pairs.end.larger;
}

static void add_doubt(struct scaler *scaler, struct history_block block, size_t from, size_t to)
{
    block.size = 0;
    block.requested = 0;
    block.origin = ORIGIN_DOUBT;
    history_edit_insert(&scaler->edit, to, EVENT_FREE, history_edit_allocate(&scaler->edit, from, block));
}

/* An ordinary temporary that outgrows the size may hide a higher power, and keeps that doubt. */
static bool grows_as_workspace(const struct scaler *scaler, const struct history_block *before,
                               const struct history_block *after)
{
    const struct guesses *guesses = &scaler->scaling->table.items[after->growth];
    const struct size_pair *sizes = &scaler->scaling->sizes;
    bool is_slower_than_size =
        (double)after->requested / (double)before->requested < (double)sizes->larger / (double)sizes->smaller;
    return scaler->larger.run->is_cached && guesses->mismatch == MISMATCH_BYTES &&
           (after->may_be_workspace || is_slower_than_size);
}

static void scale_pair(struct scaler *scaler, struct pair pair)
{
    uint32_t number = number_at(&scaler->larger, pair.larger);
    const struct history_block *before = history_block_at(&scaler->smaller.run->history, pair.smaller);
    struct history_block *scaled = &scaler->edit.result.blocks.items[number];
    struct lifetime lifetime = scaler->larger.lifetimes[number];
    scaled->growth = number_pair(scaler, before, scaled);
    if (workspaces_holds_partial_sums(scaler->larger.run, lifetime))
        scaled->growth = number_partial_sums(scaler, before->requested, scaled->requested);
    else if (is_scratch(lifetime) && grows_as_workspace(scaler, before, scaled))
        scaled->growth = number_workspace(scaler, before->requested, scaled->requested);
    if (scaler->scaling->table.items[scaled->growth].laws[GUESS_LIKELY].power > 0)
        scaled->may_be_cast_weight = false;
    struct history_block block = *scaled;
    int64_t bytes = before->requested + block.requested;
    if (is_scratch(lifetime))
        bytes = 0;
    scaler->all_bytes += (double)bytes;

    size_t death = lifetime.death;
    size_t other_death = scaler->smaller.lifetimes[number_at(&scaler->smaller, pair.smaller)].death;
    int64_t move = (int64_t)scaler->smaller.pairs_before[other_death] - scaler->larger.pairs_before[death];
    if (scaler->scaling->table.items[block.growth].mismatch == MISMATCH_BYTES)
        count_odd(scaler, block.owner, MISMATCH_BYTES, bytes);
    else if (llabs(move) > MOST_HARMLESS_MOVE)
        count_odd(scaler, block.owner, MISMATCH_LIFETIME, bytes);
    if (move == 0)
        return;
    other_death = place_in_larger(scaler, other_death);
    block.growth = number_between_frees(scaler, block.growth, move > 0);
    if (move > 0)
        add_doubt(scaler, block, death + 1, other_death);
    else
        add_doubt(scaler, block, other_death, death);
}

static bool is_workspace(const struct side_of_pairs *side, const struct history_block *block)
{
    return side->run->is_cached && block->role == ROLE_PERSISTENT && block->requested <= LARGEST_WORKSPACE;
}

static int64_t *older_bytes_of(struct side_of_pairs *side, uint32_t site)
{
    if (map_get(&side->older_places, site) == MAP_NONE) {
        map_put(&side->older_places, site, (uint32_t)side->older_bytes.count);
        *ARRAY_PUSH(side->older_bytes) = 0;
    }
    return &side->older_bytes.items[map_get(&side->older_places, site)];
}

static uint64_t key_of_block(const struct history_block *block)
{
    return (uint64_t)block->requested * UINT64_C(0x9e3779b97f4a7c15) + block->site;
}

static void scale_unpaired_of_larger(struct scaler *scaler)
{
    struct side_of_pairs *side = &scaler->larger;
    /* A step that the smaller run lacks repeats the blocks of those before it. */
    struct map earlier = {0};
    bool has_more_steps = scaler->pairs.end.larger < side->run->history.events.count;
    for (uint32_t i = 0; i < side->run->history.blocks.count; i++) {
        struct history_block *block = &scaler->edit.result.blocks.items[i];
        if (side->is_paired[i]) {
            if (has_more_steps)
                map_put(&earlier, key_of_block(block), block->growth);
        } else if (block->origin != ORIGIN_RECORDED) {
            block->growth = number_constant(scaler, block->requested);
            *older_bytes_of(side, block->site) += block->requested;
        } else if (side->lifetimes[i].birth >= scaler->pairs.end.larger &&
                   map_get(&earlier, key_of_block(block)) != MAP_NONE) {
            block->growth = map_get(&earlier, key_of_block(block));
        } else if (workspaces_holds_partial_sums(side->run, side->lifetimes[i])) {
            block->growth = number_partial_sums(scaler, 0, block->requested);
        } else {
            count_alone(scaler, block, side->lifetimes[i]);
            if (is_workspace(side, block)) {
                block->growth = number_constant(scaler, block->requested);
                side->workspace_bytes += block->requested;
            } else {
                block->growth = number_alone(scaler, block, true);
            }
        }
    }
    map_free(&earlier);
}

static void scale_unpaired_of_smaller(struct scaler *scaler)
{
    struct side_of_pairs *side = &scaler->smaller;
    for (uint32_t i = 0; i < side->run->history.blocks.count; i++) {
        struct history_block block = side->run->history.blocks.items[i];
        if (side->is_paired[i] || side->lifetimes[i].birth >= scaler->pairs.end.smaller)
            continue;
        if (block.origin != ORIGIN_RECORDED) {
            *older_bytes_of(side, block.site) += block.requested;
            continue;
        }
        if (block.owner != NAME_NONE)
            block.owner = names_add(&scaler->scaling->owners, names_slice(&side->run->owners, block.owner));
        count_alone(scaler, &block, side->lifetimes[i]);
        if (is_workspace(side, &block)) {
            side->workspace_bytes += block.requested;
            continue;
        }
        block.growth = number_alone(scaler, &block, false);
        block.phase = NAME_NONE;
        add_doubt(scaler, block, place_in_larger(scaler, side->lifetimes[i].birth),
                  place_in_larger(scaler, side->lifetimes[i].death));
    }
}

/* About how much higher the larger run's growing blocks reach than the smaller's. */
static double find_gain_of_blocks(const struct scaler *scaler)
{
    const struct history *history = &scaler->larger.run->history;
    int64_t *gains = alloc_zeroed(history->blocks.count, sizeof *gains);
    ARRAY_EACH (pair, scaler->pairs.list) {
        int64_t gain = history_block_at(history, pair->larger)->requested -
                       history_block_at(&scaler->smaller.run->history, pair->smaller)->requested;
        gains[number_at(&scaler->larger, pair->larger)] = MAXIMUM(gain, 0);
    }
    int64_t highest = history_find_peak(history, gains).bytes;
    free(gains);
    return (double)highest;
}

/* Older memory is known only as a sum, which may hold an input beside the weights. A workspace that one run
 * allocates is older memory in the other, if both ran in one process. */
static void scale_older_memory(struct scaler *scaler)
{
    /* An input is small beside what is computed from it. A larger gain may as well be another optimizer's
     * state. */
    enum { LEAST_TIMES_THE_INPUT = 4, SLACK_PART = 10 };
    bool may_have_slack = !scaler->larger.run->has_requests;
    double largest_input = find_gain_of_blocks(scaler) / LEAST_TIMES_THE_INPUT;
    const struct size_pair *sizes = &scaler->scaling->sizes;
    ARRAY_EACH (block, scaler->edit.result.blocks) {
        if (block->origin != ORIGIN_OLDER_REST ||
            map_get(&scaler->smaller.older_places, block->site) == MAP_NONE)
            continue;
        int64_t gain =
            *older_bytes_of(&scaler->larger, block->site) - *older_bytes_of(&scaler->smaller, block->site);
        int64_t *workspaces = gain > 0 ? &scaler->smaller.workspace_bytes : &scaler->larger.workspace_bytes;
        int64_t explained = MINIMUM(llabs(gain), *workspaces);
        *workspaces -= explained;
        /* Weights, their state and their gradients differ between two runs only by the allocator's slack.
         * Persistent memory, or that of no known role, may hold an input too. */
        bool holds_no_input = block->role == ROLE_WEIGHTS || block->role == ROLE_OPTIMIZER_STATE ||
                              block->role == ROLE_GRADIENTS;
        if (llabs(gain) == explained ||
            (holds_no_input && may_have_slack && llabs(gain) <= block->size / SLACK_PART))
            continue;
        struct guesses guesses = guesses_of_law((struct power_law){.fixed = (double)block->requested});
        if (gain > 0) {
            guesses = guesses_of_law(grow_sum(sizes, block->requested, gain - explained, 1));
            guesses.laws[GUESS_HIGH] =
                grow_sum(sizes, block->requested, gain - explained, MAXIMUM(scaler->known.top_power, 1));
            if ((double)(gain - explained) > largest_input) {
                guesses.laws[GUESS_LOW] = (struct power_law){.fixed = (double)block->requested};
                guesses.mismatch = MISMATCH_BYTES;
            }
        } else {
            guesses.laws[GUESS_HIGH].fixed += (double)(-gain - explained);
            guesses.mismatch = MISMATCH_BYTES;
        }
        block->growth =
            add_guesses(scaler, (struct guesses_key){.kind = KEY_OLDER, .other = block->site}, &guesses);
    }
}

static bool check_runs_agree(struct scaler *scaler, struct error *error)
{
    const struct size_pair *sizes = &scaler->scaling->sizes;
    static const char *const remedies[MISMATCH_COUNT] = {
        [MISMATCH_BYTES] =
            "pad all batches to one length, and check the sizes: for an image in patches, give its "
            "tokens with --sizes. Tensors whose size depends on the data cannot be predicted",
        [MISMATCH_ALONE] =
            "record the same code with the same number of passes in a step, and at larger sizes, "
            "since PyTorch takes other operators for the smallest",
        [MISMATCH_LIFETIME] = "record the same code: one run keeps its graph or its outputs longer",
    };
    double odd_bytes = 0;
    size_t worst = MISMATCH_BYTES;
    for (size_t mismatch = MISMATCH_BYTES; mismatch < MISMATCH_COUNT; mismatch++) {
        odd_bytes += scaler->odd_bytes[mismatch];
        if (scaler->odd_bytes[mismatch] > scaler->odd_bytes[worst])
            worst = mismatch;
    }
    if (odd_bytes > MOST_ODD_PART * scaler->all_bytes) {
        char *offenders = name_offenders(&scaler->offenders);
        error_set(error, "%s of their bytes do not follow the sizes %" PRId64 " and %" PRId64 ": %s",
                  units_percent(odd_bytes / scaler->all_bytes).text, sizes->smaller, sizes->larger,
                  offenders);
        error_advise(error, "%s", remedies[worst]);
        free(offenders);
        return false;
    }
    if (scaler->known.top_power == 0) {
        error_set(error, "no block grows from the size %" PRId64 " to %" PRId64, sizes->smaller,
                  sizes->larger);
        error_advise(error, "record runs that differ in their batch or their length");
        return false;
    }
    return true;
}

bool scaling_find(const struct recorded_device *smaller, const struct recorded_device *larger,
                  struct size_pair sizes, struct scaling *scaling, struct error *error)
{
    sizes.is_rounded = !smaller->has_requests || !larger->has_requests;
    scaling->sizes = sizes;
    for (uint32_t i = 0; i < names_count(&larger->owners); i++)
        names_add(&scaling->owners, names_slice(&larger->owners, i));
    struct scaler scaler = {
        .scaling = scaling,
        .pairs = pairs_find(smaller, larger, &sizes),
        .edit = history_edit_open(&larger->history),
    };
    scaler.smaller = open_side(smaller, &scaler.pairs, false);
    scaler.larger = open_side(larger, &scaler.pairs, true);

    scaler.known = guesses_list_laws(&sizes, &smaller->history, &larger->history, &scaler.pairs.list);
    ARRAY_EACH (pair, scaler.pairs.list)
        scale_pair(&scaler, *pair);
    scale_unpaired_of_larger(&scaler);
    scale_unpaired_of_smaller(&scaler);
    scale_older_memory(&scaler);
    scaling->history = history_edit_close(&scaler.edit);
    bool agrees = check_runs_agree(&scaler, error);

    close_side(&scaler.smaller);
    close_side(&scaler.larger);
    free(scaler.pairs.list.items);
    names_free(&scaler.table_keys);
    free(scaler.known.sure.items);
    free(scaler.known.unsure.items);
    owners_free(&scaler.offenders);
    return agrees;
}

bool scaling_apply(const struct scaling *scaling, const struct history *history, int64_t size,
                   enum guess guess, int64_t *bytes)
{
    const double largest_sum = 0x1p60;
    double *by_growth = alloc_zeroed(scaling->table.count, sizeof *by_growth);
    for (size_t i = 0; i < scaling->table.count; i++) {
        const struct guesses *guesses = &scaling->table.items[i];
        by_growth[i] = round(power_law_at(&guesses->laws[guess], &scaling->sizes, size));
        if (guesses->is_below_zero)
            by_growth[i] = -by_growth[i];
    }
    double sum = 0;
    for (size_t i = 0; i < history->blocks.count; i++) {
        const struct history_block *block = &history->blocks.items[i];
        double scaled = block->growth == GROWTH_NONE ? (double)block->requested : by_growth[block->growth];
        sum += fabs(scaled);
        if (sum > largest_sum)
            break;
        bytes[i] = (int64_t)scaled;
    }
    free(by_growth);
    return sum <= largest_sum;
}

/* Adds how far the guesses differ for each block that is live after that many events. */
static void list_doubtful(const struct scaling *scaling, const struct history *history, size_t place,
                          int64_t *const bytes[GUESS_COUNT], struct owners *offenders)
{
    struct lifetime *lifetimes = history_lifetimes(history);
    for (size_t i = 0; i < history->blocks.count; i++) {
        const struct history_block *block = &history->blocks.items[i];
        int64_t doubt = llabs(bytes[GUESS_HIGH][i] - bytes[GUESS_LOW][i]);
        if (doubt > 0 && lifetimes[i].birth < place && lifetimes[i].death >= place)
            add_offender(offenders, &scaling->owners, block->owner,
                         scaling->table.items[block->growth].mismatch, doubt);
    }
    free(lifetimes);
}

bool scaling_supports(const struct scaling *scaling, const struct history *history, int64_t size,
                      struct error *error)
{
    int64_t *bytes[GUESS_COUNT];
    struct history_peak highest = {0};
    int64_t lowest = INT64_MAX;
    bool is_countable = true;
    for (size_t guess = 0; guess < GUESS_COUNT; guess++) {
        bytes[guess] = alloc_zeroed(history->blocks.count, sizeof *bytes[guess]);
        if (!scaling_apply(scaling, history, size, (enum guess)guess, bytes[guess]))
            is_countable = false;
        struct history_peak peak = history_find_peak(history, bytes[guess]);
        lowest = MINIMUM(lowest, peak.bytes);
        if (peak.bytes > highest.bytes)
            highest = peak;
    }
    bool is_sure = (double)(highest.bytes - lowest) <= MOST_DOUBT * (double)highest.bytes;
    if (!is_countable) {
        error_set(error, "at the size %" PRId64 " their blocks would add up to more than 1 EiB", size);
        error_advise(error, "ask about a smaller one");
    } else if (!is_sure) {
        struct owners offenders = {0};
        list_doubtful(scaling, history, highest.place, bytes, &offenders);
        char *names = name_offenders(&offenders);
        error_set(error,
                  "the peak at the size %" PRId64
                  " may be anywhere from %s to %s, since some blocks do not follow "
                  "the sizes: %s",
                  size, units_bytes(lowest).text, units_bytes(highest.bytes).text, names);
        error_advise(error, "record the same code at two sizes nearer to that one%s",
                     scaling->sizes.is_rounded ? ", or take memory snapshots" : "");
        free(names);
    }
    for (size_t guess = 0; guess < GUESS_COUNT; guess++)
        free(bytes[guess]);
    return is_countable && is_sure;
}

void scaling_free(struct scaling *scaling)
{
    history_free(&scaling->history);
    free(scaling->table.items);
    names_free(&scaling->owners);
    *scaling = (struct scaling){0};
}
