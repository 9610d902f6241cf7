#include "base/map.h"

#include "base/alloc.h"

#include <string.h>

/* 2^64 over the golden ratio. Multiplying by it spreads keys in a regular pattern, such as addresses. */
#define GOLDEN_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

enum { FIRST_SLOT_COUNT = 16 };

/* A key lies in its home slot, or in a later one with no free slot in between. Padding would make the map a
 * third larger. */
struct __attribute__((packed)) map_slot {
    uint64_t key;
    uint32_t stored; /* the value + 1, so that zeroed memory is free slots */
};

static bool is_free(const struct map_slot *slot)
{
    return slot->stored == 0;
}

/* For a free slot, the subtraction wraps around to MAP_NONE. */
static uint32_t value_in(const struct map_slot *slot)
{
    return slot->stored - 1;
}

/* The slots form a ring. */
static size_t wrap(const struct map *map, size_t index)
{
    return index & (map->slot_count - 1);
}

static size_t home_of(const struct map *map, uint64_t key)
{
    /* A product carries bits only upwards. So the key's high half is folded down first, and the index is
     * taken from the product's high half. */
    uint64_t folded = key ^ (key >> 32);
    return wrap(map, (size_t)((folded * GOLDEN_MULTIPLIER) >> 32));
}

/* The slot that holds the key, or the free one where it belongs. */
static struct map_slot *slot_for(const struct map *map, uint64_t key)
{
    size_t index = home_of(map, key);
    while (!is_free(&map->slots[index]) && map->slots[index].key != key)
        index = wrap(map, index + 1);
    return &map->slots[index];
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->slot_count = MAXIMUM(2 * old.slot_count, FIRST_SLOT_COUNT);
    /* A fresh page that is read before it is written would fault twice. */
    map->slots = alloc_resize(NULL, map->slot_count, sizeof *map->slots);
    memset(map->slots, 0, map->slot_count * sizeof *map->slots);
    for (size_t i = 0; i < old.slot_count; i++)
        if (!is_free(&old.slots[i]))
            *slot_for(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

uint32_t map_get(const struct map *map, uint64_t key)
{
    if (map->count == 0)
        return MAP_NONE;
    return value_in(slot_for(map, key));
}

uint32_t map_put(struct map *map, uint64_t key, uint32_t value)
{
    /* Half of the slots stay free, which keeps searches short. */
    if (2 * map->count >= map->slot_count)
        grow(map);
    struct map_slot *slot = slot_for(map, key);
    uint32_t before = value_in(slot);
    if (is_free(slot))
        map->count++;
    *slot = (struct map_slot){.key = key, .stored = value + 1};
    return before;
}

uint32_t map_increment(struct map *map, uint64_t key)
{
    uint32_t count = map_get(map, key);
    if (count == MAP_NONE)
        count = 0;
    map_put(map, key, count + 1);
    return count;
}

/* Frees a slot. A search would end there, so each later key whose way from home crosses the gap moves into
 * it. */
static void close_gap(struct map *map, size_t gap)
{
    for (size_t index = wrap(map, gap + 1); !is_free(&map->slots[index]); index = wrap(map, index + 1)) {
        size_t from_home = wrap(map, index - home_of(map, map->slots[index].key));
        size_t from_gap = wrap(map, index - gap);
        if (from_home >= from_gap) {
            map->slots[gap] = map->slots[index];
            gap = index;
        }
    }
    map->slots[gap].stored = 0;
}

uint32_t map_remove(struct map *map, uint64_t key)
{
    if (map->count == 0)
        return MAP_NONE;
    struct map_slot *slot = slot_for(map, key);
    if (is_free(slot))
        return MAP_NONE;
    uint32_t value = value_in(slot);
    close_gap(map, (size_t)(slot - map->slots));
    map->count--;
    return value;
}

void map_prefetch(const struct map *map, uint64_t key)
{
    enum { FOR_WRITING = 1 };
    if (map->slot_count > 0)
        __builtin_prefetch(&map->slots[home_of(map, key)], FOR_WRITING);
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
