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

uint32_t pools_add(struct pools *pools, struct pool pool)
{
    const uint64_t key[] = {(uint64_t)pool.id.first, (uint64_t)pool.id.second, pool.stream, pool.is_small};
    uint32_t number =
        names_add(&pools->keys, (struct slice){.data = (const char *)key, .length = sizeof key});
    if (number == pools->list.count)
        *ARRAY_PUSH(pools->list) = pool;
    return number;
}

void pools_free(struct pools *pools)
{
    names_free(&pools->ids);
    names_free(&pools->keys);
    free(pools->list.items);
}
