#include "memory/build_up.h"

#include "base/order.h"
#include "base/units.h"
#include "blocks/passes.h"
#include "blocks/replay.h"
#include "memory/slack.h"

#include <stdlib.h>
#include <string.h>

bool build_up_is_possible(const struct step_levels *levels, size_t count, const struct growth *growth)
{
    int rises = 0;
    for (size_t i = 0; i < count; i++) {
        const struct step_levels *step = &levels[i];
        int64_t blocks_before = i > 0 ? step[-1].blocks : 0;
        if (step->blocks > blocks_before)
            rises++;
        if (step->blocks >= blocks_before)
            continue;
        if (rises >= 2 && (growth->net > 0 || step[-1].end - step->end >= MIB))
            return true;
        rises = 0;
    }
    return false;
}

/* Finding the sites */

/* A step that changed a site. Sizes are the bytes that were asked for. */
struct site_step {
    uint32_t step;
    uint32_t cycle_end; /* the first step after its cycle */
    int64_t change;     /* in the live blocks that some later step frees */
    int64_t kept;       /* the new blocks that are never seen freed */
    int64_t replaced;   /* the blocks of the step before that it frees; 0 unless the pile gains blocks */
    bool is_collection;

    /* These are set only if the site builds up. */
    bool is_open;   /* the turn of the `kept` blocks has not come */
    int64_t leaked; /* the part of those that will stay all the same */
    int64_t pile;   /* at the step's end, without what has leaked */
};

/* What has become of a site's blocks that outlive their step. Steps are places in the log's list, and sizes
 * are the bytes that were asked for. */
struct site_course {
    struct {
        bool is_touched;
        bool follows_gap;
        int64_t blocks; /* the change in their number */
        int64_t born;   /* and freed in a later step */
        int64_t kept;   /* born, and never seen freed */
        int64_t freed;
        int64_t freed_late;    /* the part from before the last step; a loop's variables last for one */
        uint32_t oldest_freed; /* the step of its birth */
    } now;                     /* the step under way */

    ARRAY(struct site_step) steps;
    uint32_t rises; /* the steps since the last collection that left more blocks */
    uint32_t last_rise;
    uint32_t rise_before;
    uint32_t collections;
    uint32_t last_collection;
    uint32_t longest_wait; /* the most steps from a block's birth to its collection */
    int64_t collected;
    int64_t most_freed;   /* by one collection */
    int64_t freed_singly; /* late, but in no collection */
    bool serves_backward;

    bool builds_up;
    int64_t excess; /* when the run ends */
};

typedef ARRAY(uint32_t) site_numbers;

static struct site_course *touch_site(struct site_course *sites, const struct block *block,
                                      site_numbers *touched)
{
    struct site_course *site = &sites[block->location.site];
    if (!site->now.is_touched)
        *ARRAY_PUSH(*touched) = block->location.site;
    site->now.is_touched = true;
    return site;
}

static void count_birth(struct site_course *site, const struct block *block)
{
    if (block->death == DEATH_UNSEEN)
        site->now.kept += slack_requested_size(block);
    else
        site->now.born += slack_requested_size(block);
    site->now.blocks++;
}

static void count_free(struct site_course *site, const struct block *block, uint32_t step)
{
    if (site->now.freed == 0 || block->step < site->now.oldest_freed)
        site->now.oldest_freed = block->step;
    if (block->step + 1 < step)
        site->now.freed_late += slack_requested_size(block);
    site->now.freed += slack_requested_size(block);
    site->now.blocks--;
}

static void end_step(struct site_course *site, uint32_t step)
{
    struct site_step ended = {
        .step = step, .change = site->now.born - site->now.freed, .kept = site->now.kept};
    if (site->now.blocks > 0)
        ended.replaced = site->now.freed - site->now.freed_late;
    bool had_grown = site->rises >= 2 && site->rise_before >= site->now.oldest_freed;
    ended.is_collection = had_grown && site->now.blocks < 0 && ended.change < 0;
    if (ended.change != 0 || ended.kept != 0 || site->now.follows_gap)
        *ARRAY_PUSH(site->steps) = ended;

    if (site->now.blocks > 0) {
        site->rises++;
        site->rise_before = site->last_rise;
        site->last_rise = step;
    }
    if (ended.is_collection) {
        site->collected += site->now.freed;
        site->most_freed = MAXIMUM(site->most_freed, site->now.freed);
        site->collections++;
        site->last_collection = step;
        site->longest_wait = MAXIMUM(site->longest_wait, step - site->now.oldest_freed);
        site->rises = 0;
    } else {
        site->freed_singly += site->now.freed_late;
    }
    memset(&site->now, 0, sizeof site->now);
}

/* Sets the item of `follows_gap` for each step that does. */
static void follow_sites(struct block_log *log, uint32_t device, struct site_course *sites, bool *follows_gap)
{
    struct replay replay;
    replay_open(&replay, log, (struct replay_options){.by = BY_DEFAULT});
    struct passes passes;
    passes_open(&passes, log->trace);
    site_numbers touched = {0};
    for (uint32_t step = 0; step < log->steps->count; step++) {
        while (replay_step(&replay, log->steps->items[step].span.end - 1)) {
            const struct change *change = &replay.change;
            if (change->event.device == device && change->kind == CHANGE_RESTARTED) {
                follows_gap[step] = true;
                ARRAY_EACH (block, replay.died)
                    touch_site(sites, block, &touched)->now.follows_gap = true;
            }
            if (change->event.device != device || change->kind != CHANGE_REAL)
                continue;
            bool in_backward = passes_at(&passes, change->event.time).in_backward;
            ARRAY_EACH (block, replay.died) {
                if (block->death != DEATH_IN_A_LATER_STEP)
                    continue;
                struct site_course *site = touch_site(sites, block, &touched);
                count_free(site, block, step);
                site->serves_backward = site->serves_backward || in_backward;
            }
            if (replay.born && replay.born->death != DEATH_IN_ITS_STEP) {
                struct site_course *site = touch_site(sites, replay.born, &touched);
                count_birth(site, replay.born);
                site->serves_backward = site->serves_backward || in_backward;
            }
        }
        ARRAY_EACH (number, touched)
            end_step(&sites[*number], step);
        touched.count = 0;
    }
    free(touched.items);
    passes_close(&passes);
    replay_close(&replay);
}

static bool builds_up(const struct site_course *site)
{
    bool recurs = site->collections >= 2 || (site->collections == 1 && site->rises >= 2);
    /* The collector keeps no exact rhythm, and the recording may have missed the start of the first wait. */
    bool is_overdue = site->last_rise > site->last_collection + 2 * site->longest_wait;
    bool is_freed_at_once = site->collected > 3 * site->freed_singly;
    return recurs && !is_overdue && is_freed_at_once;
}

/* Whether a pile is bounded */

/* The bytes that the site keeps in a typical step whose blocks have had their turn. It is 0 unless nearly all
 * of those steps keep some. */
static int64_t usual_leak(const struct site_course *site)
{
    ARRAY(int64_t) kept = {0};
    int64_t rising = 0;
    ARRAY_EACH (step, site->steps) {
        if (step->is_open)
            continue;
        *ARRAY_PUSH(kept) = step->kept;
        if (step->kept > 0)
            rising++;
    }
    ARRAY_SORT(kept, order_compare_int64);
    int64_t median = 0;
    if (kept.count > 0 && steps_mostly_rise(rising, (int64_t)kept.count))
        median = kept.items[(kept.count - 1) / 2];
    free(kept.items);
    return median;
}

/* Completes the site's steps. `cycle_ends` has an item for each of the log's. */
static void measure_pile(struct site_course *site, const uint32_t *cycle_ends)
{
    uint32_t cycle_end = 0;
    uint32_t last_collection = 0; /* of the cycle */
    for (size_t i = site->steps.count; i-- > 0;) {
        struct site_step *step = &site->steps.items[i];
        step->cycle_end = cycle_ends[step->step];
        if (step->cycle_end != cycle_end)
            last_collection = 0;
        cycle_end = step->cycle_end;
        if (step->is_collection)
            last_collection = MAXIMUM(last_collection, step->step);
        /* A block of the step before a collection may still have been in use at it. */
        step->is_open = step->step + 1 >= last_collection || step->step + site->longest_wait >= cycle_end;
    }
    int64_t leak = usual_leak(site);
    ARRAY_EACH (step, site->steps) {
        step->pile = step->change;
        if (step->is_open) {
            step->leaked = MINIMUM(step->kept, leak);
            step->pile += step->kept - step->leaked;
        }
        if (step != site->steps.items && step[-1].cycle_end == step->cycle_end)
            step->pile += step[-1].pile;
    }
}

/* How much more a later step left of a pile than an earlier one. */
struct pile_rise {
    int64_t bytes;
    uint32_t first_step;
    uint32_t last_step;
    bool is_steady; /* so many steps show the rise that those before and after must share it */
};

static int64_t rate_of(struct pile_rise rise)
{
    return rise.is_steady ? rise.bytes / (rise.last_step - rise.first_step) : 0;
}

static struct pile_rise measure_troughs(const struct site_course *site)
{
    const struct site_step *first = NULL;
    const struct site_step *last = NULL;
    int64_t largest_fall = 0;
    int64_t compared = 0;
    int64_t rising = 0;
    ARRAY_EACH (step, site->steps) {
        if (!step->is_collection)
            continue;
        if (last) {
            /* A script that frees everything before it ends has leaked all the same. */
            if (step == &ARRAY_LAST(site->steps) && step->pile < last->pile)
                break;
            largest_fall = MAXIMUM(largest_fall, last->pile - step->pile);
            compared++;
            if (step->pile > last->pile)
                rising++;
        } else {
            first = step;
        }
        last = step;
    }
    if (compared == 0)
        return (struct pile_rise){0};
    /* What one collection has given back, as that of an older generation does, a later one can too. */
    return (struct pile_rise){.bytes = MAXIMUM(last->pile - first->pile - largest_fall, 0),
                              .first_step = first->step,
                              .last_step = last->step,
                              .is_steady = steps_mostly_rise(rising, compared)};
}

/* A cache that is replaced as it grows shows in the steps between the collections, however few those are. */
static struct pile_rise measure_replacements(const struct site_course *site)
{
    const struct site_step *first = NULL;
    const struct site_step *last = NULL;
    int64_t compared = 0;
    int64_t rising = 0;
    ARRAY_EACH (step, site->steps) {
        if (step->replaced == 0)
            continue;
        if (last && step->replaced < last->replaced)
            return (struct pile_rise){0};
        if (last) {
            compared++;
            if (step->replaced > last->replaced)
                rising++;
        } else {
            first = step;
        }
        last = step;
    }
    if (!last || !steps_mostly_rise(rising, compared))
        return (struct pile_rise){0};
    return (struct pile_rise){.bytes = last->replaced - first->replaced,
                              .first_step = first->step,
                              .last_step = last->step,
                              .is_steady = true};
}

/* The bytes that were in use at a collection, and that are never seen freed. */
static int64_t promoted_bytes(const struct site_course *site)
{
    int64_t bytes = 0;
    ARRAY_EACH (step, site->steps) {
        bool meets_collection =
            step->is_collection || (step != &ARRAY_LAST(site->steps) && step[1].is_collection);
        if (meets_collection && !step->is_open)
            bytes += step->kept;
        /* What the last collection leaves has had no turn, and counts as far as the earlier ones left any. */
        else if (step->is_collection)
            bytes += MINIMUM(step->kept, bytes);
    }
    return bytes;
}

static void list_excesses(struct build_up_sites *found, uint32_t number)
{
    struct site_course *site = &found->sites[number];
    struct pile_rise rise = measure_troughs(site);
    struct pile_rise of_replaced = measure_replacements(site);
    if (rate_of(of_replaced) > rate_of(rise))
        rise = of_replaced;
    int64_t trough = 0;
    int64_t leaked = 0;
    ARRAY_EACH (step, site->steps) {
        if (step != site->steps.items && step[-1].cycle_end != step->cycle_end) {
            trough = 0;
            leaked = 0;
        }
        leaked += step->leaked;
        if (step->is_collection)
            trough = step->pile;

        int64_t excess = 0;
        if (rise.is_steady)
            excess = rate_of(rise) * (step->step - site->steps.items[0].step);
        else if (step->step >= rise.last_step)
            excess = rise.bytes;
        if (step->is_open)
            excess = MAXIMUM(excess, step->pile - MINIMUM(trough, site->most_freed) - site->most_freed);
        excess += leaked;
        if (excess != site->excess)
            *ARRAY_PUSH(found->excesses) =
                (struct pile_excess){.step = step->step, .site = number, .bytes = excess - site->excess};
        site->excess = excess;
    }
}

static int compare_excesses(const void *a, const void *b)
{
    return ORDER(((const struct pile_excess *)a)->step, ((const struct pile_excess *)b)->step);
}

bool build_up_find(struct block_log *log, uint32_t device, struct build_up_sites *found)
{
    uint32_t step_count = (uint32_t)log->steps->count;
    *found = (struct build_up_sites){
        .sites = alloc_zeroed(log->sites.list.count, sizeof *found->sites),
        .site_count = log->sites.list.count,
    };
    bool *follows_gap = alloc_zeroed(step_count, sizeof *follows_gap);
    follow_sites(log, device, found->sites, follows_gap);
    uint32_t *cycle_ends = alloc_zeroed(step_count, sizeof *cycle_ends);
    for (uint32_t i = step_count; i-- > 0;)
        cycle_ends[i] = i + 1 == step_count || follows_gap[i + 1] ? i + 1 : cycle_ends[i + 1];
    free(follows_gap);

    bool has_any = false;
    for (uint32_t i = 0; i < found->site_count; i++) {
        struct site_course *site = &found->sites[i];
        site->builds_up = builds_up(site);
        if (!site->builds_up)
            continue;
        has_any = true;
        measure_pile(site, cycle_ends);
        list_excesses(found, i);
        found->promoted += promoted_bytes(site);
        found->most_freed += site->most_freed;
    }
    free(cycle_ends);
    ARRAY_SORT(found->excesses, compare_excesses);
    if (!has_any)
        build_up_sites_free(found);
    return has_any;
}

static int compare_site_steps(const void *a, const void *b)
{
    return ORDER(((const struct site_step *)a)->step, ((const struct site_step *)b)->step);
}

bool build_up_has(const struct build_up_sites *found, const struct block *block)
{
    if (!found->sites || block->death == DEATH_IN_ITS_STEP)
        return false;
    const struct site_course *site = &found->sites[block->location.site];
    if (!site->builds_up || block->death == DEATH_IN_A_LATER_STEP)
        return site->builds_up;
    struct site_step key = {.step = block->step};
    const struct site_step *step =
        bsearch(&key, site->steps.items, site->steps.count, sizeof key, compare_site_steps);
    return step && step->is_open;
}

bool build_up_has_bounded(const struct build_up_sites *found, const struct block *block)
{
    return build_up_has(found, block) && found->sites[block->location.site].excess == 0;
}

bool build_up_has_idle(const struct build_up_sites *found, const struct block *block)
{
    if (!build_up_has(found, block) || found->sites[block->location.site].serves_backward)
        return false;
    return block->death == DEATH_IN_A_LATER_STEP || build_up_has_bounded(found, block);
}

void build_up_sites_free(struct build_up_sites *found)
{
    for (size_t i = 0; i < found->site_count; i++)
        free(found->sites[i].steps.items);
    free(found->sites);
    free(found->excesses.items);
    *found = (struct build_up_sites){0};
}

/* What it costs */

/* The bytes of the build-up's live blocks. */
struct pile {
    int64_t requested;
    int64_t idle;
    int64_t waiting; /* the idle ones from earlier steps; a step needs its own in any case */

    /* These are about the step under way. */
    bool follows_gap;
    int64_t older_freed; /* in no known block */
    int64_t others_gain; /* of the sites that do not build up */
};

/* `sign` is 1 for a birth and -1 for a death. */
static void change_pile(struct pile *pile, const struct build_up_sites *found, const struct block *block,
                        int sign, size_t step)
{
    if (build_up_has(found, block))
        pile->requested += sign * slack_requested_size(block);
    if (!build_up_has_idle(found, block))
        return;
    pile->idle += sign * block->size;
    if (block->step < step)
        pile->waiting += sign * block->size;
}

/* Applies the changes before `time`. Returns the highest that the level was without the waiting blocks. */
static int64_t follow_pile(struct replay *replay, uint32_t device, const struct build_up_sites *found,
                           struct pile *pile, size_t step, int64_t time)
{
    int64_t highest = replay->devices[device].level - pile->waiting;
    while (replay_step(replay, time - 1)) {
        if (replay->change.event.device != device)
            continue;
        ARRAY_EACH (block, replay->died)
            change_pile(pile, found, block, -1, step);
        if (replay->born)
            change_pile(pile, found, replay->born, 1, step);

        const struct block *block = replay->died.count > 0 ? replay->died.items : replay->born;
        int64_t bytes = replay->change.after - replay->change.before;
        if (replay->change.kind == CHANGE_RESTARTED)
            pile->follows_gap = true;
        else if (replay->change.kind == CHANGE_REAL && !block)
            pile->older_freed -= bytes;
        else if (replay->change.kind == CHANGE_REAL && !found->sites[block->location.site].builds_up)
            pile->others_gain += bytes;
        highest = MAXIMUM(highest, replay->change.after - pile->waiting);
    }
    return highest;
}

/* A cycle starts with a pile that is in no known block. It shows as older memory that is freed and not
 * replaced, of which `most` bytes count. `piles` are as each step left them. */
static void take_out_older_piles(const struct pile *piles, size_t count, int64_t most,
                                 struct step_levels *levels)
{
    int64_t freed_later = 0;
    for (size_t step = count; step-- > 0;) {
        const struct pile *pile = &piles[step];
        levels[step].end -= freed_later;
        freed_later += MAXIMUM(pile->older_freed - MAXIMUM(pile->others_gain, 0), 0);
        freed_later = MINIMUM(freed_later, most);
        levels[step].start -= freed_later;
        if (pile->follows_gap)
            freed_later = 0;
    }
}

struct build_up build_up_measure(struct block_log *log, uint32_t device, const struct build_up_sites *found,
                                 struct step_levels *levels)
{
    struct replay replay;
    replay_open(&replay, log, (struct replay_options){.by = BY_DEFAULT});
    struct build_up worst = {0};
    struct pile pile = {0};
    int64_t excess = 0;
    size_t next_excess = 0;
    struct pile *piles = alloc_zeroed(log->steps->count, sizeof *piles);
    for (size_t step = 0; step < log->steps->count; step++) {
        const struct record *span = &log->steps->items[step];
        pile = (struct pile){.requested = pile.requested, .idle = pile.idle, .waiting = pile.idle};
        follow_pile(&replay, device, found, &pile, step, span->time);
        levels[step].start -= pile.requested - excess;
        int64_t added = levels[step].peak - follow_pile(&replay, device, found, &pile, step, span->span.end);
        for (; next_excess < found->excesses.count && found->excesses.items[next_excess].step == step;
             next_excess++) {
            int64_t bytes = found->excesses.items[next_excess].bytes;
            excess += bytes;
            /* The excess of an earlier cycle's open steps has become older memory in the gap. */
            if (pile.follows_gap && bytes < 0)
                levels[step].start += bytes;
        }
        levels[step].end -= pile.requested - excess;
        piles[step] = pile;

        bool matters = added >= MIB && added >= levels[step].peak / 100;
        if (matters && added > worst.added)
            worst = (struct build_up){.added = added, .step = step};
    }
    replay_close(&replay);
    take_out_older_piles(piles, log->steps->count, found->most_freed, levels);
    free(piles);
    return worst;
}
