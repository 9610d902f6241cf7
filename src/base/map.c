#include "base/map.h"

#include "base/alloc.h"

struct map_slot {
    uint64_t key;
    uint32_t stored; /* the value + 1, or 0 in a free slot */
};

static size_t home_of(const struct map *map, uint64_t key)
{
    return (size_t)(((key ^ key >> 32) * 0x9e3779b97f4a7c15u) >> 32) & (map->slot_count - 1);
}

static struct map_slot *slot_for(const struct map *map, uint64_t key)
{
    size_t i = home_of(map, key);
    while (map->slots[i].stored && map->slots[i].key != key)
        i = (i + 1) & (map->slot_count - 1);
    return &map->slots[i];
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->slot_count = old.slot_count ? 2 * old.slot_count : 16;
    map->slots = alloc_zeroed(map->slot_count, sizeof *map->slots);
    for (size_t i = 0; i < old.slot_count; i++)
        if (old.slots[i].stored)
            *slot_for(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

uint32_t map_get(const struct map *map, uint64_t key)
{
    return map->count ? slot_for(map, key)->stored - 1 : MAP_NONE;
}

uint32_t map_put(struct map *map, uint64_t key, uint32_t value)
{
    if (2 * map->count >= map->slot_count)
        grow(map);
    struct map_slot *slot = slot_for(map, key);
    uint32_t before = slot->stored - 1;
    map->count += !slot->stored;
    *slot = (struct map_slot){key, value + 1};
    return before;
}

uint32_t map_remove(struct map *map, uint64_t key)
{
    struct map_slot *found = map->count ? slot_for(map, key) : NULL;
    if (!found || !found->stored)
        return MAP_NONE;
    uint32_t value = found->stored - 1;
    /* Move later keys into the gap, so that no search ends early at it. */
    size_t mask = map->slot_count - 1, gap = (size_t)(found - map->slots);
    for (size_t i = (gap + 1) & mask; map->slots[i].stored; i = (i + 1) & mask) {
        if (((i - home_of(map, map->slots[i].key)) & mask) >= ((i - gap) & mask)) {
            map->slots[gap] = map->slots[i];
            gap = i;
        }
    }
    map->slots[gap].stored = 0;
    map->count--;
    return value;
}

void map_prefetch(const struct map *map, uint64_t key)
{
    if (map->slot_count)
        __builtin_prefetch(&map->slots[home_of(map, key)], 1);
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}
