#include "memory/build_up.h"

#include "base/order.h"
#include "base/units.h"
#include "blocks/passes.h"
#include "blocks/replay.h"
#include "memory/slack.h"

#include <stdlib.h>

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

/* What has become of a site's blocks that outlive their step. Steps are places in the log's list. */
struct site_course {
    /* These are about the step under way. */
    bool is_touched;
    int64_t change;        /* in the number of live blocks */
    int64_t freed;         /* blocks */
    int64_t freed_late;    /* those of them from before the last step; a loop's variables last for one */
    uint32_t oldest_freed; /* the step of its birth */

    uint32_t rises; /* the steps since the last collection that left more blocks */
    uint32_t last_rise;
    uint32_t rise_before;
    uint32_t collections;
    uint32_t last_collection;
    uint32_t longest_wait; /* the most steps from a block's birth to its collection */
    int64_t collected;     /* blocks */
    int64_t freed_singly;  /* those that were freed late, but in no collection */
    bool serves_backward;

    bool builds_up;
    uint32_t first_open_step;
};

typedef ARRAY(uint32_t) site_numbers;

static struct site_course *touch_site(struct site_course *sites, const struct block *block,
                                      site_numbers *touched)
{
    struct site_course *site = &sites[block->location.site];
    if (!site->is_touched)
        *ARRAY_PUSH(*touched) = block->location.site;
    site->is_touched = true;
    return site;
}

static void count_free(struct site_course *site, const struct block *block, uint32_t step)
{
    if (site->freed == 0 || block->step < site->oldest_freed)
        site->oldest_freed = block->step;
    if (block->step + 1 < step)
        site->freed_late++;
    site->freed++;
    site->change--;
}

static void end_step(struct site_course *site, uint32_t step)
{
    bool had_grown = site->rises >= 2 && site->rise_before >= site->oldest_freed;
    if (site->change > 0) {
        site->rises++;
        site->rise_before = site->last_rise;
        site->last_rise = step;
    }
    if (site->change < 0 && had_grown) {
        site->collected += site->freed;
        site->collections++;
        site->last_collection = step;
        site->longest_wait = MAXIMUM(site->longest_wait, step - site->oldest_freed);
        site->rises = 0;
    } else {
        site->freed_singly += site->freed_late;
    }
    site->is_touched = false;
    site->change = 0;
    site->freed = 0;
    site->freed_late = 0;
}

static void follow_sites(struct block_log *log, uint32_t device, struct build_up_sites *found)
{
    struct replay replay;
    replay_open(&replay, log, (struct replay_options){.by = BY_DEFAULT});
    struct passes passes;
    passes_open(&passes, log->trace);
    site_numbers touched = {0};
    for (uint32_t step = 0; step < log->steps->count; step++) {
        while (replay_step(&replay, log->steps->items[step].span.end - 1)) {
            const struct change *change = &replay.change;
            if (change->event.device == device && change->kind == CHANGE_RESTARTED)
                found->last_cycle_step = step;
            if (change->event.device != device || change->kind != CHANGE_REAL)
                continue;
            bool in_backward = passes_at(&passes, change->event.time).in_backward;
            ARRAY_EACH (block, replay.died) {
                if (block->death != DEATH_IN_A_LATER_STEP)
                    continue;
                struct site_course *site = touch_site(found->sites, block, &touched);
                count_free(site, block, step);
                site->serves_backward = site->serves_backward || in_backward;
            }
            if (replay.born && replay.born->death != DEATH_IN_ITS_STEP) {
                struct site_course *site = touch_site(found->sites, replay.born, &touched);
                site->change++;
                site->serves_backward = site->serves_backward || in_backward;
            }
        }
        ARRAY_EACH (number, touched)
            end_step(&found->sites[*number], step);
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

bool build_up_find(struct block_log *log, uint32_t device, struct build_up_sites *found)
{
    uint32_t step_count = (uint32_t)log->steps->count;
    *found = (struct build_up_sites){
        .first_open_step = step_count,
        .sites = alloc_zeroed(log->sites.list.count, sizeof *found->sites),
    };
    follow_sites(log, device, found);

    bool has_any = false;
    for (size_t i = 0; i < log->sites.list.count; i++) {
        struct site_course *site = &found->sites[i];
        site->builds_up = builds_up(site);
        if (!site->builds_up)
            continue;
        has_any = true;
        /* A block of the step before a collection may still have been in use at it. */
        site->first_open_step = MINIMUM(site->last_collection - 1, step_count - site->longest_wait);
        found->first_open_step = MINIMUM(found->first_open_step, site->first_open_step);
    }
    if (!has_any)
        build_up_sites_free(found);
    return has_any;
}

bool build_up_has(const struct build_up_sites *found, const struct block *block)
{
    if (!found->sites || block->death == DEATH_IN_ITS_STEP)
        return false;
    const struct site_course *site = &found->sites[block->location.site];
    bool may_be_freed_unseen = block->step >= site->first_open_step || block->step < found->last_cycle_step;
    return site->builds_up && (block->death == DEATH_IN_A_LATER_STEP || may_be_freed_unseen);
}

bool build_up_has_idle(const struct build_up_sites *found, const struct block *block)
{
    return build_up_has(found, block) && !found->sites[block->location.site].serves_backward;
}

void build_up_sites_free(struct build_up_sites *found)
{
    free(found->sites);
    *found = (struct build_up_sites){0};
}

/* What it costs */

/* The bytes of the build-up's live blocks. */
struct pile {
    int64_t requested;
    int64_t idle;
    int64_t waiting; /* the idle ones from earlier steps; a step needs its own in any case */
};

/* `sign` is 1 for a birth and -1 for a death. */
static void change_pile(struct pile *pile, const struct build_up_sites *found, const struct block *block,
                        int sign, size_t step)
{
    if (build_up_has(found, block))
        pile->requested += sign * (block->size - slack_of_block(block->size, block->requested));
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
        highest = MAXIMUM(highest, replay->change.after - pile->waiting);
    }
    return highest;
}

struct build_up build_up_measure(struct block_log *log, uint32_t device, const struct build_up_sites *found,
                                 struct step_levels *levels)
{
    struct replay replay;
    replay_open(&replay, log, (struct replay_options){.by = BY_DEFAULT});
    struct build_up worst = {0};
    struct pile pile = {0};
    for (size_t step = 0; step < log->steps->count; step++) {
        const struct record *span = &log->steps->items[step];
        pile.waiting = pile.idle;
        follow_pile(&replay, device, found, &pile, step, span->time);
        levels[step].start -= pile.requested;
        int64_t added = levels[step].peak - follow_pile(&replay, device, found, &pile, step, span->span.end);
        levels[step].end -= pile.requested;

        bool matters = added >= MIB && added >= levels[step].peak / 100;
        if (matters && added > worst.added)
            worst = (struct build_up){.added = added, .step = step};
    }
    replay_close(&replay);
    return worst;
}
