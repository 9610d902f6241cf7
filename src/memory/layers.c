#include "memory/layers.h"

#include "base/buffer.h"
#include "base/order.h"
#include "blocks/replay.h"
#include "model/levels.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { OLDER_LAYER = 0, FIRST_NAMED_LAYER = 1 };

/* Choosing the layers */

static void add_layer(struct layers *layers, const char *name, const struct owners *at_moment)
{
    layers->names[layers->count] = name;
    layers->at_moment[layers->count] = owners_bytes(at_moment, name);
    layers->count++;
}

struct candidate {
    const char *name;
    const struct holding *holding;
};

static int compare_highest(const void *a, const void *b)
{
    const struct candidate *first = a;
    const struct candidate *second = b;
    if (first->holding->highest != second->holding->highest)
        return ORDER(second->holding->highest, first->holding->highest);
    return strcmp(first->name, second->name);
}

/* How long the owner would take to hold all that it does, if it were always at its highest. */
static double longevity(const struct holding *holding)
{
    return holding->byte_time / (double)holding->highest;
}

static int compare_longevity(const void *a, const void *b)
{
    const struct candidate *first = a;
    const struct candidate *second = b;
    if (longevity(first->holding) != longevity(second->holding))
        return ORDER(longevity(second->holding), longevity(first->holding));
    return compare_highest(a, b);
}

static void add_owner_layers(const struct layer_request *request, struct layers *layers)
{
    /* An owner that never has this part of the largest would be a colour in the legend, and no area. */
    enum { SMALLEST_PART = 100 };
    const struct holdings *holdings = request->holdings;
    ARRAY(struct candidate) candidates = {0};
    for (uint32_t i = 0; i < holdings->owners.count; i++) {
        struct candidate candidate = {.name = names_text(&holdings->owner_names, i),
                                      .holding = &holdings->owners.items[i]};
        if (candidate.holding->highest > 0)
            *ARRAY_PUSH(candidates) = candidate;
    }
    ARRAY_SORT(candidates, compare_highest);
    candidates.count = MINIMUM(candidates.count, MOST_OWNER_LAYERS);
    while (candidates.count > 0 &&
           ARRAY_LAST(candidates).holding->highest < candidates.items[0].holding->highest / SMALLEST_PART)
        candidates.count--;

    ARRAY_SORT(candidates, compare_longevity);
    ARRAY_EACH (candidate, candidates)
        add_layer(layers, candidate->name, &request->explanation->owners);
    free(candidates.items);
}

static void choose_layers(const struct layer_request *request, struct layers *layers)
{
    const struct explanation *explanation = request->explanation;
    add_layer(layers, OWNER_OLDER, &explanation->roles);
    if (request->by == BY_ROLE) {
        for (enum role role = 0; role < ROLE_COUNT; role++)
            add_layer(layers, roles_name(role), &explanation->roles);
    } else {
        add_owner_layers(request, layers);
    }

    int64_t rest = explanation->level;
    for (size_t layer = 0; layer < layers->count; layer++)
        rest -= layers->at_moment[layer];
    layers->names[layers->count] = request->by == BY_ROLE ? OWNER_UNACCOUNTED : "(all others)";
    layers->at_moment[layers->count] = rest;
    layers->count++;
}

/* Filling the columns */

struct column_filler {
    const struct trace *trace;
    const struct layer_request *request;
    struct layers *layers;
    struct replay replay;        /* its owners are the named layers, in their order */
    struct layer_column now;     /* after the changes so far, but without its last layer */
    double from;                 /* of the first column */
    double width;                /* of each */
    struct layer_column highest; /* so far, in the column that starts at its `x` */
};

static void copy_totals(struct column_filler *filler)
{
    const struct device_totals *totals = &filler->replay.devices[filler->request->device];
    filler->now.level = totals->level;
    filler->now.bytes[OLDER_LAYER] = totals->older;
    for (size_t owner = 0; owner < totals->owners.count; owner++)
        filler->now.bytes[FIRST_NAMED_LAYER + owner] = totals->owners.items[owner];
}

/* Gives the last layer what the others leave of the level, so that the areas reach the total. */
static void add_column(struct layers *layers, struct layer_column column, double x)
{
    size_t rest = layers->count - 1;
    column.x = x;
    column.bytes[rest] = column.level;
    for (size_t layer = 0; layer < rest; layer++)
        column.bytes[rest] -= column.bytes[layer];

    if (layers->columns.count > 0) {
        const struct layer_column *last = &ARRAY_LAST(layers->columns);
        if (last->is_gap == column.is_gap && memcmp(last->bytes, column.bytes, sizeof column.bytes) == 0)
            return;
    }
    *ARRAY_PUSH(layers->columns) = column;
}

static double start_of_column(const struct column_filler *filler, double x)
{
    return filler->from + MAXIMUM(floor((x - filler->from) / filler->width), 0) * filler->width;
}

/* Ends the column in hand if `x` lies beyond it. The state holds through those in between. */
static void move_to_column(struct column_filler *filler, double x)
{
    double next = filler->highest.x + filler->width;
    /* Most events lie well inside the column, and this spares them the division. */
    if (x < next - filler->width / 100)
        return;
    double start = start_of_column(filler, x);
    if (start < next - filler->width / 2)
        return;
    add_column(filler->layers, filler->highest, filler->highest.x);
    if (start > next + filler->width / 2)
        add_column(filler->layers, filler->now, next);
    filler->highest = filler->now;
    filler->highest.x = start;
}

/* For the start of a cycle at `x`. Returns whether the gap before it was wide enough to be shown. */
static bool leave_gap(struct column_filler *filler, int64_t time, double x)
{
    const cycle_list *cycles = &filler->trace->cycles;
    int64_t previous_end = cycles->items[cycles_find(cycles, time)].extent.end;
    double from =
        start_of_column(filler, (double)(previous_end - trace_origin(filler->trace))) + filler->width;
    from = MAXIMUM(from, filler->highest.x + filler->width);
    if (filler->request->axis != AXIS_TIME || from > start_of_column(filler, x) - filler->width / 2)
        return false;
    move_to_column(filler, from + filler->width / 2);
    add_column(filler->layers, (struct layer_column){.is_gap = true}, from);
    filler->highest.x = start_of_column(filler, x);
    return true;
}

/* The replay's latest change must be of the device, and lie at `x`. */
static void add_change(struct column_filler *filler, double x)
{
    const struct change *change = &filler->replay.change;
    bool follows_gap = false;
    if (levels_starts_cycle(change))
        follows_gap = leave_gap(filler, change->event.time, x);
    move_to_column(filler, x);
    copy_totals(filler);
    if (follows_gap || filler->now.level > filler->highest.level) {
        double start = filler->highest.x;
        filler->highest = filler->now;
        filler->highest.x = start;
    }
}

/* The place of the window's end, which on AXIS_EVENTS takes a sweep to find. */
static double find_end(struct trace *trace, struct window drawn, enum axis_kind axis)
{
    struct x_axis x_axis = x_axis_open(trace, axis);
    if (axis == AXIS_EVENTS) {
        struct levels levels;
        levels_open(&levels, trace);
        levels_skip_to(&levels, drawn.from);
        struct change change;
        while (levels_step(&levels, drawn.to, &change))
            x_axis_advance_to_event(&x_axis, &change);
        levels_close(&levels);
    }
    double end = x_axis_advance(&x_axis, drawn.to);
    x_axis_close(&x_axis);
    return end;
}

void layers_measure(struct block_log *log, struct window window, const struct layer_request *request,
                    struct layers *layers)
{
    *layers = (struct layers){0};
    choose_layers(request, layers);
    struct trace *trace = log->trace;
    struct column_filler filler = {.trace = trace, .request = request, .layers = layers};
    replay_open(&filler.replay, log, (struct replay_options){.by = request->by, .only_added_owners = true});
    for (size_t layer = FIRST_NAMED_LAYER; layer + 1 < layers->count; layer++)
        replay_add_owner(&filler.replay, request->device, slice_of(layers->names[layer]));

    /* Blocks from before the window are live in it, but a peak from before it must not show. */
    struct window drawn = window_around_memory(trace, window);
    replay_skip(&filler.replay, drawn.from - 1);
    copy_totals(&filler);

    struct x_axis x_axis = x_axis_open(trace, request->axis);
    /* The mark lies just after the moment, so that the moment's own allocation is counted. */
    x_axis_add_edge(&x_axis, trace_origin(trace) + request->explanation->time + 1, &layers->moment_x);
    filler.from = x_axis_advance(&x_axis, drawn.from);
    double extent = find_end(trace, drawn, request->axis) - filler.from;
    filler.width = extent > 0 ? extent / (double)request->columns : 1;
    filler.highest = filler.now;
    filler.highest.x = filler.from;

    while (replay_step(&filler.replay, drawn.to)) {
        double x = x_axis_advance_to_event(&x_axis, &filler.replay.change);
        if (filler.replay.change.event.device == request->device)
            add_change(&filler, x);
    }
    move_to_column(&filler, filler.from + extent);
    add_column(layers, filler.highest, filler.highest.x);
    layers->to = filler.highest.x + filler.width;
    x_axis_close(&x_axis);
    replay_close(&filler.replay);
}

void layers_free(struct layers *layers)
{
    free(layers->columns.items);
    *layers = (struct layers){0};
}
