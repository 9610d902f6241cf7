#include "memory/growers.h"

#include "base/order.h"
#include "blocks/owners.h"
#include "blocks/pairing.h"
#include "blocks/sites.h"

#include <stdlib.h>

struct owner_history {
    int64_t held;
    int64_t held_before;    /* at the end of the last step */
    bool is_touched;        /* since then */
    ARRAY(int64_t) changes; /* in the steps that count, if not 0 */
};

typedef ARRAY(uint8_t) byte_list;

struct grower_sweep {
    const struct growers_request *request;
    struct growers *result;
    struct lifetimes lifetimes; /* each block's tag is the number of its owner's name, or NAME_NONE */
    byte_list is_fleeting;      /* by a block's serial, as far as any is */
    struct frame_finder *finder;
    struct buffer scratch;
    ARRAY(struct owner_history) owners;
    ARRAY(uint32_t) touched;
};

/* Marks the blocks that no step's end sees. They are nearly all, and need no owner. The caller frees the
 * items. */
static byte_list find_fleeting(struct trace *trace, const struct growers_request *request)
{
    byte_list is_fleeting = {0};
    struct lifetimes lifetimes; /* each block's tag is the step of its birth */
    lifetimes_open(&lifetimes, trace);
    lifetimes_follow(&lifetimes, request->device);
    for (uint32_t step = 0; step < request->steps->count; step++) {
        struct lifetime_event event;
        while (lifetimes_step(&lifetimes, request->steps->items[step].span.end - 1, &event)) {
            if (event.died && event.died->tag == step) {
                while (is_fleeting.count <= event.died->serial)
                    *ARRAY_PUSH(is_fleeting) = false;
                is_fleeting.items[event.died->serial] = true;
            }
            if (event.born)
                event.born->tag = step;
        }
    }
    lifetimes_close(&lifetimes);
    return is_fleeting;
}

static uint32_t number_owner(struct grower_sweep *sweep, struct slice name)
{
    uint32_t number = names_add(&sweep->result->names, name);
    if (number == sweep->owners.count)
        *ARRAY_PUSH(sweep->owners) = (struct owner_history){0};
    return number;
}

static void move_bytes(struct grower_sweep *sweep, uint32_t number, int64_t bytes)
{
    struct owner_history *owner = &sweep->owners.items[number];
    owner->held += bytes;
    if (!owner->is_touched)
        *ARRAY_PUSH(sweep->touched) = number;
    owner->is_touched = true;
}

static void take_event(struct grower_sweep *sweep, const struct lifetime_event *event)
{
    const struct naming *naming = sweep->request->naming;
    if (event->change.kind == CHANGE_RESTARTED)
        for (uint32_t number = 0; number < sweep->owners.count; number++)
            move_bytes(sweep, number, -sweep->owners.items[number].held);
    if (event->died && event->died->tag != NAME_NONE)
        move_bytes(sweep, event->died->tag, -event->died->size);
    if (!event->born)
        return;
    event->born->tag = NAME_NONE;
    if (event->born->serial < sweep->is_fleeting.count && sweep->is_fleeting.items[event->born->serial])
        return;
    struct frames frames = frames_at(sweep->finder, event->born->birth);
    enum role role = roles_of_block(naming->roles, event->born);
    event->born->tag = number_owner(sweep, grouping_owner(naming->by, frames, role, &sweep->scratch));
    move_bytes(sweep, event->born->tag, event->born->size);
}

static void end_step(struct grower_sweep *sweep, bool counts)
{
    uint32_t older = number_owner(sweep, slice_of(OWNER_OLDER));
    move_bytes(sweep, older,
               lifetimes_older(&sweep->lifetimes, sweep->request->device) - sweep->owners.items[older].held);
    ARRAY_EACH (number, sweep->touched) {
        struct owner_history *owner = &sweep->owners.items[*number];
        if (counts && owner->held != owner->held_before)
            *ARRAY_PUSH(owner->changes) = owner->held - owner->held_before;
        owner->held_before = owner->held;
        owner->is_touched = false;
    }
    sweep->touched.count = 0;
}

/* Of `step_count` changes, of which all that are not listed are 0. Sorts the list. */
static int64_t lower_median(struct owner_history *owner, size_t step_count)
{
    ARRAY_SORT(owner->changes, order_compare_int64);
    size_t falls = 0;
    while (falls < owner->changes.count && owner->changes.items[falls] < 0)
        falls++;
    size_t zeros = step_count - owner->changes.count;
    size_t middle = (step_count - 1) / 2;
    if (middle < falls)
        return owner->changes.items[middle];
    if (middle < falls + zeros)
        return 0;
    return owner->changes.items[middle - zeros];
}

static int compare_growers(const void *a, const void *b)
{
    const struct grower *first = a;
    const struct grower *second = b;
    if (first->net != second->net)
        return ORDER(second->net, first->net);
    return ORDER(first->name, second->name);
}

static void conclude(struct grower_sweep *sweep, size_t step_count)
{
    for (uint32_t number = 0; number < sweep->owners.count; number++) {
        struct owner_history *owner = &sweep->owners.items[number];
        if (owner->changes.count == 0)
            continue;
        struct grower grower = {.name = number, .median = lower_median(owner, step_count)};
        ARRAY_EACH (change, owner->changes)
            grower.net += *change;
        *ARRAY_PUSH(sweep->result->rows) = grower;
        free(owner->changes.items);
    }
    ARRAY_SORT(sweep->result->rows, compare_growers);
}

void growers_measure(struct trace *trace, const struct growers_request *request, struct growers *growers)
{
    struct grower_sweep sweep = {
        .request = request,
        .result = growers,
        .is_fleeting = find_fleeting(trace, request),
        .finder = frames_open(trace, request->naming->skips),
    };
    lifetimes_open(&sweep.lifetimes, trace);
    lifetimes_follow(&sweep.lifetimes, request->device);

    size_t counted = 0;
    for (size_t i = 0; i < request->steps->count; i++) {
        struct lifetime_event event;
        while (lifetimes_step(&sweep.lifetimes, request->steps->items[i].span.end - 1, &event))
            if (event.change.event.device == request->device)
                take_event(&sweep, &event);
        end_step(&sweep, request->counts[i]);
        if (request->counts[i])
            counted++;
    }
    conclude(&sweep, counted);

    lifetimes_close(&sweep.lifetimes);
    frames_close(sweep.finder);
    buffer_free(&sweep.scratch);
    free(sweep.owners.items);
    free(sweep.touched.items);
    free(sweep.is_fleeting.items);
}

void growers_free(struct growers *growers)
{
    names_free(&growers->names);
    free(growers->rows.items);
    *growers = (struct growers){0};
}
