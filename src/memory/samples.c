#include "memory/samples.h"

#include "base/map.h"
#include "base/order.h"
#include "blocks/pairing.h"
#include "blocks/sites.h"
#include "memory/explain.h"
#include "model/pytorch.h"

#include <stdlib.h>

/* What a block's tag stands for. */
struct origin {
    uint32_t owner;
    uint32_t op;
};

struct device_survey {
    struct device_atlas *result; /* NULL for a device that is not shown */
    uint64_t peak_position;
    uint64_t serial_at_peak; /* 0 until the peak has come */
    size_t most_blocks;
    bool is_cut; /* the first `most_blocks` of its blocks are sorted, and others were dropped for them */
    int64_t roles[ROLE_COUNT];
    ARRAY(struct owner_share) holders; /* those that hold anything, in no order */
    struct map places;                 /* from an owner to its place among those */
};

struct survey {
    const struct trace *trace;
    struct atlas *atlas;
    struct naming naming;
    struct lifetimes lifetimes;
    struct frame_finder *finder;
    struct device_survey *devices; /* by the trace's number */
    ARRAY(struct origin) origins;  /* by tag */
    struct map tags;               /* from an origin */
    struct buffer scratch;
};

unsigned atlas_wants(void)
{
    return WANT_MEMORY | grouping_wants(BY_STACK);
}

/* Owners */

static void move_bytes(const struct survey *survey, struct device_survey *device, const struct block *block,
                       int64_t bytes)
{
    device->roles[roles_of_block(survey->naming.roles, block)] += bytes;
    uint32_t owner = survey->origins.items[block->tag].owner;
    uint32_t place = map_get(&device->places, owner);
    if (place >= device->holders.count) {
        map_put(&device->places, owner, (uint32_t)device->holders.count);
        *ARRAY_PUSH(device->holders) = (struct owner_share){.owner = owner, .bytes = bytes};
        return;
    }
    device->holders.items[place].bytes += bytes;
    if (device->holders.items[place].bytes != 0)
        return;
    device->holders.items[place] = ARRAY_LAST(device->holders);
    map_put(&device->places, device->holders.items[place].owner, place);
    map_remove(&device->places, owner);
    device->holders.count--;
}

static void keep_stack_if_largest(struct atlas *atlas, uint32_t owner, int64_t size, struct frames frames)
{
    while (atlas->stacks.count <= owner)
        *ARRAY_PUSH(atlas->stacks) = (struct owner_stack){0};
    struct owner_stack *stack = &atlas->stacks.items[owner];
    if (size <= stack->size)
        return;
    stack->size = size;
    stack->frames.count = 0;
    ARRAY_EACH (frame, *frames.own)
        if (grouping_is_worth_showing(frame) && frame->kind != STACK_FRAME_STEP &&
            !pytorch_is_start_up_frame(frame->name))
            *ARRAY_PUSH(stack->frames) = names_add(&atlas->texts, grouping_lasting_name(frame));
}

static uint32_t number_owner(struct survey *survey, struct frames frames, enum role role)
{
    return names_add(&survey->atlas->texts,
                     grouping_owner(survey->naming.by, frames, role, &survey->scratch));
}

static void take_birth(struct survey *survey, struct device_survey *device, struct block *block)
{
    struct frames frames = frames_at(survey->finder, block->birth);
    const struct stack_frame *op = grouping_operator(frames);
    struct origin origin = {
        .owner = number_owner(survey, frames, roles_of_block(survey->naming.roles, block)), .op = NAME_NONE};
    if (op)
        origin.op = names_add(&survey->atlas->texts, slice_of(op->name));
    block->tag = map_get(&survey->tags, map_pair(origin.owner, origin.op));
    if (block->tag >= survey->origins.count) {
        block->tag = (uint32_t)survey->origins.count;
        map_put(&survey->tags, map_pair(origin.owner, origin.op), block->tag);
        *ARRAY_PUSH(survey->origins) = origin;
    }
    keep_stack_if_largest(survey->atlas, origin.owner, block->size, frames);
    move_bytes(survey, device, block, block->size);
}

/* Blocks */

static int compare_blocks(const void *a, const void *b)
{
    const struct kept_block *first = a;
    const struct kept_block *second = b;
    if (first->is_at_peak != second->is_at_peak)
        return first->is_at_peak ? -1 : 1;
    if (first->size != second->size)
        return ORDER(second->size, first->size);
    return ORDER(first->serial, second->serial);
}

static void drop_smallest_blocks(struct device_survey *device)
{
    kept_block_list *blocks = &device->result->blocks;
    ARRAY_SORT(*blocks, compare_blocks);
    blocks->count = MINIMUM(blocks->count, device->most_blocks);
}

static void offer_block(const struct survey *survey, struct device_survey *device, const struct block *block,
                        uint64_t death)
{
    struct device_atlas *result = device->result;
    /* No moment has come since its birth. */
    if (result->censuses.count == 0 || block->serial >= ARRAY_LAST(result->censuses).next_serial)
        return;
    struct origin origin = survey->origins.items[block->tag];
    struct kept_block kept = {
        .size = block->size,
        .time = block->birth.time == BEFORE_THE_HISTORY ? UNKNOWN
                                                        : block->birth.time - trace_origin(survey->trace),
        .serial = block->serial,
        .death = death,
        .owner = origin.owner,
        .op = origin.op,
        .role = roles_of_block(survey->naming.roles, block),
        .is_at_peak = block->serial < device->serial_at_peak,
    };
    if (device->is_cut && compare_blocks(&kept, &result->blocks.items[device->most_blocks - 1]) > 0)
        return;
    *ARRAY_PUSH(result->blocks) = kept;
    if (result->blocks.count == 2 * device->most_blocks) {
        drop_smallest_blocks(device);
        device->is_cut = true;
    }
}

static void offer_live_blocks(const struct survey *survey, uint32_t number, uint64_t death)
{
    const block_list *blocks = lifetimes_slots(&survey->lifetimes, number);
    ARRAY_EACH (block, *blocks)
        if (block->size > 0)
            offer_block(survey, &survey->devices[number], block, death);
}

/* Moments */

static bool holds_more(const struct owner_share *first, const struct owner_share *second)
{
    return first->bytes != second->bytes ? first->bytes > second->bytes : first->owner < second->owner;
}

static void list_largest_owners(const struct device_survey *device, struct census *census)
{
    size_t listed = 0;
    ARRAY_EACH (holder, device->holders) {
        if (listed == MOST_OWNERS_OF_A_MOMENT && !holds_more(holder, &census->owners[listed - 1]))
            continue;
        listed = MINIMUM(listed + 1, MOST_OWNERS_OF_A_MOMENT);
        size_t place = listed - 1;
        for (; place > 0 && holds_more(holder, &census->owners[place - 1]); place--)
            census->owners[place] = census->owners[place - 1];
        census->owners[place] = *holder;
    }
    census->owner_count = (uint32_t)device->holders.count;
}

/* `event` is NULL at the window's start. */
static void take_census(struct survey *survey, uint32_t number, const struct lifetime_event *event)
{
    struct device_survey *device = &survey->devices[number];
    struct census census = {
        .older = lifetimes_older(&survey->lifetimes, number),
        .phase = NAME_NONE,
        .cause = NAME_NONE,
        .next_serial = survey->lifetimes.allocations,
    };
    memcpy(census.roles, device->roles, sizeof census.roles);
    list_largest_owners(device, &census);
    /* A counter's samples lie on no thread, and so in no phase. */
    if (event && !levels_starts_cycle(&event->change) && !survey->trace->has.counters) {
        struct frames frames = frames_at(survey->finder, lifetimes_occasion(&event->change.event));
        census.phase = names_add(&survey->atlas->texts, grouping_phase(frames));
        if (event->born)
            census.cause = survey->origins.items[event->born->tag].owner;
        else if (event->change.kind == CHANGE_FAILED)
            census.cause = number_owner(survey, frames, ROLE_PERSISTENT);
    }
    if (survey->lifetimes.levels.applied == device->peak_position)
        device->serial_at_peak = census.next_serial;
    *ARRAY_PUSH(device->result->censuses) = census;
}

/* The sweep */

/* At a restart the pass forgets its blocks, so they are offered just before. */
static void offer_blocks_before_restart(const struct survey *survey, int64_t until)
{
    const struct levels *levels = &survey->lifetimes.levels;
    const struct restart *restart = levels_next_restart(levels);
    if (restart && restart->time <= until && !restart->continues && survey->devices[restart->device].result)
        offer_live_blocks(survey, restart->device, levels->applied + 1);
}

static void take_event(struct survey *survey, const struct lifetime_event *event)
{
    uint32_t number = event->change.event.device;
    struct device_survey *device = &survey->devices[number];
    uint64_t position = survey->lifetimes.levels.applied;
    if (event->change.kind == CHANGE_RESTARTED) {
        memset(device->roles, 0, sizeof device->roles);
        device->holders.count = 0;
        map_free(&device->places);
    }
    if (event->died) {
        move_bytes(survey, device, event->died, -event->died->size);
        offer_block(survey, device, event->died, position);
    }
    if (event->born)
        take_birth(survey, device, event->born);

    const struct device_atlas *result = device->result;
    size_t taken = result->censuses.count;
    if (taken > 0 && taken < result->stretches.count && result->stretches.items[taken].position == position)
        take_census(survey, number, event);
}

static void sweep_until(struct survey *survey, int64_t until)
{
    for (;;) {
        offer_blocks_before_restart(survey, until);
        struct lifetime_event event;
        if (!lifetimes_step(&survey->lifetimes, until, &event))
            return;
        if (survey->devices[event.change.event.device].result)
            take_event(survey, &event);
    }
}

static void survey_devices(struct survey *survey, struct window window, const struct summary *summary)
{
    for (size_t i = 0; i < summary->devices.count; i++) {
        const struct device_summary *device = &summary->devices.items[i];
        struct device_atlas *result = &survey->atlas->devices.items[i];
        survey->devices[device->number].result = result;
        survey->devices[device->number].peak_position = device->peak_position;
        lifetimes_follow(&survey->lifetimes, device->number);
    }
    sweep_until(survey, window.from - 1);
    ARRAY_EACH (device, summary->devices)
        take_census(survey, device->number, NULL);
    sweep_until(survey, window.to);

    ARRAY_EACH (shown, summary->devices) {
        struct device_survey *device = &survey->devices[shown->number];
        offer_live_blocks(survey, shown->number, UINT64_MAX);
        drop_smallest_blocks(device);
        /* The events run out early only if the store has failed. */
        device->result->stretches.count = device->result->censuses.count;
        free(device->holders.items);
        map_free(&device->places);
    }
}

void atlas_measure(struct trace *trace, struct window window, const struct summary *summary,
                   const struct atlas_request *request, struct atlas *atlas, finding_list *findings)
{
    event_stretch_list *stretches = alloc_zeroed(summary->devices.count, sizeof *stretches);
    stretches_measure(trace, window, summary, request->moments, stretches);
    for (size_t i = 0; i < summary->devices.count; i++)
        *ARRAY_PUSH(atlas->devices) = (struct device_atlas){.stretches = stretches[i]};
    free(stretches);

    explain_warn_of_guesses(trace, summary, findings);
    struct block_roles roles;
    roles_measure(trace, summary, &roles);
    if (!trace->has.counters)
        roles_describe(&roles, findings);
    atlas->by = grouping_settle(trace, BY_DEFAULT, request->skips, findings);
    struct survey survey = {
        .trace = trace,
        .atlas = atlas,
        .naming = {.by = atlas->by, .skips = request->skips, .roles = &roles},
        .finder = frames_open(trace, request->skips),
        .devices = alloc_zeroed(trace->devices.count, sizeof *survey.devices),
    };
    for (size_t i = 0; i < trace->devices.count; i++)
        survey.devices[i].most_blocks = request->moments / MAXIMUM(summary->devices.count, 1) + 1;
    lifetimes_open(&survey.lifetimes, trace);
    survey_devices(&survey, window, summary);

    lifetimes_close(&survey.lifetimes);
    frames_close(survey.finder);
    free(survey.devices);
    free(survey.origins.items);
    map_free(&survey.tags);
    buffer_free(&survey.scratch);
    roles_free(&roles);
}

/* Afterwards */

/* Whether the stretch's moment must stay one: a failed request, or a level that lasts long or to the end. */
static bool is_spared(const event_stretch_list *stretches, size_t place, int64_t long_time)
{
    const struct event_stretch *stretch = &stretches->items[place];
    return stretch->is_failure || place + 1 == stretches->count || stretch[1].from - stretch->to > long_time;
}

static bool coarsen_device(struct device_atlas *device)
{
    /* So few levels can last that long that at least half of the joins are still made. */
    enum { ONE_IN = 4, LONG_IN_MEAN_STRETCHES = 2 * ONE_IN };
    const event_stretch_list *stretches = &device->stretches;
    if (stretches->count == 0)
        return false;
    double duration = (double)(ARRAY_LAST(*stretches).to - stretches->items[0].from);
    int64_t long_time = (int64_t)(duration * MINIMUM(LONG_IN_MEAN_STRETCHES / (double)stretches->count, 1));

    size_t kept = 0;
    bool follows_spared = false;
    for (size_t i = 0; i < stretches->count; i++) {
        const struct event_stretch *stretch = &stretches->items[i];
        bool spares_this = is_spared(stretches, i, long_time);
        /* The first is the baseline, and stays alone. */
        bool is_joined = i % ONE_IN == 2 && !spares_this && !follows_spared;
        follows_spared = spares_this;
        if (!is_joined) {
            device->stretches.items[kept] = *stretch;
            device->censuses.items[kept] = device->censuses.items[i];
            kept++;
        } else if (stretches_join(&device->stretches.items[kept - 1], stretch)) {
            device->censuses.items[kept - 1] = device->censuses.items[i];
        }
    }
    bool has_dropped = kept < device->stretches.count || device->blocks.count > 0;
    device->stretches.count = kept;
    device->censuses.count = kept;
    device->blocks.count = device->blocks.count * (ONE_IN - 1) / ONE_IN;
    return has_dropped;
}

bool atlas_coarsen(struct atlas *atlas)
{
    bool has_dropped = false;
    ARRAY_EACH (device, atlas->devices)
        if (coarsen_device(device))
            has_dropped = true;
    return has_dropped;
}

void atlas_free(struct atlas *atlas)
{
    ARRAY_EACH (device, atlas->devices) {
        free(device->stretches.items);
        free(device->censuses.items);
        free(device->blocks.items);
    }
    free(atlas->devices.items);
    ARRAY_EACH (stack, atlas->stacks)
        free(stack->frames.items);
    free(atlas->stacks.items);
    names_free(&atlas->texts);
    *atlas = (struct atlas){0};
}
