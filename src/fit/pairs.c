#include "fit/pairs.h"

#include <stdlib.h>

enum {
    MOST_SKIPS = 2048,         /* in one search; it takes their square in time and memory */
    MATCHES_TO_BE_SURE = 32,   /* in a row, after which a search ends */
    ALLOWANCE_PER_BLOCK = 256, /* of the searches' time, in comparisons */
    SITE_LOOKAHEAD = 8,
};

struct item {
    const struct history_block *block;
    uint32_t site; /* 0 for older memory, whatever its role */
    uint32_t place;
};

typedef ARRAY(struct item) item_list;

/* How many items of each run lie before a point of the alignment. */
struct point_in_runs {
    size_t smaller;
    size_t larger;
};

struct aligner {
    const struct size_pair *sizes;
    item_list smaller;
    item_list larger;
    struct point_in_runs at;  /* all before it is settled */
    struct point_in_runs end; /* of the present step */
    int64_t allowance;
    ARRAY(int32_t) reach; /* see reach_of */
    struct pairs pairs;
};

static item_list list_items(const struct history *history)
{
    item_list items = {0};
    ARRAY_RESERVE(items, history->blocks.count);
    for (uint32_t place = 0; place < history->events.count; place++) {
        const struct history_event *event = &history->events.items[place];
        if (event->kind != EVENT_ALLOCATE && !history_is_free(event))
            continue;
        const struct history_block *block = &history->blocks.items[event->block];
        struct item item = {.block = block, .place = place};
        if (block->origin == ORIGIN_RECORDED && event->kind == EVENT_ALLOCATE) {
            item.site = block->site;
            *ARRAY_PUSH(items) = item;
        } else if (block->origin == ORIGIN_OLDER && history_is_free(event)) {
            *ARRAY_PUSH(items) = item;
        }
    }
    return items;
}

static bool matches(const struct aligner *aligner, const struct item *smaller, const struct item *larger)
{
    return smaller->site == larger->site && guesses_may_follow(aligner->sizes, smaller->block, larger->block);
}

/* The matches in a row from that point on, up to `most`. */
static size_t count_matches(const struct aligner *aligner, struct point_in_runs from, size_t most)
{
    most = MINIMUM(most, aligner->end.smaller - from.smaller);
    most = MINIMUM(most, aligner->end.larger - from.larger);
    size_t count = 0;
    while (count < most && matches(aligner, &aligner->smaller.items[from.smaller + count],
                                   &aligner->larger.items[from.larger + count]))
        count++;
    return count;
}

static void pair_next(struct aligner *aligner)
{
    *ARRAY_PUSH(aligner->pairs.list) =
        (struct pair){.smaller = aligner->smaller.items[aligner->at.smaller].place,
                      .larger = aligner->larger.items[aligner->at.larger].place};
    aligner->at.smaller++;
    aligner->at.larger++;
}

/* Settles all up to `until`, among which nothing matches. */
static void pair_by_site(struct aligner *aligner, struct point_in_runs until)
{
    while (aligner->at.larger < until.larger) {
        uint32_t site = aligner->larger.items[aligner->at.larger].site;
        size_t end = MINIMUM(until.smaller, aligner->at.smaller + SITE_LOOKAHEAD);
        size_t found = aligner->at.smaller;
        while (found < end && aligner->smaller.items[found].site != site)
            found++;
        if (found < end) {
            aligner->at.smaller = found;
            pair_next(aligner);
        } else {
            aligner->at.larger++;
        }
    }
    aligner->at = until;
}

/* The search is Myers's. A path skips items of either run, and takes all matches in between. Of those with
 * `skips` skips, `of_smaller` of them in the smaller run, this is the most matches that any has; -1 if none
 * stays within the step. */
static int32_t *reach_of(const struct aligner *aligner, size_t skips, size_t of_smaller)
{
    return &aligner->reach.items[skips * (skips + 1) / 2 + of_smaller];
}

static struct point_in_runs point_of(const struct aligner *aligner, size_t skips, size_t of_smaller,
                                     int32_t matched)
{
    return (struct point_in_runs){.smaller = aligner->at.smaller + of_smaller + (size_t)matched,
                                  .larger = aligner->at.larger + skips - of_smaller + (size_t)matched};
}

/* The matches of the best path with one skip less, whose own `of_smaller` it leaves in that variable. */
static int32_t find_path_before(const struct aligner *aligner, size_t skips, size_t *of_smaller)
{
    int32_t best = -1;
    size_t now = *of_smaller;
    for (size_t before = now > 0 ? now - 1 : 0; before <= now && before < skips; before++) {
        int32_t matched = *reach_of(aligner, skips - 1, before);
        if (matched <= best)
            continue;
        struct point_in_runs point = point_of(aligner, skips, now, matched);
        if (point.smaller <= aligner->end.smaller && point.larger <= aligner->end.larger) {
            best = matched;
            *of_smaller = before;
        }
    }
    return best;
}

static void follow_path(struct aligner *aligner, size_t skips, size_t of_smaller)
{
    struct run_of_matches {
        struct point_in_runs from;
        int32_t count;
    };
    ARRAY(struct run_of_matches) runs = {0};
    struct point_in_runs end = point_of(aligner, skips, of_smaller, *reach_of(aligner, skips, of_smaller));
    for (; skips > 0; skips--) {
        size_t now = of_smaller;
        int32_t before = find_path_before(aligner, skips, &of_smaller);
        struct run_of_matches run = {.from = point_of(aligner, skips, now, before),
                                     .count = *reach_of(aligner, skips, now) - before};
        if (run.count > 0)
            *ARRAY_PUSH(runs) = run;
    }
    for (size_t i = runs.count; i > 0; i--) {
        pair_by_site(aligner, runs.items[i - 1].from);
        for (int32_t paired = 0; paired < runs.items[i - 1].count; paired++)
            pair_next(aligner);
    }
    pair_by_site(aligner, end);
    free(runs.items);
}

/* Settles the items from a mismatch up to where the runs agree again, or else the rest of the step. */
static void pass_mismatch(struct aligner *aligner)
{
    ARRAY_RESERVE(aligner->reach, 1);
    *reach_of(aligner, 0, 0) = 0;
    for (size_t skips = 1; skips <= MOST_SKIPS && aligner->allowance > 0; skips++) {
        ARRAY_RESERVE(aligner->reach, (skips + 1) * (skips + 2) / 2);
        for (size_t of_smaller = 0; of_smaller <= skips; of_smaller++) {
            size_t unused = of_smaller;
            int32_t *reach = reach_of(aligner, skips, of_smaller);
            *reach = find_path_before(aligner, skips, &unused);
            aligner->allowance--;
            if (*reach < 0)
                continue;
            size_t count =
                count_matches(aligner, point_of(aligner, skips, of_smaller, *reach), MATCHES_TO_BE_SURE);
            aligner->allowance -= (int64_t)count;
            *reach += (int32_t)count;
            struct point_in_runs point = point_of(aligner, skips, of_smaller, *reach);
            bool is_at_end = point.smaller == aligner->end.smaller && point.larger == aligner->end.larger;
            if (count == MATCHES_TO_BE_SURE || is_at_end) {
                follow_path(aligner, skips, of_smaller);
                return;
            }
        }
    }
    pair_by_site(aligner, aligner->end);
}

static void align_step(struct aligner *aligner)
{
    while (aligner->at.smaller < aligner->end.smaller && aligner->at.larger < aligner->end.larger) {
        if (count_matches(aligner, aligner->at, 1) > 0)
            pair_next(aligner);
        else
            pass_mismatch(aligner);
    }
    aligner->at = aligner->end;
}

static size_t end_of_step(const item_list *items, size_t from, size_t step)
{
    while (from < items->count && items->items[from].block->step <= step)
        from++;
    return from;
}

static uint32_t place_of_item(const item_list *items, size_t item, const struct history *history)
{
    return item < items->count ? items->items[item].place : (uint32_t)history->events.count;
}

struct pairs pairs_find(const struct recorded_device *smaller, const struct recorded_device *larger,
                        const struct size_pair *sizes)
{
    struct aligner aligner = {
        .sizes = sizes, .smaller = list_items(&smaller->history), .larger = list_items(&larger->history)};
    aligner.allowance = (int64_t)(aligner.smaller.count + aligner.larger.count) * ALLOWANCE_PER_BLOCK +
                        (int64_t)MOST_SKIPS * MOST_SKIPS;
    size_t common_steps = MINIMUM(smaller->step_count, larger->step_count);
    for (size_t step = 0; step < common_steps; step++) {
        aligner.end.smaller = end_of_step(&aligner.smaller, aligner.at.smaller, step);
        aligner.end.larger = end_of_step(&aligner.larger, aligner.at.larger, step);
        align_step(&aligner);
    }
    if (common_steps == 0 || smaller->step_count == larger->step_count) {
        aligner.end =
            (struct point_in_runs){.smaller = aligner.smaller.count, .larger = aligner.larger.count};
        align_step(&aligner);
    }
    aligner.pairs.end = (struct pair){
        .smaller = place_of_item(&aligner.smaller, aligner.at.smaller, &smaller->history),
        .larger = place_of_item(&aligner.larger, aligner.at.larger, &larger->history),
    };
    free(aligner.smaller.items);
    free(aligner.larger.items);
    free(aligner.reach.items);
    return aligner.pairs;
}
