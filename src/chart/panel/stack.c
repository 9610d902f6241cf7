#include "chart/panel/stack.h"

#include "base/alloc.h"
#include "chart/geometry.h"
#include "chart/panel/outline.h"
#include "memory/layers.h"

#include <stdlib.h>

static double y_of_level(const struct plot_area *area, const struct stack *stack, int64_t level)
{
    return MINIMUM(plot_area_y(area, (double)(level - stack->offset)), area->box.bottom);
}

/* Fills one layer over `count` columns, of which none is a gap, from `first` on. */
static void fill_layer(const struct plot_area *area, const struct stack *stack, size_t layer, size_t first,
                       size_t count)
{
    const struct layers *layers = stack->layers;
    spot_list upper = {0};
    spot_list lower = {0};
    bool has_height = false;
    for (size_t i = first; i < first + count; i++) {
        const struct layer_column *column = &layers->columns.items[i];
        bool is_last = i + 1 == layers->columns.count;
        double left = plot_area_x(area, column->x);
        double right = plot_area_x(area, is_last ? layers->to : column[1].x);
        int64_t top = layers_top_of(column, layer);
        outline_add_ledge(&upper, left, right, y_of_level(area, stack, top));
        outline_add_ledge(&lower, left, right, y_of_level(area, stack, top - column->bytes[layer]));
        if (column->bytes[layer] != 0)
            has_height = true;
    }
    /* An area without height would still show, by its outline. */
    if (has_height)
        outline_fill_between(area->canvas, &upper, &lower, stack->colours[layer]);
    free(upper.items);
    free(lower.items);
}

void stack_draw(const struct plot_area *area, const struct stack *stack)
{
    const struct layers *layers = stack->layers;
    size_t first = 0;
    while (first < layers->columns.count) {
        size_t end = first;
        while (end < layers->columns.count && !layers->columns.items[end].is_gap)
            end++;
        /* From the top down, so that where a layer is empty its outline lies under the one below. */
        for (size_t layer = layers->count; layer > 0; layer--)
            fill_layer(area, stack, layer - 1, first, end - first);
        first = end + 1;
    }
}
