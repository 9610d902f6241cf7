/* figure.h - charts described as data, which views/ composes and timeline.h and ranking.h draw.
 * Nothing here needs a drawing library. Colours are those of palette.h, and lengths are points. */
#ifndef TRACEPEAK_CHART_FIGURE_H
#define TRACEPEAK_CHART_FIGURE_H

#include "base/alloc.h"
#include "chart/palette.h"
#include "memory/curves.h"
#include "memory/layers.h"
#include "memory/series.h"

#include <stdbool.h>
#include <stdint.h>

/* What all figures share */

enum dash { DASH_SOLID, DASH_LONG, DASH_SHORT, DASH_DOTTED };

struct pen {
    uint32_t colour;
    double width;
    enum dash dash;
};

/* The lines at the top of a picture. */
struct heading {
    const char *title;    /* if it is empty, only the warning is drawn */
    const char *subtitle; /* may be NULL */
    bool needs_subtitle;  /* it stays in a crowded picture too */
    const char *warning;  /* may be NULL */
};

/* The sample that stands before a legend's text. */
enum swatch { SWATCH_LINE, SWATCH_AREA, SWATCH_CROSS };

/* An area below this part of its panel's top cannot be seen, and gets no entry in the legend. */
enum { LEAST_VISIBLE_PART = 1000 };

struct legend_entry {
    enum swatch swatch;
    struct pen pen; /* an area or a cross uses only its colour */
    const char *label;
    const char *detail;       /* muted, after the label; may be NULL */
    const char *short_detail; /* takes its place where it has no room; may be NULL */
};

typedef ARRAY(struct legend_entry) legend;

/* Timelines: memory over time, in panels that stand above one another */

enum line_role {
    LINE_LEVEL,    /* the curve's allocated bytes, with the peak marked */
    LINE_RESERVED, /* its reserved bytes */
    LINE_IN_BAND,  /* its allocated bytes, drawn only as part of the panel's band */
};

struct line {
    enum line_role role;
    size_t run; /* its place among those that are shown */
    const struct curve *curve;
    const gap_list *gaps; /* where it is broken */
    int64_t offset;       /* bytes taken off every level */
    struct pen pen;
};

/* Stacked areas. */
struct stack {
    const struct layers *layers; /* with at least one column; NULL in a panel of lines */
    uint32_t colours[MOST_LAYERS];
    int64_t offset;      /* bytes taken off every level */
    struct point moment; /* that the layers explain, as it is drawn */
};

/* Words for one point of a line. */
struct pointer {
    struct point point; /* as it is drawn */
    uint32_t colour;
    const char *lead; /* in that colour */
    const char *label;
};

struct strip_part {
    double from;
    double to;
    const char *name;
    uint32_t colour;
};

/* A row of named parts under a panel. */
struct strip {
    const char *label; /* at its right; may be NULL */
    uint32_t label_colour;
    ARRAY(struct strip_part) parts; /* in order */
};

struct bar_part {
    int64_t size; /* bytes */
    uint32_t colour;
};

struct bar {
    int64_t size; /* that of its parts */
    size_t first_part;
    size_t part_count;
    bool ends_row;
};

/* They follow one another in rows, like words. */
struct bars {
    ARRAY(struct bar) list;
    ARRAY(struct bar_part) parts;
};

/* A part of the horizontal axis, in the units of the timeline's `axis`. */
struct axis_range {
    double from;
    double to;
};

/* One run in a panel of rows. Its lines and the parts of its bar follow one another among the panel's. */
struct run_row {
    const char *name;
    const char *value;
    const char *change; /* may be empty */
    bool is_alarming;
    struct axis_range range;
    size_t first_line;
    size_t line_count;
    size_t first_part;
    size_t part_count;
};

/* One pair of axes with lines or a stack; or, without axes, bars or rows. */
struct panel {
    const char *title;
    const char *remark;        /* muted, after the title; may be NULL */
    bool thin;                 /* a low strip, for a device that hardly matters */
    int64_t capacity;          /* bytes; 0 if none is drawn */
    const char *capacity_of;   /* whose it is, where the runs differ; else NULL */
    const char *capacity_name; /* NULL for "capacity" */
    const char *axis_name;     /* of a horizontal axis that counts something of its own; else NULL */
    struct axis_range range;
    /* The levels that the scale holds in any case. Lines and the capacity widen it, and a stack is cut. */
    int64_t bottom;
    int64_t top;

    ARRAY(struct line) lines;
    struct stack stack;
    bool shows_bars;
    struct bars bars;
    ARRAY(struct run_row) rows;
    ARRAY(struct pointer) pointers; /* the last are left out if there is no room for all */
    ARRAY(struct strip) strips;
    legend entries;
};

enum { MOST_PANELS = 16 };

/* Owns its panels' arrays and whatever is in `texts`, and borrows all else. Empty when zeroed. */
struct timeline {
    struct heading heading;
    enum axis_kind axis;
    const char *level_name;      /* what the vertical axes show */
    const struct curves *marked; /* whose marks are shaded; may be NULL */
    ARRAY(struct panel) panels;
    ARRAY(char *) texts;
};

/* Formats a text that lives as long as the figure. */
const char *timeline_text(struct timeline *figure, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Frees what the figure owns, but not the struct itself. */
void timeline_free(struct timeline *figure);

/* Rankings: times as bars or as a pie */

struct ranked {
    const char *label;
    const char *group; /* starts a new group of bars under this title; may be NULL */
    int64_t time;      /* nanoseconds */
    double share;      /* a fraction of 1, as it is printed beside the time */
    uint32_t colour;
};

/* Borrows its texts. Whoever fills `items` frees them. */
struct ranking {
    struct heading heading;
    ARRAY(struct ranked) items;
};

#endif
