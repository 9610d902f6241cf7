/* timeline.h - a figure of stacked memory axes, described as data, and its drawing.
 * The figure owns its texts through `texts`, and borrows all series. Empty when zeroed. */
#ifndef TRACEPEAK_CHART_TIMELINE_H
#define TRACEPEAK_CHART_TIMELINE_H

#include "analysis/memory/curves.h"
#include "analysis/memory/owners/layers.h"
#include "chart/style.h"

enum line_role {
    LINE_LEVEL, /* with its peak marked */
    LINE_RESERVED,
    LINE_IN_BAND, /* drawn only as part of the panel's band */
};

struct line {
    enum line_role role;
    const struct curve *curve;
    int64_t offset; /* taken off every level */
    struct pen pen;
};

struct panel {
    const char *title, *remark; /* `remark` may be NULL */
    bool thin;
    int64_t capacity;        /* 0 if none is drawn */
    const char *capacity_of; /* whose it is, where the runs differ; else NULL */
    ARRAY(struct line) lines;
    const struct layers *layers; /* stacked areas, in place of lines */
    struct point moment;         /* the moment that the layers explain */
    int scale;                   /* panels of layers with the same number share their scale */
    legend entries;
};

struct timeline {
    struct heading heading;
    enum axis_kind axis;
    const char *level_name; /* what the vertical axes show */
    double from, to;
    const struct curves *marked; /* whose marks are shaded; may be NULL */
    ARRAY(struct panel) panels;
    ARRAY(char *) texts;
};

enum { MOST_PANELS = 16 };
#define BAND_COLOUR 0xc5d9ea

/* Formats a text that lives as long as the figure. */
const char *timeline_text(struct timeline *figure, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
uint32_t timeline_layer_colour(const struct layers *layers, size_t layer);
/* Appends the picture's file to `bytes`. */
bool timeline_draw(const struct timeline *figure, struct picture picture, struct buffer *bytes,
                   struct error *error);
void timeline_free(struct timeline *figure);

#endif
