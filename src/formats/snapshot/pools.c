#include "formats/snapshot/pools.h"

#include <stdlib.h>
#include <string.h>

/* Nearly every entry has the default id, so that one needs no look-up. */
enum { NUMBER_OF_DEFAULT_ID = 0 };

uint32_t pools_add_id(struct pools *pools, struct pool_id id)
{
    if (pool_id_is_default(id))
        return NUMBER_OF_DEFAULT_ID;
    return names_add(&pools->ids, (struct slice){.data = (const char *)&id, .length = sizeof id}) + 1;
}

struct pool_id pools_id(const struct pools *pools, uint32_t number)
{
    struct pool_id id = {0};
    if (number != NUMBER_OF_DEFAULT_ID)
        memcpy(&id, names_text(&pools->ids, number - 1), sizeof id);
    return id;
}

static bool are_equal(const struct pool *a, const struct pool *b)
{
    return pool_id_equals(a->id, b->id) && a->stream == b->stream && a->is_small == b->is_small;
}

uint32_t pools_add(struct pools *pools, struct pool pool)
{
    uint32_t *latest = &pools->latest[pool.is_small];
    if (pools->list.count > 0 && are_equal(&pools->list.items[*latest], &pool))
        return *latest;
    const uint64_t key[] = {(uint64_t)pool.id.first, (uint64_t)pool.id.second, pool.stream, pool.is_small};
    *latest = names_add(&pools->keys, (struct slice){.data = (const char *)key, .length = sizeof key});
    if (*latest == pools->list.count)
        *ARRAY_PUSH(pools->list) = pool;
    return *latest;
}

void pools_free(struct pools *pools)
{
    names_free(&pools->ids);
    names_free(&pools->keys);
    free(pools->list.items);
}
