#include "fit/warm_up.h"

#include "base/map.h"
#include "base/units.h"

#include <stdlib.h>

/* The older blocks that last. They are the weights, the state and the kernels' workspaces. */
struct older_blocks {
    int64_t bytes;
    uint32_t largest_rest;
    struct map by_size;         /* from a request to the last block that made it */
    uint32_t *previous_of_size; /* by block: the one before it with that request, or MAP_NONE */
};

struct builder {
    const struct history *source;
    struct lifetime *lifetimes;
    size_t from; /* the place of the first event to copy, before which all of the warm-up goes */
    size_t end;  /* of the events to copy */
    struct history_edit edit;
    struct older_blocks older;
    uint32_t *copies; /* by block: the one that the warm-up makes in its place, or 0 */
    ARRAY(uint32_t) gradients;
    int64_t states;    /* for each gradient */
    int64_t workspace; /* its size, or 0 */
    struct warm_up result;
};

static bool is_new_gradient(const struct history_block *block)
{
    return block->role == ROLE_GRADIENTS && block->origin == ORIGIN_RECORDED;
}

/* The place at which the last cycle starts. Each opens with a rest of older memory for each role, in the
 * order of the roles. Only the first cycle can include the first step. */
static size_t find_last_cycle(const struct history *history)
{
    size_t start = 0;
    for (size_t place = 0; place < history->events.count; place++) {
        if (history->events.items[place].kind != EVENT_ALLOCATE)
            continue;
        const struct history_block *block = history_block_at(history, place);
        if (block->origin == ORIGIN_OLDER_REST && block->role == 0)
            start = place;
    }
    return start;
}

static bool makes_state(const struct history *history, size_t from)
{
    for (size_t place = from; place < history->events.count; place++) {
        if (history->events.items[place].kind != EVENT_ALLOCATE)
            continue;
        const struct history_block *block = history_block_at(history, place);
        if (block->role == ROLE_OPTIMIZER_STATE && block->origin == ORIGIN_RECORDED)
            return true;
    }
    return false;
}

/* The place at which the first backward pass has ended, or 0 if there is none. That is after the last
 * gradient that is made before any is freed, and after the frees and backward temporaries that directly
 * follow it. */
static size_t find_backward_end(const struct history *history, size_t from)
{
    size_t end = 0;
    for (size_t place = from; place < history->events.count; place++) {
        enum event_kind kind = history->events.items[place].kind;
        if (kind == EVENT_EMPTY_CACHE)
            continue;
        const struct history_block *block = history_block_at(history, place);
        bool is_gradient = is_new_gradient(block);
        if (is_gradient && kind != EVENT_ALLOCATE)
            break;
        bool may_be_of_backward = kind != EVENT_ALLOCATE || block->role == ROLE_BACKWARD_TEMPORARIES;
        if (is_gradient || (end > 0 && end == place && may_be_of_backward))
            end = place + 1;
    }
    return end;
}

/* Moves the older blocks that outlast the backward pass before the warm-up. The others are left from the step
 * before, so they follow the warm-up. */
static void allocate_older_blocks(struct builder *work)
{
    const struct history *source = work->source;
    struct older_blocks *older = &work->older;
    for (uint32_t number = 0; number < source->blocks.count; number++) {
        const struct history_block *block = &source->blocks.items[number];
        struct lifetime lifetime = work->lifetimes[number];
        bool is_older = block->origin == ORIGIN_OLDER || block->origin == ORIGIN_OLDER_REST;
        if (!is_older || lifetime.birth >= work->end || lifetime.death < work->end)
            continue;
        history_edit_remove(&work->edit, lifetime.birth);
        history_edit_insert(&work->edit, work->from, EVENT_ALLOCATE, number);
        older->bytes += block->requested;
        if (block->origin == ORIGIN_OLDER)
            older->previous_of_size[number] = map_put(&older->by_size, (uint64_t)block->requested, number);
        else if (older->largest_rest == MAP_NONE ||
                 block->size > source->blocks.items[older->largest_rest].size)
            older->largest_rest = number;
    }
}

/* A snapshot has an older block of each state's size. A trace has only their sum, as a rest. Returns MAP_NONE
 * if there is neither. */
static uint32_t take_older_block(struct older_blocks *older, int64_t size)
{
    uint32_t block = map_remove(&older->by_size, (uint64_t)size);
    if (block == MAP_NONE)
        return older->largest_rest;
    if (older->previous_of_size[block] != MAP_NONE)
        map_put(&older->by_size, (uint64_t)size, older->previous_of_size[block]);
    return block;
}

/* Allocates a block that stays, out of the older memory. `like` gives all but its size. */
static void allocate_lasting(struct builder *work, struct history_block like, int64_t size)
{
    uint32_t older = take_older_block(&work->older, size);
    if (older == MAP_NONE)
        return;
    uint32_t block = history_edit_allocate(&work->edit, work->from, like);
    *ARRAY_PUSH(work->result.lasting) = (struct lasting_copy){.block = block, .older = older, .size = size};
    if (work->lifetimes[older].death < work->source->events.count)
        history_edit_insert(&work->edit, work->lifetimes[older].death, EVENT_FREE, block);
}

/* Lists the gradients, and finds from their size what the older memory holds beside the weights. */
static void guess_older_memory(struct builder *work)
{
    int64_t gradient_bytes = 0;
    for (size_t place = work->from; place < work->end; place++) {
        const struct history_event *event = &work->source->events.items[place];
        if (event->kind != EVENT_ALLOCATE || !is_new_gradient(history_block_at(work->source, place)))
            continue;
        *ARRAY_PUSH(work->gradients) = event->block;
        gradient_bytes += history_block_at(work->source, place)->requested;
    }
    /* The weights are as large as the gradients. SGD's momentum adds that much once more, and Adam's state
     * twice. */
    enum { MOST_STATES = 2 };
    int64_t older_per_gradient = (work->older.bytes + gradient_bytes / 2) / MAXIMUM(gradient_bytes, 1);
    work->states = MINIMUM(older_per_gradient - 1, MOST_STATES);

    /* cuBLAS keeps a workspace for the forward thread, and one for the backward thread. The larger size is
     * an H100's. */
    enum { SMALL_WORKSPACE = 8 * MIB + 128 * KIB, LARGE_WORKSPACE = 32 * MIB };
    int64_t each = (work->older.bytes - (1 + work->states) * gradient_bytes) / 2;
    if (each >= SMALL_WORKSPACE)
        work->workspace = each >= LARGE_WORKSPACE ? LARGE_WORKSPACE : SMALL_WORKSPACE;
}

static void copy_first_step(struct builder *work)
{
    for (size_t place = work->from; place < work->end; place++) {
        const struct history_event *event = &work->source->events.items[place];
        if (event->kind == EVENT_EMPTY_CACHE)
            continue;
        const struct history_block *block = history_block_at(work->source, place);
        if (block->origin != ORIGIN_RECORDED)
            continue;
        if (history_is_free(event) && work->copies[event->block] != 0) {
            history_edit_insert(&work->edit, work->from, EVENT_FREE, work->copies[event->block]);
        } else if (event->kind == EVENT_ALLOCATE) {
            /* The backward thread takes its workspace for its first product, which gives a gradient. */
            if (work->workspace > 0 && event->block == work->gradients.items[0])
                allocate_lasting(work, *block, work->workspace);
            work->copies[event->block] = history_edit_allocate(&work->edit, work->from, *block);
        }
    }
}

static void allocate_state(struct builder *work)
{
    ARRAY_EACH (number, work->gradients) {
        struct history_block gradient = work->source->blocks.items[*number];
        for (int64_t i = 0; i < work->states; i++)
            allocate_lasting(work, gradient, gradient.requested);
    }
}

struct warm_up warm_up_add(const struct history *source)
{
    size_t from = find_last_cycle(source);
    size_t end = makes_state(source, from) ? 0 : find_backward_end(source, from);
    if (end == 0)
        return (struct warm_up){0};

    size_t count = source->blocks.count;
    struct builder work = {
        .source = source,
        .lifetimes = history_lifetimes(source),
        .from = from,
        .end = end,
        .edit = history_edit_open(source),
        .older = {.largest_rest = MAP_NONE,
                  .previous_of_size = alloc_zeroed(count, sizeof *work.older.previous_of_size)},
        .copies = alloc_zeroed(count, sizeof *work.copies),
    };
    allocate_older_blocks(&work);
    guess_older_memory(&work);
    copy_first_step(&work);
    allocate_state(&work);
    for (size_t block = 0; block < count; block++)
        if (work.copies[block] != 0 && work.lifetimes[block].death >= end)
            history_edit_insert(&work.edit, from, EVENT_FREE, work.copies[block]);
    work.result.history = history_edit_close(&work.edit);
    if (work.states <= 0 || warm_up_is_empty(&work.result))
        warm_up_free(&work.result);

    free(work.lifetimes);
    map_free(&work.older.by_size);
    free(work.older.previous_of_size);
    free(work.copies);
    free(work.gradients.items);
    return work.result;
}

struct allocator_outcome warm_up_play(const struct warm_up *warm_up, const struct allocator_start *start,
                                      struct allocator_options options, int64_t *sizes)
{
    ARRAY_EACH (copy, warm_up->lasting) {
        sizes[copy->block] = MINIMUM(copy->size, sizes[copy->older]);
        sizes[copy->older] -= sizes[copy->block];
    }
    struct allocator_outcome outcome = allocator_play(&warm_up->history, start, options, sizes);
    ARRAY_EACH (copy, warm_up->lasting)
        sizes[copy->older] += sizes[copy->block];
    return outcome;
}

void warm_up_free(struct warm_up *warm_up)
{
    history_free(&warm_up->history);
    free(warm_up->lasting.items);
    *warm_up = (struct warm_up){0};
}
