#include "time/launches.h"

/* A map's value has only 32 bits, so the flag takes the highest bit of the row. */
#define EARLY_BIT (UINT32_C(1) << 31)

static uint32_t pack(struct launch launch)
{
    if (launch.early)
        return launch.row | EARLY_BIT;
    return launch.row;
}

static struct launch unpack(uint32_t packed)
{
    return (struct launch){.row = packed & ~EARLY_BIT, .early = (packed & EARLY_BIT) != 0};
}

void launches_prefetch(const struct launches *launches, int64_t correlation)
{
    map_prefetch(&launches->newer, (uint64_t)correlation);
}

void launches_add(struct launches *launches, int64_t correlation, struct launch launch)
{
    if (launches->newer.count >= LAUNCHES_REMEMBERED) {
        map_free(&launches->older);
        launches->older = launches->newer;
        launches->newer = (struct map){0};
    }
    map_put(&launches->newer, (uint64_t)correlation, pack(launch));
}

bool launches_find(const struct launches *launches, int64_t correlation, struct launch *launch)
{
    uint32_t packed = map_get(&launches->newer, (uint64_t)correlation);
    if (packed == MAP_NONE)
        packed = map_get(&launches->older, (uint64_t)correlation);
    if (packed == MAP_NONE)
        return false;
    *launch = unpack(packed);
    return true;
}

void launches_free(struct launches *launches)
{
    map_free(&launches->newer);
    map_free(&launches->older);
}
