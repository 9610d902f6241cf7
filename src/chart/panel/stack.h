/* stack.h - draws layers as areas on top of one another. The cost follows the picture's columns. */
#ifndef TRACEPEAK_CHART_PANEL_STACK_H
#define TRACEPEAK_CHART_PANEL_STACK_H

#include "chart/figure.h"
#include "chart/panel/plot_area.h"

/* What lies below the area's bottom is cut off. */
void stack_draw(const struct plot_area *area, const struct stack *stack);

#endif
