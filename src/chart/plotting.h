/* plotting.h - draws a panel's data inside its frame. */
#ifndef TRACEPEAK_CHART_PLOTTING_H
#define TRACEPEAK_CHART_PLOTTING_H

#include "chart/style.h"

struct frame {
    struct canvas *canvas;
    struct box box;
    double from, to, low, high;
};

static inline double frame_x(const struct frame *frame, double x)
{
    double part = (x - frame->from) / (frame->to - frame->from);
    return frame->box.left + MINIMUM(MAXIMUM(part, 0), 1) * (frame->box.right - frame->box.left);
}

static inline double frame_y(const struct frame *frame, double level)
{
    return frame->box.bottom -
           (level - frame->low) / (frame->high - frame->low) * (frame->box.bottom - frame->box.top);
}

/* The lowest and highest level that the panel draws, 0 included. */
void plotting_range(const struct panel *panel, double *low, double *high);
void plotting_draw(const struct frame *frame, const struct panel *panel);

#endif
