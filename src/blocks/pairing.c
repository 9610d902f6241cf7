#include "blocks/pairing.h"

#include "base/map.h"

#include <stdlib.h>

#define NO_SLOT MAP_NONE

/* The live blocks of one device, by a key: the address, or without addresses the size.
 *
 * Slots are used again, so there are only as many as blocks were ever live at once. A block's `link` chains
 * it:
 *   - in a live slot, to the earlier block of the same key, so that blocks of one size form a stack;
 *   - in a vacant slot, to the next vacant one. */
struct block_table {
    bool is_followed;
    bool is_keyed_by_size;
    bool has_totals;
    int64_t older;
    int64_t live; /* the slots that are not vacant */
    open_block_list slots;
    struct map latest; /* from a key to the slot of its latest block */
    uint32_t first_vacant;
};

/* Makes the latest block of that key, if there is one, the one that the event ends. */
static inline void remove_block(struct pairing *pairing, struct block_table *table, uint64_t key,
                                struct paired_event *event)
{
    uint32_t slot = map_remove(&table->latest, key);
    if (slot == NO_SLOT)
        return;
    struct open_block *block = &table->slots.items[slot];
    pairing->last_died = *block;
    event->died = &pairing->last_died;
    event->slot = slot;
    if (block->link != NO_SLOT)
        map_put(&table->latest, key, block->link);
    block->size = 0;
    block->link = table->first_vacant;
    table->first_vacant = slot;
    table->live--;
    pairing->live--;
}

/* Adds the block that the event allocates. */
static void add_block(struct pairing *pairing, struct block_table *table, uint64_t key,
                      struct paired_event *event)
{
    uint32_t slot = table->first_vacant;
    if (slot == NO_SLOT) {
        slot = (uint32_t)table->slots.count;
        *ARRAY_PUSH(table->slots) = (struct open_block){.link = NO_SLOT};
    }
    struct open_block *block = &table->slots.items[slot];
    table->first_vacant = block->link;
    *block = (struct open_block){
        .size = event->change.event.memory.bytes,
        .link = map_put(&table->latest, key, slot),
    };
    event->born = block;
    event->slot = slot;
    table->live++;
    pairing->live++;
}

static void pair_event(struct pairing *pairing, struct block_table *table, struct paired_event *event)
{
    const struct record *record = &event->change.event;
    int64_t bytes = record->memory.bytes;
    /* Among events with addresses, one without can be paired with nothing. It only moves the level. */
    if (!table->is_keyed_by_size && !(record->flags & RECORD_HAS_ADDRESS))
        return;

    uint64_t key = table->is_keyed_by_size ? (uint64_t)llabs(bytes) : record->memory.address;
    /* An address that is allocated again must have been freed, even if the trace missed it. */
    if (bytes < 0 || !table->is_keyed_by_size)
        remove_block(pairing, table, key, event);
    if (bytes > 0) {
        add_block(pairing, table, key, event);
    } else if (!event->died) {
        /* The free gives back memory from before the trace. With totals, the baseline is all that there was.
         * Without them it is 0, and the level can go below. */
        table->older += bytes;
        if (table->has_totals && table->older < 0)
            table->older = 0;
    }
}

/* Makes the birth of the next older block the event. Returns false if there is none left. */
static bool add_older_block(struct pairing *pairing, struct paired_event *event)
{
    const struct older_memory *older = &pairing->levels.trace->older;
    while (pairing->older_blocks_passed < older->blocks.count) {
        const struct older_block *block = &older->blocks.items[pairing->older_blocks_passed];
        pairing->older_blocks_passed++;
        struct block_table *table = &pairing->tables[block->device];
        if (!table->is_followed || block->stack == NAME_NONE || block->is_pending)
            continue;

        struct record birth = {
            .kind = RECORD_LEVEL,
            .time = BEFORE_THE_HISTORY,
            .device = block->device,
            .stack = block->stack,
            .memory = {.bytes = block->size, .address = block->address},
        };
        int64_t level = pairing->levels.now[block->device].allocated;
        event->change = (struct change){.event = birth,
                                        .kind = CHANGE_ASIDE,
                                        .requested = block->requested,
                                        .before = level,
                                        .after = level};
        add_block(pairing, table, block->address, event);
        table->older -= block->size;
        pairing->allocations++;
        return true;
    }
    return false;
}

bool pairing_is_guessed(const struct device *device)
{
    bool has_no_blocks = device_is_counter(device->key) || (device->has_opening && device->events == 0);
    return device->addressed == 0 && !has_no_blocks;
}

void pairing_open(struct pairing *pairing, struct trace *trace, const bool *is_followed)
{
    *pairing = (struct pairing){.tables = alloc_zeroed(trace->devices.count, sizeof *pairing->tables)};
    levels_open(&pairing->levels, trace);
    for (size_t i = 0; i < trace->devices.count; i++) {
        const struct device *device = &trace->devices.items[i];
        if (!is_followed[i] || device_is_counter(device->key))
            continue;
        pairing->tables[i] = (struct block_table){
            .is_followed = true,
            .is_keyed_by_size = pairing_is_guessed(device),
            .has_totals = device_has_totals(device),
            .older = device_baseline(device),
            .first_vacant = NO_SLOT,
        };
    }
}

bool pairing_step(struct pairing *pairing, struct paired_event *event)
{
    event->died = NULL;
    event->born = NULL;
    if (add_older_block(pairing, event))
        return true;
    const struct change *change = &event->change;
    if (!levels_step(&pairing->levels, LATEST_TIME, &event->change))
        return false;

    struct block_table *table = &pairing->tables[change->event.device];
    if (pairing->levels.next)
        map_prefetch(&table->latest, pairing->levels.next->memory.address);
    if (table->is_followed && change->kind == CHANGE_REAL && !change->is_stale)
        pair_event(pairing, table, event);
    if (change->kind == CHANGE_REAL && change->event.memory.bytes > 0)
        pairing->allocations++;

    /* Which blocks outlived the steps that ran unseen is not known, so all that there is counts as older. */
    if (table->is_followed && change->kind == CHANGE_RESTARTED) {
        pairing->live -= table->live;
        table->live = 0;
        table->slots.count = 0;
        table->first_vacant = NO_SLOT;
        map_free(&table->latest);
        table->older = change->after;
    }
    return true;
}

int64_t pairing_older(const struct pairing *pairing, uint32_t device)
{
    return pairing->tables[device].older;
}

void pairing_close(struct pairing *pairing)
{
    for (size_t i = 0; i < pairing->levels.trace->devices.count; i++) {
        free(pairing->tables[i].slots.items);
        map_free(&pairing->tables[i].latest);
    }
    free(pairing->tables);
    levels_close(&pairing->levels);
}
