#include "chart/panel/outline.h"

#include "base/alloc.h"

#include <stdbool.h>
#include <stdlib.h>

/* Whether a path through the three spots has no corner at the second. */
static bool goes_straight_on(struct spot first, struct spot second, struct spot third)
{
    if (first.y == second.y && second.y == third.y)
        return true;
    if (first.x != second.x || second.x != third.x)
        return false;
    /* An upright piece that turns back is a spike, and its tip must stay. */
    bool came_down = first.y < second.y;
    bool goes_down = second.y < third.y;
    return came_down == goes_down;
}

void outline_add_corner(spot_list *path, struct spot corner)
{
    if (path->count >= 1) {
        struct spot *last = &ARRAY_LAST(*path);
        if (last->x == corner.x && last->y == corner.y)
            return;
        if (path->count >= 2 && goes_straight_on(last[-1], *last, corner)) {
            *last = corner;
            return;
        }
    }
    *ARRAY_PUSH(*path) = corner;
}

void outline_add_ledge(spot_list *path, double left, double right, double y)
{
    outline_add_corner(path, spot_at(left, y));
    outline_add_corner(path, spot_at(right, y));
}

void outline_fill_between(struct canvas *canvas, const spot_list *upper, const spot_list *lower,
                          uint32_t colour)
{
    /* Out along the upper path, and back along the lower. */
    spot_list polygon = {0};
    ARRAY_EACH (spot, *upper)
        *ARRAY_PUSH(polygon) = *spot;
    for (size_t i = lower->count; i > 0; i--)
        *ARRAY_PUSH(polygon) = lower->items[i - 1];
    canvas_fill_ledges(canvas, polygon.items, polygon.count, colour);
    free(polygon.items);
}
