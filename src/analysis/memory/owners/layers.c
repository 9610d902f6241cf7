#include "analysis/memory/owners/layers.h"

#include "analysis/memory/owners/blocks.h"

static void choose_layers(const struct owners *owners, struct layers *layers)
{
    *layers = (struct layers){.count = 1, .names = {OWNER_OLDER}};
    int64_t rest = 0;
    ARRAY_EACH (row, owners->rows) {
        if (strcmp(row->name, OWNER_OLDER) == 0) {
            layers->at_moment[0] = row->bytes;
        } else if (layers->count <= MOST_NAMED_LAYERS && strcmp(row->name, OWNER_UNACCOUNTED) != 0) {
            layers->at_moment[layers->count] = row->bytes;
            layers->names[layers->count++] = row->name;
        } else {
            rest += row->bytes;
        }
    }
    layers->at_moment[layers->count] = rest;
    layers->names[layers->count++] = "(all others)";
}

static uint32_t layer_of(const struct layers *layers, struct slice owner)
{
    uint32_t layer = 1;
    while (layer + 1 < layers->count && !slice_is(owner, layers->names[layer]))
        layer++;
    return layer;
}

static struct layer_column snapshot(const struct layers *layers, struct layer_column now, double x)
{
    now.x = x;
    now.bytes[layers->count - 1] = now.level;
    for (size_t i = 0; i + 1 < layers->count; i++)
        now.bytes[layers->count - 1] -= now.bytes[i];
    return now;
}

void layers_measure(struct trace *trace, struct window window, uint32_t device, enum grouping by,
                    const struct owners *owners, size_t columns, struct layers *layers)
{
    choose_layers(owners, layers);
    int64_t origin = trace_origin(trace), start = MAXIMUM(window.from, trace->memory.start);
    int64_t end = MAXIMUM(start, MINIMUM(window.to, trace->memory.end)),
            width = (end - start) / (int64_t)columns + 1;
    struct levels levels;
    struct blocks blocks;
    struct stacks stacks;
    levels_open(&levels, trace);
    blocks_open(&blocks, &trace->devices.items[device]);
    stacks_open(&stacks, trace);
    struct layer_column now = {.level = blocks.older, .bytes = {blocks.older}};
    for (int64_t from = start; from <= end; from += width) {
        double x = (double)(from - origin);
        struct layer_column highest = now;
        for (struct change change; levels_step(&levels, MINIMUM(from + width - 1, end), &change);) {
            const struct record *event = &change.event;
            if (event->device != device || change.kind != CHANGE_REAL)
                continue;
            bool tracked = event->memory.bytes > 0 && (blocks.by_size || event->flags & RECORD_HAS_ADDRESS);
            uint32_t layer =
                tracked ? layer_of(layers, stacks_owner(&stacks, event->thread, event->time, by)) : 0;
            struct block ended = blocks_apply(&blocks, &change, layer);
            now.bytes[ended.tag] -= ended.size;
            now.bytes[layer] += event->memory.bytes;
            now.bytes[0] = blocks.older;
            now.level = change.after;
            if (event->time < start || now.level > highest.level)
                highest = now;
        }
        highest = snapshot(layers, highest, x);
        if (!layers->columns.count ||
            memcmp(highest.bytes, ARRAY_LAST(layers->columns).bytes, sizeof highest.bytes) != 0)
            *ARRAY_PUSH(layers->columns) = highest;
    }
    layers->to = (double)(end + width - origin);
    stacks_close(&stacks);
    blocks_close(&blocks);
    levels_close(&levels);
}

void layers_free(struct layers *layers)
{
    free(layers->columns.items);
    *layers = (struct layers){0};
}
