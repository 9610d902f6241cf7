#include "views/figures/stack_scales.h"

#include "base/units.h"

#include <math.h>
#include <stdlib.h>

/* A panel that would fill less than this part of a shared axis gets its own. */
enum { SMALLEST_PART = 4 };

/* Memory that lies under all else is cut off where it would fill a third of the panel. A thin strip of it
 * stays. */
enum { LARGEST_PART_OF_A_BASE = 3, PART_OF_THE_STRIP = 12 };

static void fit_levels(struct panel *panel)
{
    const struct stack *stack = &panel->stack;
    int64_t lowest = stack->moment.y + stack->offset;
    int64_t highest = MAXIMUM(lowest, panel->capacity);
    /* A layer can be negative, so any edge may be the highest or the lowest. */
    ARRAY_EACH (column, stack->layers->columns) {
        for (size_t layer = 0; layer < stack->layers->count && !column->is_gap; layer++) {
            lowest = MINIMUM(lowest, layers_top_of(column, layer));
            highest = MAXIMUM(highest, layers_top_of(column, layer));
        }
    }
    panel->top = highest - stack->offset;
    panel->bottom = MINIMUM(lowest - stack->offset, 0);
    bool has_large_base = lowest > highest / LARGEST_PART_OF_A_BASE && lowest < highest;
    if (has_large_base && stack->offset == 0)
        panel->bottom = lowest - (highest - lowest) / PART_OF_THE_STRIP;
}

static void add_remark(struct timeline *figure, struct panel *panel, const char *remark)
{
    panel->remark = timeline_text(figure, "%s; %s", panel->remark, remark);
}

typedef ARRAY(struct panel *) panel_group;

static int64_t largest_extent(const panel_group *group)
{
    int64_t largest = 0;
    ARRAY_EACH (panel, *group)
        largest = MAXIMUM(largest, (*panel)->top - (*panel)->bottom);
    return largest;
}

/* Removes the small panels from the group, so that each keeps its own scale. */
static void remove_small_panels(struct timeline *figure, panel_group *group)
{
    int64_t least = largest_extent(group) / SMALLEST_PART;
    size_t kept = 0;
    ARRAY_EACH (panel, *group) {
        if ((*panel)->top - (*panel)->bottom < least)
            add_remark(figure, *panel, "on a scale of its own");
        else
            group->items[kept++] = *panel;
    }
    group->count = kept;
}

static void share_extent(const panel_group *group)
{
    int64_t largest = largest_extent(group);
    int64_t bottom = INT64_MAX;
    int64_t top = INT64_MIN;
    ARRAY_EACH (panel, *group) {
        bottom = MINIMUM(bottom, (*panel)->bottom);
        top = MAXIMUM(top, (*panel)->top);
    }
    ARRAY_EACH (panel, *group) {
        /* The very same axis is easiest to read, if it costs little height. */
        if (top - bottom - largest <= largest / 2) {
            (*panel)->bottom = bottom;
            (*panel)->top = top;
        } else {
            (*panel)->top = (*panel)->bottom + largest;
        }
    }
}

static void share_levels(struct timeline *figure, const bool *on_accelerator, bool accelerators)
{
    panel_group group = {0};
    for (size_t i = 0; i < figure->panels.count; i++)
        if (on_accelerator[i] == accelerators)
            *ARRAY_PUSH(group) = &figure->panels.items[i];
    remove_small_panels(figure, &group);
    share_extent(&group);
    free(group.items);
}

static void set_ranges(struct timeline *figure)
{
    struct axis_range all = {.from = INFINITY, .to = -INFINITY};
    ARRAY_EACH (panel, figure->panels) {
        const struct layers *layers = panel->stack.layers;
        panel->range = (struct axis_range){.from = layers->columns.items[0].x, .to = layers->to};
        /* A step starts a little before its first allocation. */
        if (figure->axis == AXIS_STEP)
            panel->range.from = floor(panel->range.from);
        all.from = MINIMUM(all.from, panel->range.from);
        all.to = MAXIMUM(all.to, panel->range.to);
    }
    ARRAY_EACH (panel, figure->panels)
        if (panel->range.to - panel->range.from >= (all.to - all.from) / SMALLEST_PART)
            panel->range = all;
}

void stack_scales_set(struct timeline *figure, const bool *on_accelerator)
{
    set_ranges(figure);
    ARRAY_EACH (panel, figure->panels)
        fit_levels(panel);
    share_levels(figure, on_accelerator, true);
    share_levels(figure, on_accelerator, false);
    ARRAY_EACH (panel, figure->panels)
        if (panel->bottom > 0)
            add_remark(figure, panel,
                       timeline_text(figure, "the axis starts at %s", units_bytes(panel->bottom).text));
}
