#include "blocks/pairing.h"

#include "base/map.h"
#include "base/order.h"
#include "model/limits.h"

#include <stdlib.h>

#define NO_SLOT MAP_NONE

/* The live blocks of one device, by a key: the address, or without addresses the size.
 *
 * Slots are used again, so there are only as many as blocks were ever live at once. A block's `link` chains
 * it:
 *   - in a live slot, to the earlier block of the same key, so that blocks of one size form a stack;
 *   - in a vacant slot, whose size is 0, to the next vacant one. */
struct block_table {
    bool followed;
    bool keyed_by_size;
    bool absolute; /* as device_has_totals says */
    int64_t older;
    int64_t live; /* the slots that are not vacant */
    block_list slots;
    struct map latest; /* from a key to the slot of its latest block */
    uint32_t first_vacant;
};

/* Takes the latest block of that key out of the table and into `removed`. Returns false if there is none. */
static inline bool remove_block(struct block_table *table, uint64_t key, struct block *removed)
{
    uint32_t slot = map_remove(&table->latest, key);
    if (slot == NO_SLOT)
        return false;
    struct block *block = &table->slots.items[slot];
    *removed = *block;
    if (block->link != NO_SLOT)
        map_put(&table->latest, key, block->link);
    block->size = 0;
    block->link = table->first_vacant;
    table->first_vacant = slot;
    table->live--;
    return true;
}

static uint32_t take_vacant_slot(struct block_table *table)
{
    uint32_t slot = table->first_vacant;
    if (slot != NO_SLOT) {
        table->first_vacant = table->slots.items[slot].link;
        return slot;
    }
    slot = (uint32_t)table->slots.count;
    *ARRAY_PUSH(table->slots) = (struct block){0};
    return slot;
}

static struct block *add_block(struct block_table *table, uint64_t key, const struct record *allocation)
{
    uint32_t slot = take_vacant_slot(table);
    uint32_t earlier = map_put(&table->latest, key, slot);
    struct block *block = &table->slots.items[slot];
    *block = (struct block){
        .size = allocation->memory.bytes,
        .address = allocation->memory.address,
        .birth = lifetimes_occasion(allocation),
        .link = earlier,
    };
    table->live++;
    return block;
}

/* A free that ends no known block gives back memory from before the trace. `bytes` is not above 0. */
static void free_older(struct block_table *table, int64_t bytes)
{
    table->older += bytes;
    /* With totals the baseline is all that there was. Without them it is 0, and the level can go below. */
    if (table->absolute && table->older < 0)
        table->older = 0;
}

static void pair_event(struct lifetimes *lifetimes, struct block_table *table, struct lifetime_event *event)
{
    const struct record *record = &event->change.event;
    int64_t bytes = record->memory.bytes;
    uint64_t key;
    bool may_end_a_block;
    if (table->keyed_by_size) {
        key = (uint64_t)llabs(bytes);
        may_end_a_block = bytes < 0;
    } else if (record->flags & RECORD_HAS_ADDRESS) {
        key = record->memory.address;
        /* An address that is allocated again must have been freed, even if the trace missed it. */
        may_end_a_block = true;
    } else {
        /* Among events with addresses, one without can be paired with nothing. It only moves the level. */
        return;
    }

    if (may_end_a_block) {
        bool removed = remove_block(table, key, &lifetimes->last_died);
        if (removed)
            event->died = &lifetimes->last_died;
    }
    if (bytes > 0)
        event->born = add_block(table, key, record);
    else if (!event->died)
        free_older(table, bytes);
}

/* Which blocks outlived the steps that ran unseen is not known, so all that there is counts as older. */
static void forget_blocks(struct block_table *table, int64_t level)
{
    table->live = 0;
    table->slots.count = 0;
    table->first_vacant = NO_SLOT;
    map_free(&table->latest);
    table->older = level;
}

bool lifetimes_are_guessed(const struct device *device)
{
    bool has_no_blocks = device_is_counter(device->key) || (device->has_opening && device->events == 0);
    return device->addressed == 0 && !has_no_blocks;
}

void lifetimes_open(struct lifetimes *lifetimes, struct trace *trace)
{
    *lifetimes = (struct lifetimes){
        .trace = trace,
        .tables = alloc_zeroed(trace->devices.count, sizeof *lifetimes->tables),
        .allocations = trace->older.blocks.count,
    };
    levels_open(&lifetimes->levels, trace);
}

void lifetimes_follow(struct lifetimes *lifetimes, uint32_t device)
{
    const struct device *followed = &lifetimes->levels.trace->devices.items[device];
    if (device_is_counter(followed->key))
        return;
    lifetimes->tables[device] = (struct block_table){
        .followed = true,
        .keyed_by_size = lifetimes_are_guessed(followed),
        .absolute = device_has_totals(followed),
        .older = device_baseline(followed),
        .first_vacant = NO_SLOT,
    };
}

/* Returns false if there is none left. */
static bool give_older_block(struct lifetimes *lifetimes, struct lifetime_event *event)
{
    const struct older_memory *older = &lifetimes->levels.trace->older;
    while (lifetimes->older_blocks_passed < older->blocks.count) {
        size_t place = lifetimes->older_blocks_passed;
        lifetimes->older_blocks_passed++;
        const struct older_block *block = &older->blocks.items[place];
        struct block_table *table = &lifetimes->tables[block->device];
        if (!table->followed || block->stack == NAME_NONE || block->is_pending)
            continue;

        struct record birth = {
            .kind = RECORD_LEVEL,
            .time = BEFORE_THE_HISTORY,
            .device = block->device,
            .thread = block->stack,
            .memory = {.bytes = block->size, .address = block->address},
        };
        int64_t level = lifetimes->levels.now[block->device].allocated;
        *event = (struct lifetime_event){
            .change = {.event = birth, .kind = CHANGE_ASIDE, .before = level, .after = level},
            .born = add_block(table, block->address, &birth),
        };
        event->born->serial = place;
        table->older -= block->size;
        lifetimes->live++;
        return true;
    }
    return false;
}

bool lifetimes_step(struct lifetimes *lifetimes, int64_t until, struct lifetime_event *event)
{
    lifetimes->most_live = MAXIMUM(lifetimes->most_live, lifetimes->live);
    if (lifetimes->most_live > run_limits.live_blocks) {
        lifetimes->trace->has_too_many_blocks = true;
        return false;
    }
    if (lifetimes->older_blocks_passed < lifetimes->levels.trace->older.blocks.count &&
        give_older_block(lifetimes, event))
        return true;
    if (!levels_step(&lifetimes->levels, until, &event->change))
        return false;
    event->died = NULL;
    event->born = NULL;
    struct block_table *table = &lifetimes->tables[event->change.event.device];
    int64_t live_before = table->live;
    if (table->followed && event->change.kind == CHANGE_REAL && !event->change.is_stale)
        pair_event(lifetimes, table, event);
    if (event->born)
        event->born->serial = lifetimes->allocations;
    if (event->change.kind == CHANGE_REAL && event->change.event.memory.bytes > 0)
        lifetimes->allocations++;
    if (table->followed && event->change.kind == CHANGE_RESTARTED)
        forget_blocks(table, event->change.after);
    lifetimes->live += table->live - live_before;
    return true;
}

int64_t lifetimes_older(const struct lifetimes *lifetimes, uint32_t device)
{
    return lifetimes->tables[device].older;
}

const block_list *lifetimes_slots(const struct lifetimes *lifetimes, uint32_t device)
{
    return &lifetimes->tables[device].slots;
}

static void drop_vacant_slots(block_list *slots)
{
    size_t kept = 0;
    ARRAY_EACH (block, *slots) {
        if (block->size == 0)
            continue;
        slots->items[kept] = *block;
        kept++;
    }
    slots->count = kept;
}

struct live_memory lifetimes_stop(struct lifetimes *lifetimes, uint32_t device)
{
    struct block_table *table = &lifetimes->tables[device];
    /* The slots themselves are handed over, since a copy would double the memory of the pass. */
    struct live_memory live = {.blocks = table->slots, .older = table->older};
    drop_vacant_slots(&live.blocks);
    lifetimes->live -= table->live;
    map_free(&table->latest);
    *table = (struct block_table){.followed = false};
    return live;
}

void lifetimes_close(struct lifetimes *lifetimes)
{
    size_t device_count = lifetimes->levels.trace->devices.count;
    for (size_t i = 0; i < device_count; i++) {
        free(lifetimes->tables[i].slots.items);
        map_free(&lifetimes->tables[i].latest);
    }
    free(lifetimes->tables);
    levels_close(&lifetimes->levels);
}
