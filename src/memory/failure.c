#include "memory/failure.h"

#include "base/names.h"
#include "base/order.h"

#include <stdlib.h>

struct gap_totals {
    int64_t all;
    int64_t own;
    int64_t largest_own;
    int64_t returnable; /* what expandable segments would have given back from other pools */
    bool has_expandable_segment;
    struct barred_gaps most_barred;
};

/* Before PyTorch 2.13, nothing names the private pool of a segment that is gone at the dump. */
static struct pool settle_pool(const struct segment_gaps *segment, struct pool request)
{
    struct pool pool = segment->pool;
    /* The allocator releases the default pool's empty segments before it fails, so this one is private. */
    if (pool_id_is_known(pool.id) || (segment->is_empty && pool_id_is_default(request.id)))
        return pool;
    pool.id = pool.stream == request.stream ? request.id : (struct pool_id){0};
    return pool;
}

/* Returns false if the request can use the pool's gaps. */
static bool find_barrier(struct pool pool, struct pool request, enum barrier *barrier)
{
    if (!pool_id_equals(pool.id, request.id))
        *barrier = BARRIER_POOL_ID;
    else if (pool.stream != request.stream)
        *barrier = BARRIER_STREAM;
    else if (pool.is_small != request.is_small)
        *barrier = BARRIER_BLOCK_SIZE;
    else
        return false;
    return true;
}

static struct gap_totals add_up_gaps(const struct failure_scene *scene)
{
    struct gap_totals totals = {0};
    struct names keys = {0};
    ARRAY(struct barred_gaps) groups = {0};
    ARRAY_EACH (segment, *scene->segments) {
        totals.all += segment->free;
        if (segment->is_expandable)
            totals.has_expandable_segment = true;
        struct pool pool = settle_pool(segment, scene->pool);
        enum barrier barrier;
        if (!find_barrier(pool, scene->pool, &barrier)) {
            totals.own += segment->free;
            totals.largest_own = MAXIMUM(totals.largest_own, segment->largest);
            continue;
        }
        /* A private pool gives nothing back, and nor does any pool during a graph's capture. */
        bool is_released = pool_id_is_default(pool.id) && pool_id_is_default(scene->pool.id);
        if (is_released && !segment->is_empty && !segment->is_expandable)
            totals.returnable += segment->whole_pages;

        const uint64_t key[] = {barrier, (uint64_t)pool.id.first, (uint64_t)pool.id.second,
                                barrier == BARRIER_STREAM ? pool.stream : 0};
        uint32_t number = names_add(&keys, (struct slice){.data = (const char *)key, .length = sizeof key});
        if (number >= groups.count)
            *ARRAY_PUSH(groups) = (struct barred_gaps){.barrier = barrier, .pool = pool};
        groups.items[number].free += segment->free;
        if (groups.items[number].free > totals.most_barred.free)
            totals.most_barred = groups.items[number];
    }
    free(groups.items);
    names_free(&keys);
    return totals;
}

/* The driver also refuses a segment that would take nearly all that it reports as free, so only a clear
 * margin shows that something else refused. */
static bool has_room(int64_t device_free, int64_t segment_size)
{
    enum { MARGIN_PARTS = 64 };
    return device_free >= segment_size + segment_size / MARGIN_PARTS + 2 * SMALL_PAGE;
}

/* `spare` is what the device could have added to the gaps. */
static enum failure_cause find_cause(const struct failure_scene *scene, const struct gap_totals *gaps,
                                     int64_t segment_size, int64_t spare)
{
    int64_t request = scene->request;
    if (rounding_forbids_gap(&scene->settings->rounding, gaps->largest_own, request))
        return FAILURE_SPLIT_LIMIT;
    if (has_room(scene->device_free, segment_size))
        return FAILURE_PROCESS_LIMIT;
    if (gaps->largest_own >= request)
        return FAILURE_UNNAMED_POOL;

    if (gaps->has_expandable_segment) {
        if (gaps->own + spare >= request)
            return FAILURE_PARTS_OF_PAGES;
    } else if (gaps->own + gaps->returnable + spare >= request) {
        int64_t page = request <= LARGEST_SMALL_BLOCK ? SMALL_PAGE : LARGE_PAGE;
        if (gaps->own + (gaps->returnable + spare) / page * page < request)
            return FAILURE_NO_WHOLE_PAGE;
        return scene->settings->expandable_segments ? FAILURE_SETTING_IGNORED : FAILURE_FRAGMENTATION;
    }
    if (gaps->all + spare >= request)
        return FAILURE_OTHER_POOLS;
    if (gaps->all + scene->pending + spare >= request)
        return FAILURE_PENDING;
    return scene->device_free >= request ? FAILURE_SEGMENT_SIZE : FAILURE_TOO_MUCH;
}

struct failure_verdict failure_judge(const struct failure_scene *scene)
{
    struct gap_totals gaps = add_up_gaps(scene);
    int64_t segment_size = rounding_segment_size(scene->request, gaps.has_expandable_segment);
    /* Free memory that covers the request and was still refused is too little for a segment, and so of no
     * use. */
    int64_t spare = scene->device_free < scene->request ? scene->device_free : 0;
    return (struct failure_verdict){
        .cause = find_cause(scene, &gaps, segment_size, spare),
        .pool = scene->pool,
        .segment_size = segment_size,
        .barred = gaps.most_barred,
        .needs_barred_gaps = gaps.own + spare < scene->request && gaps.all + spare >= scene->request,
        .settings = *scene->settings,
    };
}
