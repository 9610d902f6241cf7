/* Shares the picture's height among the panels, and gives each its scale. panel/ draws their parts.
 *
 *     heading
 *     title  remark     \
 *     legend             | a panel's caption, which stands where it covers no data
 *     names of marks    /
 *     plot area
 *     strips
 *     labels of the horizontal axis, unless the next panel has the same
 *     (further panels)
 */
#include "chart/timeline.h"

#include "base/alloc.h"
#include "chart/canvas.h"
#include "chart/geometry.h"
#include "chart/heading.h"
#include "chart/legend.h"
#include "chart/panel/axes.h"
#include "chart/panel/bars.h"
#include "chart/panel/contents.h"
#include "chart/panel/marks.h"
#include "chart/panel/plot_area.h"
#include "chart/panel/pointers.h"
#include "chart/panel/rows.h"
#include "chart/panel/strips.h"
#include "chart/style.h"

/* Lengths in points. */
enum {
    ROOM_AT_RIGHT = 84, /* for the values of the peaks */
    TITLE_HEIGHT = 20,
    TITLE_DROP = 9, /* from the caption's top to the middle of the title */
    REMARK_GAP = 10,
    GAP_BELOW_LEGEND = 5,
    PANEL_GAP = 18,
    THIN_AREA_HEIGHT = 44,
    LEAST_AREA_HEIGHT = 24,
    ROOM_ABOVE_PEAK = 10,
    ROOM_ABOVE_CAPACITY = 18, /* for its label */
};

/* The most that a title may take of its row, when a remark follows it. */
static const double TITLE_PART = 0.6;

/* The room below a negative level, as a part of the range of levels. */
static const double PART_BELOW_LOWEST = 0.02;

/* The default heights of the picture, in inches. */
static const double INCHES_FOR_ONE_PANEL = 6.5;
static const double INCHES_FOR_TWO_PANELS = 10;
static const double INCHES_PER_FURTHER_PANEL = 3;

/* The marks are shaded in every panel, and named above the first. */
static bool names_marks(const struct timeline *figure, const struct panel *panel)
{
    return panel == &figure->panels.items[0] && figure->marked && figure->marked->marks.count > 0;
}

/* The caption */

static double caption_right(const struct canvas *canvas)
{
    return canvas_bounds(canvas).right - MARGIN;
}

/* In a narrow picture the legend needs the room at the left of the axes too. */
static double caption_left(const struct canvas *canvas, const struct panel *panel)
{
    enum { NARROW = 450 };
    return panel->rows.count > 0 || caption_right(canvas) < NARROW ? MARGIN : AXES_ROOM_AT_LEFT;
}

static double caption_width(const struct canvas *canvas, const struct panel *panel)
{
    return caption_right(canvas) - caption_left(canvas, panel);
}

static double caption_height(const struct timeline *figure, const struct panel *panel,
                             double height_of_legend)
{
    double height = TITLE_HEIGHT + height_of_legend + GAP_BELOW_LEGEND;
    if (names_marks(figure, panel))
        height += MARKS_ROW_HEIGHT;
    return height;
}

static void draw_title(struct canvas *canvas, const struct panel *panel, double top)
{
    struct spot at = spot_at(caption_left(canvas, panel), top + TITLE_DROP);
    double room = caption_width(canvas, panel);
    if (panel->remark)
        room *= TITLE_PART;
    double width = canvas_text(canvas, at, panel->title, FONT_STRONG, ALIGN_LEFT, room);
    if (panel->remark) {
        at.x += REMARK_GAP + width;
        canvas_text(canvas, at, panel->remark, FONT_MUTED, ALIGN_LEFT, caption_right(canvas) - at.x);
    }
}

/* Returns the caption's height. */
static double draw_caption(struct canvas *canvas, const struct timeline *figure, const struct panel *panel,
                           double top)
{
    draw_title(canvas, panel, top);
    struct spot legend_at = spot_at(caption_left(canvas, panel), top + TITLE_HEIGHT);
    double height_of_legend = legend_draw(canvas, &panel->entries, legend_at, caption_width(canvas, panel));
    return caption_height(figure, panel, height_of_legend);
}

/* The plot area */

static struct plot_area scale_area(struct canvas *canvas, const struct panel *panel, struct box box)
{
    struct level_range range = contents_range(panel);
    double lowest = (double)range.lowest;
    /* Neither range may be empty, as positions are divided by them. */
    double extent = MAXIMUM((double)range.highest - lowest, 1);
    double to = MAXIMUM(panel->range.to, panel->range.from + 1);
    double room_above = panel->capacity > 0 ? ROOM_ABOVE_CAPACITY : ROOM_ABOVE_PEAK;
    double height_below_pointers = box_height(box) - pointers_height(panel, box);

    struct plot_area area = {
        .canvas = canvas,
        .box = box,
        .from = panel->range.from,
        .to = to,
        .low = lowest,
        .high = lowest + extent * (box_height(box) + room_above) / height_below_pointers,
    };
    if (lowest < 0 && !panel->stack.layers)
        area.low -= extent * PART_BELOW_LOWEST;
    return area;
}

static bool has_axis_labels(const struct timeline *figure, const struct panel *panel)
{
    if (panel == &ARRAY_LAST(figure->panels) || panel->axis_name)
        return true;
    const struct panel *next = panel + 1;
    return panel->range.from != next->range.from || panel->range.to != next->range.to;
}

/* From the area's bottom to the next caption, or to the picture's edge. */
static double room_below(const struct timeline *figure, const struct panel *panel)
{
    if (panel->shows_bars || panel->rows.count > 0)
        return PANEL_GAP;
    return strips_height(panel) + (has_axis_labels(figure, panel) ? AXES_ROOM_BELOW : PANEL_GAP);
}

/* From the back to the front. */
static void draw_area(const struct plot_area *area, const struct timeline *figure, const struct panel *panel)
{
    if (names_marks(figure, panel))
        marks_draw_with_names(area, figure->marked);
    else if (figure->marked)
        marks_draw(area, figure->marked);

    axes_draw_vertical(area, panel->thin ? NULL : figure->level_name);
    axes_draw_horizontal(area, figure->axis);
    if (has_axis_labels(figure, panel))
        axes_label_horizontal(area, figure->axis, panel->axis_name, area->box.bottom + strips_height(panel));
    strips_draw(area, panel);

    contents_draw(area, panel);
    pointers_draw(area, panel);
}

/* The whole figure */

/* The areas that are not thin share the height that everything else leaves: equally, or by their rows. */
struct height_share {
    double height; /* of all of them */
    double part_count;
};

static double count_parts(const struct panel *panel)
{
    return (double)MAXIMUM(panel->rows.count, 1);
}

static struct height_share share_height(struct canvas *canvas, const struct timeline *figure, double top)
{
    struct height_share share = {.height = canvas_bounds(canvas).bottom - top};
    ARRAY_EACH (panel, figure->panels) {
        double height_of_legend = legend_height(canvas, &panel->entries, caption_width(canvas, panel));
        double taken = caption_height(figure, panel, height_of_legend) + room_below(figure, panel);
        if (panel->thin)
            taken += THIN_AREA_HEIGHT;
        else
            share.part_count += count_parts(panel);
        share.height -= taken;
    }
    return share;
}

/* Panels of stacked areas have the same colours, so one legend without sizes can serve all. The caller frees
 * the items, and those of the first panel's entries. */
static void share_legend(struct timeline *figure)
{
    struct panel *panels = figure->panels.items;
    figure->panels.items = alloc_zeroed(figure->panels.count, sizeof *panels);
    legend shared = {0};
    struct names labels = {0};
    for (size_t i = 0; i < figure->panels.count; i++) {
        ARRAY_EACH (entry, panels[i].entries) {
            if (names_add(&labels, slice_of(entry->label)) < shared.count)
                continue;
            *ARRAY_PUSH(shared) = *entry;
            ARRAY_LAST(shared).detail = NULL;
        }
        figure->panels.items[i] = panels[i];
        figure->panels.items[i].entries = (legend){0};
    }
    figure->panels.items[0].entries = shared;
    names_free(&labels);
}

/* Whether the words would leave the data too little of the picture. */
static bool is_crowded(struct canvas *canvas, const struct timeline *figure)
{
    const double least_part = 0.5;
    double height = share_height(canvas, figure, heading_height(&figure->heading)).height;
    return height < least_part * canvas_bounds(canvas).bottom;
}

static bool draw_figure(struct canvas *canvas, const struct timeline *figure, struct error *error)
{
    double top = heading_draw(canvas, &figure->heading);
    struct height_share share = share_height(canvas, figure, top);
    double least_height = figure->panels.items[0].rows.count > 0 ? LEAST_ROW_HEIGHT : LEAST_AREA_HEIGHT;
    if (share.height < share.part_count * least_height) {
        error_set(error, "the picture is too low for its axes and legends");
        error_advise(error, "give a higher --size, or only its width");
        return false;
    }
    ARRAY_EACH (panel, figure->panels) {
        top += draw_caption(canvas, figure, panel, top);
        double height = THIN_AREA_HEIGHT;
        if (!panel->thin)
            height = share.height / share.part_count * count_parts(panel);
        struct box box = {
            .left = panel->rows.count > 0 ? MARGIN : AXES_ROOM_AT_LEFT,
            .top = top,
            .right = canvas_bounds(canvas).right - ROOM_AT_RIGHT,
            .bottom = top + height,
        };
        if (panel->rows.count > 0) {
            box.right = caption_right(canvas);
            rows_draw(canvas, box, panel);
        } else if (panel->shows_bars) {
            box.right = caption_right(canvas);
            bars_draw(canvas, box, &panel->bars);
        } else {
            struct plot_area area = scale_area(canvas, panel, box);
            draw_area(&area, figure, panel);
        }
        top = box.bottom + room_below(figure, panel);
    }
    return true;
}

/* A long legend, strips and pointers would otherwise take their height from the data. */
static double inches_for_words(const struct panel *panel)
{
    enum { ENTRIES_THAT_FIT = 12, ENTRIES_IN_A_ROW = 2, POINTERS_THAT_FIT = 5 };
    size_t rows = panel->strips.count;
    if (panel->entries.count > ENTRIES_THAT_FIT)
        rows += panel->entries.count / ENTRIES_IN_A_ROW;
    if (panel->pointers.count > POINTERS_THAT_FIT)
        rows += panel->pointers.count;
    return (double)rows * LINE_HEIGHT / POINTS_PER_INCH;
}

static double height_of_rows(const struct timeline *figure, struct picture picture)
{
    enum { ROOM_FOR_CAPTION = 60, LINES_OF_NARROW_LEGEND = 3 };
    double points = heading_height(&figure->heading);
    ARRAY_EACH (panel, figure->panels) {
        double row_height = panel->lines.count > 0 ? ROW_OF_TIMELINE_HEIGHT : ROW_OF_BAR_HEIGHT;
        points += ROOM_FOR_CAPTION + (double)panel->rows.count * row_height * picture.scale;
        if (picture.scale < 1 && panel->entries.count > 0)
            points += LINES_OF_NARROW_LEGEND * LINE_HEIGHT;
    }
    return points * picture.scale / POINTS_PER_INCH;
}

static double default_height(const struct timeline *figure, struct picture picture)
{
    if (figure->panels.items[0].rows.count > 0)
        return height_of_rows(figure, picture);
    size_t count = figure->panels.count;
    double inches = INCHES_FOR_ONE_PANEL;
    if (count >= 2)
        inches = INCHES_FOR_TWO_PANELS + INCHES_PER_FURTHER_PANEL * (double)(count - 2);
    ARRAY_EACH (panel, figure->panels)
        inches += inches_for_words(panel);
    /* A small picture shrinks once with its type, and once more to keep its shape. */
    return inches * picture.scale * picture.scale;
}

bool timeline_draw(const struct timeline *figure, struct picture picture, struct buffer *bytes,
                   struct error *error)
{
    if (picture.height == 0)
        picture.height = default_height(figure, picture);
    struct canvas *canvas = canvas_open(&picture, error);
    if (!canvas)
        return false;
    struct timeline fitted = *figure;
    if (!figure->heading.needs_subtitle && is_crowded(canvas, figure))
        fitted.heading.subtitle = NULL;
    bool shares_legend = figure->panels.items[0].stack.layers && is_crowded(canvas, &fitted);
    if (shares_legend)
        share_legend(&fitted);
    bool drawn = draw_figure(canvas, &fitted, error);
    if (shares_legend) {
        free(fitted.panels.items[0].entries.items);
        free(fitted.panels.items);
    }
    bool closed = canvas_close(canvas, bytes, error);
    return drawn && closed;
}
