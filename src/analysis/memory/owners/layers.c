#include "analysis/memory/owners/layers.h"

#include "analysis/memory/levels.h"
#include "analysis/memory/owners/frames.h"
#include "analysis/memory/owners/lifetimes.h"
#include "base/buffer.h"
#include "base/order.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define REST_NAME "(all others)"
enum { OLDER_LAYER = 0, FIRST_NAMED_LAYER = 1 };

struct layer_sweep {
    uint32_t device;
    enum grouping by;
    const struct layers *layers;
    struct lifetimes lifetimes; /* each block's tag is its layer */
    struct frame_finder *finder;
    struct buffer scratch;
    struct layer_column now; /* after the events so far; its last layer holds only known blocks */
};

static uint32_t rest_layer(const struct layers *layers)
{
    return (uint32_t)layers->count - 1;
}

static void add_layer(struct layers *layers, const char *name, int64_t bytes)
{
    layers->names[layers->count] = name;
    layers->at_moment[layers->count] = bytes;
    layers->count++;
}

static void choose_layers(const struct owners *owners, struct layers *layers)
{
    add_layer(layers, OWNER_OLDER, 0);
    int64_t rest = 0;
    ARRAY_EACH (row, owners->rows) {
        bool has_room = layers->count < FIRST_NAMED_LAYER + MOST_NAMED_LAYERS;
        if (strcmp(row->name, OWNER_OLDER) == 0)
            layers->at_moment[OLDER_LAYER] = row->bytes;
        else if (has_room && strcmp(row->name, OWNER_UNACCOUNTED) != 0)
            add_layer(layers, row->name, row->bytes);
        else
            rest += row->bytes;
    }
    add_layer(layers, REST_NAME, rest);
}

static uint32_t layer_of(struct layer_sweep *sweep, const struct block *block)
{
    struct frames frames = frames_at(sweep->finder, block->birth);
    struct slice owner = grouping_owner(sweep->by, frames, &sweep->scratch);
    uint32_t rest = rest_layer(sweep->layers);
    for (uint32_t layer = FIRST_NAMED_LAYER; layer < rest; layer++)
        if (slice_is(owner, sweep->layers->names[layer]))
            return layer;
    return rest;
}

/* Applies the events up to and at `until`. Returns the state with the highest level, counting the one before
 * them. */
static struct layer_column sweep_until(struct layer_sweep *sweep, int64_t until)
{
    struct layer_column *now = &sweep->now;
    struct layer_column highest = *now;
    struct lifetime_event event;
    while (lifetimes_step(&sweep->lifetimes, until, &event)) {
        if (event.change.event.device != sweep->device)
            continue;
        if (event.change.kind == CHANGE_RESTARTED)
            *now = (struct layer_column){0};
        if (event.died)
            now->bytes[event.died->tag] -= event.died->size;
        if (event.born) {
            event.born->tag = layer_of(sweep, event.born);
            now->bytes[event.born->tag] += event.born->size;
        }
        now->bytes[OLDER_LAYER] = lifetimes_older(&sweep->lifetimes, sweep->device);
        now->level = event.change.after;
        if (now->level > highest.level)
            highest = *now;
    }
    return highest;
}

/* Gives the last layer what the others leave of the level, so that the areas reach the total. */
static void balance(const struct layers *layers, struct layer_column *column)
{
    uint32_t rest = rest_layer(layers);
    column->bytes[rest] = column->level;
    for (uint32_t layer = 0; layer < rest; layer++)
        column->bytes[rest] -= column->bytes[layer];
}

static bool repeats_last_column(const struct layers *layers, const struct layer_column *column)
{
    if (layers->columns.count == 0)
        return false;
    return memcmp(column->bytes, ARRAY_LAST(layers->columns).bytes, sizeof column->bytes) == 0;
}

/* Whether nothing was recorded from `start` to `end`, both included. */
static bool lies_between_cycles(const cycle_list *cycles, int64_t start, int64_t end)
{
    size_t place = cycles_find(cycles, start);
    if (place + 1 >= cycles->count)
        return false;
    return start > cycles->items[place].extent.end && end < cycles->items[place + 1].extent.start;
}

void layers_measure(struct trace *trace, struct window window, uint32_t device, enum grouping by,
                    const struct owners *owners, size_t columns, struct layers *layers)
{
    *layers = (struct layers){0};
    choose_layers(owners, layers);

    int64_t baseline = device_baseline(&trace->devices.items[device]);
    struct layer_sweep sweep = {
        .device = device,
        .by = by,
        .layers = layers,
        .finder = frames_open(trace),
        .now = {.level = baseline, .bytes = {[OLDER_LAYER] = baseline}},
    };
    lifetimes_open(&sweep.lifetimes, trace);
    lifetimes_follow(&sweep.lifetimes, device);

    int64_t origin = trace_origin(trace);
    struct window drawn = window_around_memory(trace, window);
    /* Rounded up, so that the last event falls within the last column. */
    int64_t width = (drawn.to - drawn.from) / (int64_t)columns + 1;
    /* Blocks from before the window are live in it, but a peak from before it must not show. */
    sweep_until(&sweep, drawn.from - 1);
    for (int64_t start = drawn.from; start <= drawn.to; start += width) {
        int64_t end = MINIMUM(start + width - 1, drawn.to);
        struct layer_column column = sweep_until(&sweep, end);
        if (lies_between_cycles(&trace->cycles, start, end))
            column = (struct layer_column){0};
        column.x = (double)(start - origin);
        balance(layers, &column);
        if (!repeats_last_column(layers, &column))
            *ARRAY_PUSH(layers->columns) = column;
    }
    layers->to = (double)(drawn.to + width - origin);

    lifetimes_close(&sweep.lifetimes);
    frames_close(sweep.finder);
    buffer_free(&sweep.scratch);
}

void layers_free(struct layers *layers)
{
    free(layers->columns.items);
    *layers = (struct layers){0};
}
