/* map.h - a hash table from 64-bit keys to 32-bit values. It is empty when zeroed, and for one thread at a
 * time. Each call takes constant time on average. A key takes 24 to 48 bytes, counted when the map was
 * fullest. */
#ifndef TRACEPEAK_BASE_MAP_H
#define TRACEPEAK_BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

/* This value means "absent", so it cannot be stored. */
#define MAP_NONE UINT32_MAX

struct map {
    struct map_slot *slots;
    size_t count;      /* of keys */
    size_t slot_count; /* a power of two, or 0 */
};

/* The key's value, or MAP_NONE. */
uint32_t map_get(const struct map *map, uint64_t key);

/* Sets the key's value. Returns the one that it had, or MAP_NONE. */
uint32_t map_put(struct map *map, uint64_t key, uint32_t value);

/* Adds 1 to the key's value, which is 0 if it is absent. Returns the one that it had. */
uint32_t map_increment(struct map *map, uint64_t key);

/* Removes the key. Returns the value that it had, or MAP_NONE. */
uint32_t map_remove(struct map *map, uint64_t key);

/* Starts to load the key's slot, for a map too large for the processor's cache. It changes only the speed. */
void map_prefetch(const struct map *map, uint64_t key);

/* Leaves the map empty. */
void map_free(struct map *map);

/* One key for two numbers. */
static inline uint64_t map_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

#endif
