#include "blocks/replay.h"

#include "base/unknown.h"
#include "store/cursor.h"

#include <stdlib.h>

/* The owner of a site's latest block. Most sites only ever have one, so their name is made once. */
struct known_owner {
    bool is_known;
    uint16_t device;
    uint32_t variant;
    uint32_t owner;
};

static void read_next_entry(struct replay *replay)
{
    replay->next = cursor_next(replay->cursor);
    /* Once an entry is lost, the later ones would name slots that no block has. */
    if (replay->log->entries.file.failed || replay->log->stacks == STACKS_TOO_LONG)
        replay->next = NULL;
}

void replay_open(struct replay *replay, struct block_log *log, struct replay_options options)
{
    const struct trace *trace = log->trace;
    *replay = (struct replay){
        .devices = alloc_zeroed(trace->devices.count, sizeof *replay->devices),
        .log = log,
        .options = options,
        .cursor = store_open_cursor(&log->entries),
        .known_owners = alloc_zeroed(log->sites.list.count, sizeof *replay->known_owners),
    };
    read_next_entry(replay);
    for (size_t i = 0; i < trace->devices.count; i++) {
        replay->devices[i].level = device_baseline(&trace->devices.items[i]);
        replay->devices[i].older = log->first_older[i];
    }
}

uint32_t replay_add_owner(struct replay *replay, uint32_t device, struct slice name)
{
    struct device_totals *totals = &replay->devices[device];
    uint32_t number = names_add(&totals->owner_names, name);
    if (number == totals->owners.count) {
        *ARRAY_PUSH(totals->owners) = 0;
        replay->name_bytes += name.length;
        block_log_limit_stack_text(replay->log, replay->options.by, replay->name_bytes);
    }
    return number;
}

static uint32_t find_owner(struct replay *replay, uint16_t device, const struct block *block)
{
    enum grouping by = replay->options.by;
    if (by == BY_DEFAULT)
        return NAME_NONE;
    struct known_owner *known = &replay->known_owners[block->location.site];
    uint32_t variant = grouping_variant(by, block->location, block->role);
    if (known->is_known && known->device == device && known->variant == variant)
        return known->owner;

    struct slice name =
        grouping_owner(by, &replay->log->sites, block->location, block->role, &replay->scratch);
    *known = (struct known_owner){.is_known = true, .device = device, .variant = variant};
    if (replay->options.only_added_owners)
        known->owner = names_find(&replay->devices[device].owner_names, name);
    else
        known->owner = replay_add_owner(replay, device, name);
    return known->owner;
}

static void add_bytes(struct device_totals *totals, const struct block *block, int64_t bytes)
{
    totals->roles[block->role] += bytes;
    if (block->owner != NAME_NONE)
        totals->owners.items[block->owner] += bytes;
}

static void add_block(struct replay *replay, const struct record *entry, int64_t requested)
{
    struct device_totals *totals = &replay->devices[entry->device];
    if (entry->slot >= totals->slots.count)
        *ARRAY_PUSH(totals->slots) = (struct block){0};
    struct block *block = &totals->slots.items[entry->slot];
    struct block_fate fate = replay->log->fates[replay->allocations];
    *block = (struct block){
        .size = entry->entry.bytes,
        .requested = requested == UNKNOWN ? entry->entry.bytes : requested,
        .address = entry->entry.address,
        .serial = replay->allocations,
        .birth = entry->time,
        .location = replay->location,
        .step = replay->step,
        .owner = NAME_NONE,
        .role = (enum role)fate.role,
        .death = (enum death)fate.death,
    };
    if (replay->options.edit) {
        block->size = replay->options.edit(block, entry->device, replay->options.context);
        totals->edited += block->size - entry->entry.bytes;
    }
    totals->level += block->size;
    if (block->size == 0)
        return;
    block->owner = find_owner(replay, entry->device, block);
    add_bytes(totals, block, block->size);
    replay->born = block;
}

static void remove_block(struct replay *replay, struct device_totals *totals, struct block *block)
{
    if (block->size == 0)
        return;
    add_bytes(totals, block, -block->size);
    *ARRAY_PUSH(replay->died) = *block;
    block->size = 0;
}

/* `recorded_size` is the block's in the trace. */
static void free_block(struct replay *replay, struct device_totals *totals, uint32_t slot,
                       int64_t recorded_size)
{
    int64_t edited = totals->slots.items[slot].size - recorded_size;
    totals->edited -= edited;
    totals->level -= edited;
    remove_block(replay, totals, &totals->slots.items[slot]);
}

/* Applies the entry that completes a change. */
static void apply_change(struct replay *replay, const struct record *entry, int64_t requested)
{
    struct device_totals *totals = &replay->devices[entry->device];
    struct change *change = &replay->change;
    change->event.memory.bytes = entry->entry.bytes;
    replay->location = (struct location){
        .site = entry->entry.site,
        .annotations = entry->entry.annotations,
        .phase = entry->entry.phase,
        .shapes = entry->entry.shapes,
    };
    block_log_pass_steps(replay->log, entry->time, &replay->step);

    bool is_older_block = entry->time == BEFORE_THE_HISTORY;
    change->kind = is_older_block ? CHANGE_ASIDE : CHANGE_REAL;
    if (entry->flags == ENTRY_BIRTH) {
        add_block(replay, entry, requested);
    } else if (entry->flags == ENTRY_DEATH) {
        free_block(replay, totals, entry->slot, -entry->entry.bytes);
    } else {
        change->kind = (enum change_kind)entry->slot;
    }
    /* The blocks from before a gap count as older memory, which no edit changes. */
    if (change->kind == CHANGE_RESTARTED) {
        ARRAY_EACH (block, totals->slots)
            remove_block(replay, totals, block);
        totals->slots.count = 0;
        totals->edited = 0;
    }
    if (entry->flags != ENTRY_BIRTH)
        totals->level = entry->entry.level + totals->edited;
    change->after = totals->level;

    if (is_older_block || (change->kind == CHANGE_REAL && entry->entry.bytes > 0))
        replay->allocations++;
    if (!is_older_block)
        replay->position++;
}

bool replay_step(struct replay *replay, int64_t until)
{
    if (!replay->next || replay->next->time > until)
        return false;
    struct device_totals *totals = &replay->devices[replay->next->device];
    replay->change = (struct change){
        .event = {.time = replay->next->time, .device = replay->next->device},
        .before = totals->level,
    };
    replay->born = NULL;
    replay->died.count = 0;

    int64_t requested = UNKNOWN;
    for (; replay->next; read_next_entry(replay)) {
        const struct record *entry = replay->next;
        if (entry->kind == RECORD_FAILURE) {
            replay->change.event = *entry;
        } else if (entry->flags == ENTRY_REQUEST) {
            requested = entry->entry.bytes;
        } else if (entry->flags == ENTRY_ODD_DEATH) {
            free_block(replay, totals, entry->slot, entry->entry.bytes);
        } else if (entry->flags == ENTRY_CORRECTION) {
            totals->older = entry->entry.bytes;
            totals->level = entry->entry.level + totals->edited;
        } else {
            apply_change(replay, entry, requested);
            read_next_entry(replay);
            return true;
        }
    }
    return false;
}

void replay_skip(struct replay *replay, int64_t until)
{
    while (replay_step(replay, until))
        continue;
}

void replay_close(struct replay *replay)
{
    for (size_t i = 0; i < replay->log->trace->devices.count; i++) {
        names_free(&replay->devices[i].owner_names);
        free(replay->devices[i].owners.items);
        free(replay->devices[i].slots.items);
    }
    free(replay->devices);
    free(replay->died.items);
    free(replay->known_owners);
    buffer_free(&replay->scratch);
    cursor_close(replay->cursor);
}
