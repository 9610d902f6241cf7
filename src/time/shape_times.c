#include "time/shape_times.h"

#include <stdlib.h>

/* The values of `sightings`. A pair that was never met is absent. */
enum { MET_OUTSIDE_RANGE, MET_IN_RANGE };

struct shape_row {
    bool exists;
    uint32_t place; /* in the timing's shapes */
};

void shape_times_open(struct shape_times *shapes, const struct trace *trace, struct timing *timing,
                      struct time_range range)
{
    *shapes = (struct shape_times){.timing = timing, .range = range};
    shapes->rows = alloc_zeroed(names_count(&trace->names), sizeof *shapes->rows);
}

static struct shape_time *row_of(struct shape_times *shapes, const struct record *span, uint32_t name)
{
    shape_time_list *table = &shapes->timing->shapes;
    struct shape_row *row = &shapes->rows[span->span.name];
    if (!row->exists) {
        *row = (struct shape_row){.exists = true, .place = (uint32_t)table->count};
        *ARRAY_PUSH(*table) = (struct shape_time){.name = name};
    }
    return &table->items[row->place];
}

void shape_times_take_call(struct shape_times *shapes, const struct record *span, uint32_t name)
{
    uint64_t key = map_pair(name, span->span.shapes);
    uint32_t sighting = map_get(&shapes->sightings, key);
    bool is_first_call = sighting == MAP_NONE;

    if (!time_range_meets(shapes->range, span)) {
        /* It is remembered, because a window must not make a later call look like the first. */
        if (is_first_call)
            map_put(&shapes->sightings, key, MET_OUTSIDE_RANGE);
        return;
    }

    struct shape_time *row = row_of(shapes, span, name);
    if (sighting != MET_IN_RANGE) {
        map_put(&shapes->sightings, key, MET_IN_RANGE);
        row->shapes++;
    }
    int64_t time = time_range_overlap(shapes->range, span->time, span->span.end);
    if (is_first_call) {
        row->first_calls++;
        row->first += time;
    } else {
        row->steady_calls++;
        row->steady += time;
    }
}

void shape_times_close(struct shape_times *shapes)
{
    map_free(&shapes->sightings);
    free(shapes->rows);
}
