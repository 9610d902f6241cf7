#include "chart/canvas.h"

#include "base/alloc.h"
#include "base/units.h"
#include "chart/backend/driver.h"
#include "chart/backend/surface.h"
#include "chart/backend/typesetter.h"
#include "chart/palette.h"

#include <cairo.h>
#include <math.h>
#include <plplot.h>
#include <stdlib.h>

/* PLplot draws in numbered colours. This one is redefined for each thing that is drawn. */
enum { COLOUR_SLOT = 1 };

/* PLplot takes a font's size in millimetres and turns it into points, which Pango then takes at 96 dpi. */
static const double UNITS_PER_FONT_MILLIMETRE = 72 / 25.4 * 96 / 72;

struct canvas {
    struct picture picture;
    struct surface *surface;
    struct typesetter *typesetter;
    /* The arguments of a call to PLplot, kept to spare allocations. */
    struct buffer escaped_text;
    ARRAY(PLFLT) xs;
    ARRAY(PLFLT) ys;
};

/* Opening and closing */

/* The font libraries crash when memory runs out, so well more than they take must be left for them. Most
 * of that is only address space, for their threads. */
static void require_room_for_fonts(void)
{
    if (!alloc_has_room(128 * MIB))
        alloc_fail();
}

static bool start_libraries(struct canvas *canvas, struct error *error)
{
    canvas->surface = surface_new(&canvas->picture);
    /* Only now, since the pixels may have taken most of the room. */
    require_room_for_fonts();
    if (!surface_check(canvas->surface, error))
        return false;
    cairo_t *cairo = surface_cairo(canvas->surface);
    canvas->typesetter = typesetter_new(cairo);
    return driver_start(cairo, canvas_bounds(canvas), error);
}

static void free_canvas(struct canvas *canvas)
{
    typesetter_free(canvas->typesetter);
    surface_free(canvas->surface);
    buffer_free(&canvas->escaped_text);
    free(canvas->xs.items);
    free(canvas->ys.items);
    free(canvas);
}

struct canvas *canvas_open(const struct picture *picture, struct error *error)
{
    struct canvas *canvas = alloc_zeroed(1, sizeof *canvas);
    canvas->picture = *picture;
    if (!start_libraries(canvas, error)) {
        free_canvas(canvas);
        return NULL;
    }
    return canvas;
}

bool canvas_close(struct canvas *canvas, struct buffer *bytes, struct error *error)
{
    bool finished = false;
    if (driver_stop(surface_cairo(canvas->surface), error))
        finished = surface_finish(canvas->surface, bytes, error);
    free_canvas(canvas);
    return finished;
}

void canvas_warm_up(struct picture picture)
{
    /* The libraries keep a font for each size in pixels, so the picture keeps its resolution and scale. */
    picture.format = IMAGE_PNG;
    picture.width = picture.height = 1.0 / picture.dpi;
    require_room_for_fonts();
    struct surface *surface = surface_new(&picture);
    struct typesetter *typesetter = typesetter_new(surface_cairo(surface));
    typesetter_fit(typesetter, "0", FONT_LABEL, INFINITY);
    typesetter_fit(typesetter, "0", FONT_STRONG, INFINITY);
    typesetter_free(typesetter);
    surface_free(surface);
}

struct box canvas_bounds(const struct canvas *canvas)
{
    return (struct box){
        .right = canvas->picture.width * POINTS_PER_INCH / canvas->picture.scale,
        .bottom = canvas->picture.height * POINTS_PER_INCH / canvas->picture.scale,
    };
}

double canvas_pixel(const struct canvas *canvas)
{
    return POINTS_PER_INCH / canvas->picture.scale / canvas->picture.dpi;
}

/* Lines and areas */

static void set_colour(uint32_t colour)
{
    PLINT red = (PLINT)(colour >> 16);
    PLINT green = (PLINT)((colour >> 8) & 0xff);
    PLINT blue = (PLINT)(colour & 0xff);
    plscol0(COLOUR_SLOT, red, green, blue);
    plcol0(COLOUR_SLOT);
}

/* Goes past PLplot, which would write each dash as a line of its own. */
static void set_dash(struct canvas *canvas, enum dash dash)
{
    static const struct {
        double ink;
        double gap;
    } patterns[] = {
        [DASH_LONG] = {.ink = 6, .gap = 3},
        [DASH_SHORT] = {.ink = 3, .gap = 2},
        [DASH_DOTTED] = {.ink = 1, .gap = 2.5},
    };
    cairo_t *cairo = surface_cairo(canvas->surface);
    if (dash == DASH_SOLID) {
        cairo_set_dash(cairo, NULL, 0, 0);
        return;
    }
    const double lengths[] = {patterns[dash].ink * SURFACE_UNITS_PER_POINT,
                              patterns[dash].gap * SURFACE_UNITS_PER_POINT};
    cairo_set_dash(cairo, lengths, COUNT_OF(lengths), 0);
}

static void split_coordinates(struct canvas *canvas, const struct spot *spots, size_t count)
{
    ARRAY_RESERVE(canvas->xs, count);
    ARRAY_RESERVE(canvas->ys, count);
    for (size_t i = 0; i < count; i++) {
        canvas->xs.items[i] = spots[i].x;
        canvas->ys.items[i] = spots[i].y;
    }
}

void canvas_stroke(struct canvas *canvas, const struct spot *spots, size_t count, struct pen pen)
{
    if (count < 2)
        return;
    split_coordinates(canvas, spots, count);
    set_colour(pen.colour);
    plwidth(pen.width * SURFACE_UNITS_PER_POINT);
    set_dash(canvas, pen.dash);
    plline((PLINT)count, canvas->xs.items, canvas->ys.items);
    /* Or the outline of the next area would be dashed too. */
    set_dash(canvas, DASH_SOLID);
}

void canvas_line(struct canvas *canvas, struct spot from, struct spot to, struct pen pen)
{
    const struct spot ends[] = {from, to};
    canvas_stroke(canvas, ends, COUNT_OF(ends), pen);
}

static void draw_diagonals(struct canvas *canvas, struct spot centre, struct pen pen)
{
    enum { ARM = 4 };
    double left = centre.x - ARM;
    double right = centre.x + ARM;
    double top = centre.y - ARM;
    double bottom = centre.y + ARM;
    canvas_line(canvas, spot_at(left, top), spot_at(right, bottom), pen);
    canvas_line(canvas, spot_at(left, bottom), spot_at(right, top), pen);
}

void canvas_cross(struct canvas *canvas, struct spot centre, uint32_t colour)
{
    const struct pen rim = {.colour = COLOUR_PAPER, .width = 4.5};
    const struct pen core = {.colour = colour, .width = 2.2};
    draw_diagonals(canvas, centre, rim);
    draw_diagonals(canvas, centre, core);
}

void canvas_fill(struct canvas *canvas, const struct spot *spots, size_t count, uint32_t colour)
{
    if (count < 3)
        return;
    split_coordinates(canvas, spots, count);
    set_colour(colour);
    /* PLplot outlines the area, and this is its finest pen. */
    plwidth(1);
    plfill((PLINT)count, canvas->xs.items, canvas->ys.items);
}

static bool has_ledge_under_a_pixel(const struct canvas *canvas, const struct spot *spots, size_t count)
{
    double pixel = canvas_pixel(canvas);
    for (size_t i = 1; i < count; i++) {
        double width = fabs(spots[i].x - spots[i - 1].x);
        if (width > 0 && width < pixel)
            return true;
    }
    return false;
}

void canvas_fill_ledges(struct canvas *canvas, const struct spot *spots, size_t count, uint32_t colour)
{
    /* On whole pixels such areas meet without a seam. PLplot then leaves out their outline, which takes
     * several times as long as the rest of a picture. But a narrow spike could fall between two pixels. */
    cairo_t *cairo = surface_cairo(canvas->surface);
    cairo_antialias_t smoothing = cairo_get_antialias(cairo);
    if (canvas->picture.format == IMAGE_PNG && !has_ledge_under_a_pixel(canvas, spots, count))
        cairo_set_antialias(cairo, CAIRO_ANTIALIAS_NONE);
    canvas_fill(canvas, spots, count, colour);
    cairo_set_antialias(cairo, smoothing);
}

void canvas_fill_box(struct canvas *canvas, struct box box, uint32_t colour)
{
    const struct spot corners[] = {
        spot_at(box.left, box.top),
        spot_at(box.right, box.top),
        spot_at(box.right, box.bottom),
        spot_at(box.left, box.bottom),
    };
    canvas_fill(canvas, corners, COUNT_OF(corners), colour);
}

void canvas_fill_sector(struct canvas *canvas, struct spot centre, double radius, double from, double to,
                        uint32_t colour)
{
    /* The arc is drawn as straight sides, each about a point long: a circle is some six radii round. */
    enum { FEWEST_SIDES = 2, MOST_SIDES = 180, RADII_PER_TURN = 6 };
    double turns = to - from;
    size_t sides = (size_t)MINIMUM(FEWEST_SIDES + RADII_PER_TURN * radius * turns, MOST_SIDES);

    spot_list corners = {0};
    for (size_t i = 0; i <= sides; i++)
        *ARRAY_PUSH(corners) = spot_on_circle(centre, radius, from + turns * (double)i / (double)sides);
    bool whole_circle = turns >= 1;
    if (!whole_circle)
        *ARRAY_PUSH(corners) = centre;
    canvas_fill(canvas, corners.items, corners.count, colour);
    free(corners.items);
}

/* Text */

double canvas_measure(struct canvas *canvas, const char *text, struct font font, double room)
{
    return typesetter_fit(canvas->typesetter, text, font, room).width;
}

/* To PLplot a '#' starts a command, such as "#u" for a superscript, unless it is doubled. */
static const char *escape_text(struct canvas *canvas, const char *text)
{
    struct buffer *escaped = &canvas->escaped_text;
    escaped->length = 0;
    for (const char *at = text; *at != '\0'; at++) {
        if (*at == '#')
            buffer_add(escaped, "##");
        else
            buffer_append(escaped, at, 1);
    }
    return buffer_text(escaped);
}

double canvas_text(struct canvas *canvas, struct spot at, const char *text, struct font font,
                   enum align align, double room)
{
    static const struct alignment {
        struct spot direction;
        double part_before_spot;
    } alignments[] = {
        [ALIGN_LEFT] = {.direction = {.x = 1}, .part_before_spot = 0},
        [ALIGN_CENTRE] = {.direction = {.x = 1}, .part_before_spot = 0.5},
        [ALIGN_RIGHT] = {.direction = {.x = 1}, .part_before_spot = 1},
        [ALIGN_UPRIGHT] = {.direction = {.y = -1}, .part_before_spot = 0.5},
    };
    struct fitted_text fitted = typesetter_fit(canvas->typesetter, text, font, room);
    if (fitted.text[0] == '\0')
        return 0;

    set_colour(font.colour);
    plsfont(PL_FCI_SANS, PL_FCI_UPRIGHT, font.bold ? PL_FCI_BOLD : PL_FCI_MEDIUM);
    plschr(font.size * SURFACE_UNITS_PER_POINT / UNITS_PER_FONT_MILLIMETRE, 1);
    const struct alignment *alignment = &alignments[align];
    plptex(at.x, at.y, alignment->direction.x, alignment->direction.y, alignment->part_before_spot,
           escape_text(canvas, fitted.text));
    return fitted.width;
}
