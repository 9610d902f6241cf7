#include "memory/samples.h"

#include "base/map.h"
#include "base/order.h"
#include "blocks/replay.h"
#include "model/levels.h"
#include "model/pytorch.h"
#include "model/wants.h"

#include <stdlib.h>
#include <string.h>

/* Splitting each device's events into ranges. A range ends once it is long enough or has enough events, so a
 * burst gets detail and so does a slow climb. An event whose level lasts long, or to the end, is a moment. */

struct splitter {
    event_range_list *ranges; /* NULL for a device that is not shown */
    int64_t most_events;
    int64_t longest;
    int64_t failures_to_come;
    size_t room_for_failures; /* besides the last */
    struct event_range latest_event;
    struct event_range before_latest; /* the last range as it was, if that event joined it */
};

/* Adds the range that follows it. Returns whether that has the moment of both. */
static bool event_ranges_join(struct event_range *range, const struct event_range *next)
{
    bool is_higher = next->level > range->level;
    struct event_range both = is_higher ? *next : *range;
    both.from = range->from;
    both.to = next->to;
    both.events = range->events + next->events;
    both.lowest = MINIMUM(range->lowest, next->lowest);
    both.last = next->last;
    both.reserved = MAXIMUM(range->reserved, next->reserved);
    *range = both;
    return is_higher;
}

static struct event_range range_of_one_moment(const struct levels *levels, uint32_t device, int64_t time)
{
    struct level level = levels->now[device];
    return (struct event_range){
        .from = time,
        .to = time,
        .time = time,
        .lowest = level.allocated,
        .last = level.allocated,
        .level = level.allocated,
        .reserved = level.reserved,
        .position = levels->applied,
    };
}

static bool has_room(const struct splitter *splitter, const struct event_range *next)
{
    const struct event_range *last = &ARRAY_LAST(*splitter->ranges);
    if (last->events == 0 || last->is_failure || next->is_failure)
        return false;
    return last->events < splitter->most_events && next->time - last->from < splitter->longest;
}

static void make_latest_event_a_moment(struct splitter *splitter)
{
    struct event_range *last = &ARRAY_LAST(*splitter->ranges);
    if (last->events < 2 || last->position == splitter->latest_event.position)
        return;
    *last = splitter->before_latest;
    *ARRAY_PUSH(*splitter->ranges) = splitter->latest_event;
}

static void add_change(struct splitter *splitter, const struct change *change, struct event_range next)
{
    if (change->kind == CHANGE_ASIDE) {
        struct event_range *last = &ARRAY_LAST(*splitter->ranges);
        if (last->reserved == UNKNOWN)
            last->reserved = next.reserved;
        return;
    }
    if (change->kind == CHANGE_FAILED) {
        splitter->failures_to_come--;
        if (splitter->room_for_failures > 0)
            splitter->room_for_failures--;
        else if (splitter->failures_to_come != 0)
            return;
        next.is_failure = true;
        if (change->event.memory.reserved > 0)
            next.reserved = change->event.memory.reserved;
    }
    next.events = 1;
    next.bytes = change->event.memory.bytes;
    if (next.time - splitter->latest_event.time >= splitter->longest)
        make_latest_event_a_moment(splitter);
    splitter->latest_event = next;
    splitter->before_latest = ARRAY_LAST(*splitter->ranges);
    if (has_room(splitter, &next))
        event_ranges_join(&ARRAY_LAST(*splitter->ranges), &next);
    else
        *ARRAY_PUSH(*splitter->ranges) = next;
}

/* Half are shared out evenly, so that a quiet device keeps its shape, and half by the devices' events. */
static double plain_share(const struct summary *summary, const struct device_summary *device,
                          double all_events, size_t most)
{
    return (1 / (double)summary->devices.count + (double)device->events / all_events) / 2 * (double)most;
}

/* By the summary's order. What quiet devices cannot use goes to the others. The caller frees the result. */
static int64_t *share_out(const struct summary *summary, size_t most)
{
    double all_events = 1;
    ARRAY_EACH (device, summary->devices)
        all_events += (double)device->events;

    double spare = 0;
    double lacking = 1;
    ARRAY_EACH (device, summary->devices) {
        double surplus = plain_share(summary, device, all_events, most) - (double)device->events;
        spare += MAXIMUM(surplus, 0);
        lacking += MAXIMUM(-surplus, 0);
    }
    int64_t *shares = alloc_zeroed(summary->devices.count, sizeof *shares);
    for (size_t i = 0; i < summary->devices.count; i++) {
        const struct device_summary *device = &summary->devices.items[i];
        double share = plain_share(summary, device, all_events, most);
        share += spare * MAXIMUM((double)device->events - share, 0) / lacking;
        shares[i] = MAXIMUM((int64_t)share, 2);
    }
    return shares;
}

static size_t failures_for_each_device(const struct summary *summary)
{
    size_t failing = 0;
    ARRAY_EACH (device, summary->devices)
        if (device->failures > 0)
            failing++;
    return MAXIMUM(MOST_KEPT_FAILURES / MAXIMUM(failing, 1), 2);
}

/* Fills one empty list of `ranges` for each device of the summary. They have about `most` in all, and never
 * many more than one and a half times that. Where that allows it, there is one for each event. */
static void event_ranges_measure(struct trace *trace, struct window window, const struct summary *summary,
                                 size_t most, event_range_list *ranges)
{
    int64_t origin = trace_origin(trace);
    struct window drawn = window_around_memory(trace, window);
    struct levels levels;
    levels_open(&levels, trace);
    levels_skip_to(&levels, window.from);

    int64_t *shares = share_out(summary, most);
    size_t failures = failures_for_each_device(summary);
    struct splitter *splitters = alloc_zeroed(trace->devices.count, sizeof *splitters);
    for (size_t i = 0; i < summary->devices.count; i++) {
        const struct device_summary *device = &summary->devices.items[i];
        /* Either rule can end half of them. */
        int64_t half = shares[i] / 2;
        splitters[device->number] = (struct splitter){
            .ranges = &ranges[i],
            .most_events = device->events <= 2 * half ? 1 : device->events / half + 1,
            .longest = (drawn.to - drawn.from) / half + 1,
            .failures_to_come = device->failures,
            .room_for_failures = failures - 1,
        };
        *ARRAY_PUSH(ranges[i]) = range_of_one_moment(&levels, device->number, drawn.from - origin);
    }

    int64_t allocations = 0;
    struct change change;
    while (levels_step(&levels, window.to, &change)) {
        if (change.kind == CHANGE_REAL && change.event.memory.bytes > 0)
            allocations++;
        struct splitter *splitter = &splitters[change.event.device];
        if (!splitter->ranges)
            continue;
        /* A failed request or a cycle's start can lie before the first allocation. */
        int64_t time = MAXIMUM(change.event.time, drawn.from) - origin;
        struct event_range next = range_of_one_moment(&levels, change.event.device, time);
        next.allocations = allocations;
        add_change(splitter, &change, next);
    }
    ARRAY_EACH (device, summary->devices)
        make_latest_event_a_moment(&splitters[device->number]);
    levels_close(&levels);
    free(splitters);
    free(shares);
}

/* Samples */

/* One of the replay's owners. */
struct sampled_owner {
    uint32_t text;
    bool is_listed; /* among the device's `holders` */
};

struct device_sampler {
    struct device_samples *result; /* NULL for a device that is not shown */
    uint64_t peak_position;
    uint64_t serial_at_peak; /* 0 until the peak has come */
    bool is_cut; /* the first `most_blocks` of its blocks are sorted, and others were dropped for them */
    ARRAY(struct sampled_owner) owners; /* by the replay's number */
    ARRAY(uint32_t) holders;            /* those that have held anything since the last moment, in no order */
};

struct sampler {
    struct samples *samples;
    const struct block_log *log;
    struct replay replay;
    struct device_sampler *devices; /* by the trace's number */
    size_t most_blocks;             /* for each of them */
    uint32_t *op_texts;             /* by site: the text of its operator plus 1, or 0 until it has a block */
    struct map frame_numbers;       /* from a caller and a text to their place in the samples' `frames` */
    struct names seen_frames;
    ARRAY(bool) is_start_up; /* for each of those */
    frame_list frames;       /* scratch space */
    struct buffer scratch;
};

unsigned samples_wants(void)
{
    return WANT_MEMORY | grouping_wants(BY_STACK);
}

/* Blocks */

/* Gives the owner and the operator of the block that was just born their texts. */
static void add_birth(struct sampler *sampler, uint32_t number)
{
    struct samples *samples = sampler->samples;
    struct device_sampler *device = &sampler->devices[number];
    const struct sites *sites = &sampler->log->sites;
    const struct block *block = sampler->replay.born;
    if (block->owner >= device->owners.count) {
        struct slice name = names_slice(&sampler->replay.devices[number].owner_names, block->owner);
        *ARRAY_PUSH(device->owners) = (struct sampled_owner){.text = names_add(&samples->texts, name)};
    }
    struct sampled_owner *owner = &device->owners.items[block->owner];
    if (!owner->is_listed)
        *ARRAY_PUSH(device->holders) = block->owner;
    owner->is_listed = true;

    uint32_t op = sites->list.items[block->location.site].op;
    if (op != NAME_NONE && sampler->op_texts[block->location.site] == 0)
        sampler->op_texts[block->location.site] =
            1 + names_add(&samples->texts, names_slice(&sites->trace->names, op));
}

/* Each name is matched once, since thousands of stacks share it. */
static bool is_start_up_frame(struct sampler *sampler, struct slice name)
{
    uint32_t number = names_add(&sampler->seen_frames, name);
    if (number == sampler->is_start_up.count)
        *ARRAY_PUSH(sampler->is_start_up) = pytorch_is_start_up_frame(name.data);
    return sampler->is_start_up.items[number];
}

/* Adds the frames that the samples lack of the location's stack, and returns the innermost. */
static uint32_t keep_stack(struct sampler *sampler, struct location location)
{
    enum { DEEPEST_STACK = 48 };
    struct samples *samples = sampler->samples;
    frame_list *frames = &sampler->frames;
    sites_list_frames(&sampler->log->sites, location, frames);
    uint32_t innermost = NAME_NONE;
    for (size_t i = frames->count - MINIMUM(frames->count, DEEPEST_STACK); i < frames->count; i++) {
        const struct frame *frame = &frames->items[i];
        if (frame->kind == FRAME_STEP || is_start_up_frame(sampler, frame->name))
            continue;
        struct kept_frame kept = {.text = names_add(&samples->texts, frame->name), .caller = innermost};
        uint64_t key = map_pair(kept.caller, kept.text);
        innermost = map_get(&sampler->frame_numbers, key);
        if (innermost == MAP_NONE) {
            innermost = (uint32_t)samples->frames.count;
            map_put(&sampler->frame_numbers, key, innermost);
            *ARRAY_PUSH(samples->frames) = kept;
        }
    }
    return innermost;
}

/* Most blocks share their location with many others. The map holds places of blocks, since it cannot hold a
 * frame of NAME_NONE. */
static void keep_stacks(struct sampler *sampler, kept_block_list *blocks)
{
    struct map places = {0};
    ARRAY_EACH (block, *blocks) {
        uint64_t key = map_pair(block->location.site, block->location.annotations);
        uint32_t earlier = map_put(&places, key, (uint32_t)(block - blocks->items));
        block->frame =
            earlier == MAP_NONE ? keep_stack(sampler, block->location) : blocks->items[earlier].frame;
    }
    map_free(&places);
}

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

static void drop_smallest_blocks(kept_block_list *blocks, size_t most)
{
    ARRAY_SORT(*blocks, compare_blocks);
    blocks->count = MINIMUM(blocks->count, most);
}

/* Keeps a block whose death is now known, if some moment shows it and it is among the largest. */
static void offer_block(const struct sampler *sampler, struct device_sampler *device,
                        const struct block *block, uint64_t death)
{
    struct device_samples *result = device->result;
    if (result->live.count == 0 || block->serial >= ARRAY_LAST(result->live).next_serial)
        return;

    uint32_t op_text = sampler->op_texts[block->location.site];
    struct kept_block kept = {
        .size = block->size,
        .time =
            block->birth == BEFORE_THE_HISTORY ? UNKNOWN : block->birth - trace_origin(sampler->log->trace),
        .serial = block->serial,
        .death = death,
        .owner = device->owners.items[block->owner].text,
        .op = op_text == 0 ? NAME_NONE : op_text - 1,
        .location = block->location,
        .role = block->role,
        .is_at_peak = block->serial < device->serial_at_peak,
    };
    if (device->is_cut && compare_blocks(&kept, &result->blocks.items[sampler->most_blocks - 1]) > 0)
        return;
    *ARRAY_PUSH(result->blocks) = kept;
    if (result->blocks.count == 2 * sampler->most_blocks) {
        drop_smallest_blocks(&result->blocks, sampler->most_blocks);
        device->is_cut = true;
    }
}

/* Moments */

static bool holds_more(const struct owner_share *first, const struct owner_share *second)
{
    return first->bytes != second->bytes ? first->bytes > second->bytes : first->owner < second->owner;
}

static size_t count_owners_to_list(const struct samples *samples, const struct live_memory *live)
{
    size_t most = live->is_peak ? samples->most_owners_at_peak : samples->most_owners;
    return live->owner_count <= most ? live->owner_count : MINIMUM(live->owner_count, LARGEST_OWNERS);
}

/* This also drops the owners that hold nothing from the device's holders. */
static void list_owners(const struct samples *samples, struct device_sampler *device,
                        const struct device_totals *totals, struct live_memory *live)
{
    ARRAY_EACH (number, device->holders) {
        bool holds = totals->owners.items[*number] != 0;
        device->owners.items[*number].is_listed = holds;
        if (holds) {
            device->holders.items[live->owner_count] = *number;
            live->owner_count++;
        }
    }
    device->holders.count = live->owner_count;

    size_t wanted = count_owners_to_list(samples, live);
    struct owner_share *listed = alloc_zeroed(wanted, sizeof *listed);
    size_t count = 0;
    ARRAY_EACH (number, device->holders) {
        struct owner_share share = {.owner = device->owners.items[*number].text,
                                    .bytes = totals->owners.items[*number]};
        if (count == wanted && !holds_more(&share, &listed[count - 1]))
            continue;
        count = MINIMUM(count + 1, wanted);
        size_t place = count - 1;
        for (; place > 0 && holds_more(&share, &listed[place - 1]); place--)
            listed[place] = listed[place - 1];
        listed[place] = share;
    }
    live->owners = listed;
    live->listed_count = count;
}

/* Adds what the device holds now as its next moment. Unless that is the first, it is the replay's change. */
static void add_moment(struct sampler *sampler, uint32_t number)
{
    const struct replay *replay = &sampler->replay;
    const struct sites *sites = &sampler->log->sites;
    struct device_sampler *device = &sampler->devices[number];
    struct live_memory live = {
        .older = replay->devices[number].older,
        .phase = NAME_NONE,
        .cause = NAME_NONE,
        .next_serial = replay->allocations,
        .is_peak = replay->position == device->peak_position,
    };
    memcpy(live.roles, replay->devices[number].roles, sizeof live.roles);
    list_owners(sampler->samples, device, &replay->devices[number], &live);

    if (device->result->live.count > 0 && replay->location.phase != NAME_NONE) {
        struct names *texts = &sampler->samples->texts;
        live.phase = names_add(texts, sites_phase(sites, replay->location));
        if (replay->born)
            live.cause = device->owners.items[replay->born->owner].text;
        else if (replay->change.kind == CHANGE_FAILED)
            live.cause = names_add(texts, grouping_owner(sampler->samples->by, sites, replay->location,
                                                         ROLE_PERSISTENT, &sampler->scratch));
    }
    if (live.is_peak)
        device->serial_at_peak = live.next_serial;
    *ARRAY_PUSH(device->result->live) = live;
}

/* The replay */

static void replay_until(struct sampler *sampler, int64_t until)
{
    struct replay *replay = &sampler->replay;
    while (replay_step(replay, until)) {
        uint32_t number = replay->change.event.device;
        struct device_sampler *device = &sampler->devices[number];
        if (!device->result)
            continue;
        ARRAY_EACH (block, replay->died)
            offer_block(sampler, device, block, replay->position);
        if (replay->born)
            add_birth(sampler, number);

        const event_range_list *ranges = &device->result->ranges;
        size_t taken = device->result->live.count;
        if (taken > 0 && taken < ranges->count && ranges->items[taken].position == replay->position)
            add_moment(sampler, number);
    }
}

static void fill_moments(struct block_log *log, struct window window, const struct summary *summary,
                         size_t moments, struct samples *samples)
{
    struct sampler sampler = {
        .samples = samples,
        .log = log,
        .devices = alloc_zeroed(log->trace->devices.count, sizeof *sampler.devices),
        .most_blocks = moments / MAXIMUM(summary->devices.count, 1) + 1,
        .op_texts = alloc_zeroed(log->sites.list.count, sizeof *sampler.op_texts),
    };
    for (size_t i = 0; i < summary->devices.count; i++) {
        const struct device_summary *shown = &summary->devices.items[i];
        sampler.devices[shown->number] = (struct device_sampler){.result = &samples->devices.items[i],
                                                                 .peak_position = shown->peak_position};
    }
    replay_open(&sampler.replay, log, (struct replay_options){.by = samples->by});
    replay_until(&sampler, window.from - 1);
    ARRAY_EACH (shown, summary->devices)
        add_moment(&sampler, shown->number);
    replay_until(&sampler, window.to);

    ARRAY_EACH (shown, summary->devices) {
        struct device_sampler *device = &sampler.devices[shown->number];
        ARRAY_EACH (block, sampler.replay.devices[shown->number].slots)
            if (block->size > 0)
                offer_block(&sampler, device, block, UINT64_MAX);
        drop_smallest_blocks(&device->result->blocks, sampler.most_blocks);
        keep_stacks(&sampler, &device->result->blocks);
        /* The changes run out early only if a store has failed. */
        device->result->ranges.count = device->result->live.count;
        free(device->owners.items);
        free(device->holders.items);
    }
    replay_close(&sampler.replay);
    free(sampler.devices);
    free(sampler.op_texts);
    map_free(&sampler.frame_numbers);
    names_free(&sampler.seen_frames);
    free(sampler.is_start_up.items);
    free(sampler.frames.items);
    buffer_free(&sampler.scratch);
}

bool samples_measure(struct trace *trace, struct window window, const struct summary *summary,
                     const struct samples_request *request, struct samples *samples, finding_list *findings,
                     struct error *error)
{
    struct log_options options = {
        .gives_frees_a_phase = true, .skips = request->skips, .threads = request->threads};
    struct block_log log;
    if (summary_log_blocks(summary, trace, options, &log, error)) {
        summary_warn_of_guesses(summary, trace, findings);
        if (!trace->has.counters)
            roles_describe(&log.roles, trace, findings);
        samples->by = grouping_settle(trace, BY_DEFAULT, request->skips, findings);
        functions_list(&log.sites, samples->by, &samples->functions);

        /* Each owner's name takes the room of a moment or two, and every moment keeps its list in memory. */
        enum { MOMENTS_FOR_AN_OWNER = 8, MOST_OWNERS_OF_ANY_MOMENT = 256 };
        samples->most_owners_at_peak = request->moments / MOMENTS_FOR_AN_OWNER;
        samples->most_owners = MINIMUM(samples->most_owners_at_peak, MOST_OWNERS_OF_ANY_MOMENT);

        event_range_list *ranges = alloc_zeroed(summary->devices.count, sizeof *ranges);
        event_ranges_measure(trace, window, summary, request->moments, ranges);
        for (size_t i = 0; i < summary->devices.count; i++)
            *ARRAY_PUSH(samples->devices) = (struct device_samples){.ranges = ranges[i]};
        free(ranges);
        fill_moments(&log, window, summary, request->moments, samples);
    }
    bool is_whole = block_log_check(&log, error);
    block_log_free(&log);
    return is_whole;
}

/* Coarsening */

/* Whether the range's moment must stay one: a failed request, or a level that lasts long or to the end. */
static bool is_spared(const event_range_list *ranges, size_t place, int64_t long_time)
{
    const struct event_range *range = &ranges->items[place];
    return range->is_failure || place + 1 == ranges->count || range[1].from - range->to > long_time;
}

static bool coarsen_device(struct device_samples *device)
{
    /* So few levels can last that long that at least half of the joins are still made. */
    enum { ONE_IN = 4, LONG_IN_MEAN_RANGES = 2 * ONE_IN };
    const event_range_list *ranges = &device->ranges;
    if (ranges->count == 0)
        return false;
    double duration = (double)(ARRAY_LAST(*ranges).to - ranges->items[0].from);
    int64_t long_time = (int64_t)(duration * MINIMUM(LONG_IN_MEAN_RANGES / (double)ranges->count, 1));

    size_t kept = 0;
    bool follows_spared = false;
    for (size_t i = 0; i < ranges->count; i++) {
        const struct event_range *range = &ranges->items[i];
        bool spares_this = is_spared(ranges, i, long_time);
        /* The first is the baseline, and stays alone. */
        bool is_joined = i % ONE_IN == 2 && !spares_this && !follows_spared;
        follows_spared = spares_this;
        if (!is_joined) {
            device->ranges.items[kept] = *range;
            device->live.items[kept] = device->live.items[i];
            kept++;
        } else if (event_ranges_join(&device->ranges.items[kept - 1], range)) {
            free(device->live.items[kept - 1].owners);
            device->live.items[kept - 1] = device->live.items[i];
        } else {
            free(device->live.items[i].owners);
        }
    }
    bool has_dropped = kept < device->ranges.count || device->blocks.count > 0;
    device->ranges.count = kept;
    device->live.count = kept;
    device->blocks.count = device->blocks.count * (ONE_IN - 1) / ONE_IN;
    return has_dropped;
}

bool samples_coarsen(struct samples *samples)
{
    bool has_dropped = false;
    samples->most_owners /= 2;
    samples->most_owners_at_peak -= samples->most_owners_at_peak / 4;
    ARRAY_EACH (device, samples->devices) {
        if (coarsen_device(device))
            has_dropped = true;
        ARRAY_EACH (live, device->live)
            live->listed_count = count_owners_to_list(samples, live);
    }
    return has_dropped;
}

void samples_free(struct samples *samples)
{
    ARRAY_EACH (device, samples->devices) {
        free(device->ranges.items);
        ARRAY_EACH (live, device->live)
            free(live->owners);
        free(device->live.items);
        free(device->blocks.items);
    }
    free(samples->devices.items);
    free(samples->frames.items);
    names_free(&samples->texts);
    functions_free(&samples->functions);
    *samples = (struct samples){0};
}
