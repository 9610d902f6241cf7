#include "fit/next_step.h"

#include <stdlib.h>

struct repeater {
    const struct history *history;
    const struct lone_step *step;
    struct lifetime *lifetimes;
    size_t from; /* the places of the step's events */
    size_t to;
    size_t end;       /* of the history, where the new events go */
    uint32_t *copies; /* by block: the one that the second step makes in its place, or 0 */
    struct history_edit edit;
};

/* What the program keeps from after its backward pass, such as a result, is replaced in each step. */
static bool comes_again(const struct repeater *work, uint32_t number)
{
    const struct history_block *block = &work->history->blocks.items[number];
    if (block->role == ROLE_PERSISTENT)
        return work->history->events.items[work->lifetimes[number].birth].time >= work->step->backward_end;
    return block->origin != ORIGIN_OLDER && !history_role_lasts(block->role);
}

static bool is_held(const struct repeater *work, uint32_t block)
{
    size_t death = work->lifetimes[block].death;
    return work->history->blocks.items[block].role != ROLE_GRADIENTS &&
           (death == work->end || work->edit.is_removed[death]);
}

static bool is_gradient_left(const struct repeater *work, uint32_t block)
{
    return work->history->blocks.items[block].role == ROLE_GRADIENTS &&
           work->lifetimes[block].birth < work->to && work->lifetimes[block].death >= work->to;
}

static void allocate_again(struct repeater *work, uint32_t block)
{
    work->copies[block] = history_edit_allocate(&work->edit, work->end, work->history->blocks.items[block]);
}

static void add_free(struct repeater *work, uint32_t block)
{
    history_edit_insert(&work->edit, work->end, EVENT_FREE, block);
}

/* A program that ends after its first step frees what a longer one would keep. */
static void undo_clean_up(struct repeater *work)
{
    for (size_t place = work->to; place < work->end; place++) {
        const struct history_event *event = &work->history->events.items[place];
        if (event->kind == EVENT_ALLOCATE || event->kind == EVENT_EMPTY_CACHE)
            continue;
        bool lasts = history_role_lasts(work->history->blocks.items[event->block].role) &&
                     work->lifetimes[event->block].birth < work->to;
        if (lasts || is_gradient_left(work, event->block))
            history_edit_remove(&work->edit, place);
    }
}

static void drop_gradients(struct repeater *work)
{
    for (uint32_t block = 0; block < work->history->blocks.count; block++)
        if (is_gradient_left(work, block))
            add_free(work, block);
}

static void repeat_step(struct repeater *work)
{
    const struct lone_step *step = work->step;
    bool has_gradients_to_drop = !step->keeps_gradients;
    size_t pass = 0;
    /* An output that the program holds stays until the call that made it has returned again. */
    ARRAY(uint32_t) outputs = {0};
    for (size_t place = work->from; place < work->end; place++) {
        if (work->edit.is_removed[place])
            continue;
        const struct history_event *event = &work->history->events.items[place];
        if (has_gradients_to_drop && event->time >= step->zeroing) {
            drop_gradients(work);
            has_gradients_to_drop = false;
        }
        size_t pass_before = pass;
        while (pass < step->passes.count && step->passes.items[pass].to <= event->time)
            pass++;
        bool is_in_pass = pass < step->passes.count && step->passes.items[pass].from <= event->time;
        if (!is_in_pass || pass != pass_before) {
            ARRAY_EACH (output, outputs)
                add_free(work, *output);
            outputs.count = 0;
        }

        if (event->kind == EVENT_EMPTY_CACHE) {
            history_edit_insert(&work->edit, work->end, event->kind, 0);
        } else if (event->kind != EVENT_ALLOCATE) {
            if (work->copies[event->block] != 0)
                history_edit_insert(&work->edit, work->end, event->kind, work->copies[event->block]);
        } else if (comes_again(work, event->block)) {
            allocate_again(work, event->block);
            /* A gradient that was only zeroed is added to, and the new one goes at once. */
            if (is_gradient_left(work, event->block) && step->keeps_gradients)
                add_free(work, work->copies[event->block]);
            if (is_held(work, event->block))
                *ARRAY_PUSH(outputs) = event->block;
        }
    }
    ARRAY_EACH (output, outputs)
        add_free(work, *output);
    free(outputs.items);
}

struct history next_step_add(const struct history *history, const struct lone_step *step)
{
    struct repeater work = {
        .history = history,
        .step = step,
        .lifetimes = history_lifetimes(history),
        .from = history_place_of(history, step->range.from),
        .to = history_place_of(history, step->range.to),
        .end = history->events.count,
        .copies = alloc_zeroed(history->blocks.count, sizeof *work.copies),
        .edit = history_edit_open(history),
    };
    undo_clean_up(&work);
    /* The batch is loaded before the step, and is gone by the end. */
    for (uint32_t block = 0; block < history->blocks.count; block++) {
        struct lifetime lifetime = work.lifetimes[block];
        bool is_batch =
            lifetime.birth < work.from && lifetime.death >= work.from && lifetime.death < work.end;
        if (is_batch && comes_again(&work, block) && !is_gradient_left(&work, block))
            allocate_again(&work, block);
    }
    repeat_step(&work);
    free(work.lifetimes);
    free(work.copies);
    return history_edit_close(&work.edit);
}
