#include "fit/history.h"

#include "blocks/owners.h"
#include "blocks/roles.h"

#include <stdlib.h>

const char *history_role_name(size_t role)
{
    return role == OLDER_ROLE ? OWNER_OLDER : roles_name((enum role)role);
}

int64_t *history_sizes(const struct history *history)
{
    int64_t *sizes = alloc_zeroed(history->blocks.count, sizeof *sizes);
    for (size_t i = 0; i < history->blocks.count; i++)
        sizes[i] = history->blocks.items[i].size;
    return sizes;
}

struct history_peak history_find_peak(const struct history *history, const int64_t *sizes)
{
    const struct history_event *events = history->events.items;
    struct history_peak peak = {.phase = NAME_NONE};
    int64_t level = 0;
    for (size_t i = 0; i < history->events.count; i++) {
        level += history_change(&events[i], sizes);
        if (level > peak.bytes) {
            peak.bytes = level;
            peak.place = i + 1;
        }
    }
    for (size_t i = 0; i < peak.place; i++) {
        int64_t change = history_change(&events[i], sizes);
        if (change == 0)
            continue;
        const struct history_block *block = &history->blocks.items[events[i].block];
        peak.roles[block->role] += change;
        peak.phase = block->phase;
    }
    return peak;
}

size_t history_place_of(const struct history *history, int64_t time)
{
    size_t first = 0;
    size_t end = history->events.count;
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (history->events.items[middle].time < time)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

struct lifetime *history_lifetimes(const struct history *history)
{
    struct lifetime *lifetimes = alloc_zeroed(history->blocks.count, sizeof *lifetimes);
    uint32_t count = (uint32_t)history->events.count;
    for (uint32_t i = 0; i < count; i++) {
        const struct history_event *event = &history->events.items[i];
        if (event->kind == EVENT_ALLOCATE)
            lifetimes[event->block] = (struct lifetime){.birth = i, .death = count};
        else if (history_is_free(event))
            lifetimes[event->block].death = i;
    }
    return lifetimes;
}

void history_free(struct history *history)
{
    free(history->blocks.items);
    free(history->events.items);
    *history = (struct history){0};
}

struct history_edit history_edit_open(const struct history *source)
{
    struct history_edit edit = {
        .source = source,
        .is_removed = alloc_zeroed(source->events.count, sizeof *edit.is_removed),
    };
    ARRAY_RESERVE(edit.result.blocks, source->blocks.count);
    ARRAY_EACH (block, source->blocks)
        *ARRAY_PUSH(edit.result.blocks) = *block;
    return edit;
}

void history_edit_insert(struct history_edit *edit, size_t place, enum event_kind kind, uint32_t block)
{
    *ARRAY_PUSH(edit->insertions) =
        (struct insertion){.place = (uint32_t)place, .block = block, .kind = kind};
}

uint32_t history_edit_allocate(struct history_edit *edit, size_t place, struct history_block block)
{
    uint32_t number = (uint32_t)edit->result.blocks.count;
    *ARRAY_PUSH(edit->result.blocks) = block;
    history_edit_insert(edit, place, EVENT_ALLOCATE, number);
    return number;
}

void history_edit_remove(struct history_edit *edit, size_t place)
{
    edit->is_removed[place] = true;
}

struct history history_edit_close(struct history_edit *edit)
{
    const struct history *source = edit->source;
    struct history result = edit->result;
    size_t count = source->events.count;
    /* For each place, this first counts its insertions, and then says where the next of them goes. */
    uint32_t *slots = alloc_zeroed(count + 1, sizeof *slots);
    ARRAY_EACH (insertion, edit->insertions)
        slots[insertion->place]++;

    ARRAY_RESERVE(result.events, count + edit->insertions.count);
    for (size_t place = 0; place <= count; place++) {
        uint32_t inserted = slots[place];
        slots[place] = (uint32_t)result.events.count;
        result.events.count += inserted;
        if (place < count && !edit->is_removed[place])
            *ARRAY_PUSH(result.events) = source->events.items[place];
    }
    ARRAY_EACH (insertion, edit->insertions) {
        size_t place = insertion->place;
        result.events.items[slots[place]++] = (struct history_event){
            .time = place > 0 ? source->events.items[place - 1].time : BEFORE_THE_HISTORY,
            .block = insertion->block,
            .kind = insertion->kind,
        };
    }
    free(slots);
    free(edit->is_removed);
    free(edit->insertions.items);
    return result;
}
