#include "chart/canvas.h"

#include "base/text.h"
#include "chart/surface.h"

#include <math.h>
#include <pango/pangocairo.h>
#include <plplot.h>
#include <setjmp.h>

/* The driver outlines every area with a line one unit wide, so its units are made fine. */
enum { UNITS_PER_POINT = 8, LONGEST_TEXT = 240, INK = 1 };
/* The driver turns millimetres into points, which Pango takes at 96 dpi. */
#define UNITS_PER_FONT_MILLIMETRE (72 / 25.4 * 96 / 72)

struct canvas {
    struct picture picture;
    struct buffer bytes, text, scratch;
    cairo_surface_t *surface;
    cairo_t *cairo;
    PangoLayout *layout;
    ARRAY(PLFLT) xs, ys;
};

/* PLplot would print, prompt or exit. Its handlers take no context. */
static jmp_buf *escape;
static char complaint[200];

static void on_abort(const char *message)
{
    snprintf(complaint, sizeof complaint, "%s", message);
}

static int on_exit_request(const char *message)
{
    on_abort(message);
    if (escape)
        longjmp(*escape, 1);
    alloc_fail(); /* once it is set up, PLplot gives up only for want of memory */
}

static cairo_t *open_cairo(cairo_surface_t *surface, double units_per_inch)
{
    if (!alloc_has_room(CANVAS_HEADROOM))
        alloc_fail();
    cairo_t *cairo = cairo_create(surface);
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_set_font_options(cairo, options);
    cairo_font_options_destroy(options);
    cairo_set_source_rgb(cairo, 1, 1, 1);
    cairo_paint(cairo);
    double scale = units_per_inch / POINTS_PER_INCH / UNITS_PER_POINT;
    cairo_scale(cairo, scale, scale);
    return cairo;
}

static double width_of(PangoLayout *layout, const char *text, struct font font)
{
    PangoFontDescription *description = pango_font_description_from_string(font.bold ? "sans bold" : "sans");
    int width;
    pango_font_description_set_absolute_size(description, font.size * UNITS_PER_POINT * PANGO_SCALE);
    pango_layout_set_font_description(layout, description);
    pango_font_description_free(description);
    pango_layout_set_text(layout, text, -1);
    pango_layout_get_size(layout, &width, NULL);
    return (double)width / PANGO_SCALE / UNITS_PER_POINT;
}

void canvas_warm_up(void)
{
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 1, 1);
    cairo_t *cairo = open_cairo(surface, POINTS_PER_INCH);
    PangoLayout *layout = pango_cairo_create_layout(cairo);
    width_of(layout, "0", (struct font){10, 0, false});
    width_of(layout, "0", (struct font){10, 0, true});
    g_object_unref(layout);
    cairo_destroy(cairo);
    cairo_surface_destroy(surface);
}

static bool has_driver(void)
{
    enum { MOST_DRIVERS = 200 };
    const char *titles[MOST_DRIVERS], *names[MOST_DRIVERS], **title_list = titles, **name_list = names;
    int count = MOST_DRIVERS;
    plgDevs(&title_list, &name_list, &count);
    for (int i = 0; i < count; i++)
        if (strcmp(names[i], "extcairo") == 0)
            return true;
    return false;
}

static bool start_plplot(struct canvas *canvas)
{
    jmp_buf here;
    complaint[0] = '\0';
    plsabort(on_abort);
    plsexit(on_exit_request);
    escape = &here;
    if (setjmp(here) || !has_driver()) {
        escape = NULL;
        return false;
    }
    struct box page = canvas_page(canvas);
    plsdev("extcairo");
    plspage(0, 0, (PLINT)lround(page.right * UNITS_PER_POINT), (PLINT)lround(page.bottom * UNITS_PER_POINT),
            0, 0);
    plinit();
    pl_cmd(PLESC_DEVINIT, canvas->cairo);
    pladv(0);
    plvpor(0, 1, 0, 1);
    plwind(0, page.right, page.bottom, 0);
    escape = NULL;
    return true;
}

static void free_canvas(struct canvas *canvas)
{
    if (canvas->layout)
        g_object_unref(canvas->layout);
    cairo_destroy(canvas->cairo);
    cairo_surface_destroy(canvas->surface);
    buffer_free(&canvas->bytes);
    buffer_free(&canvas->text);
    buffer_free(&canvas->scratch);
    free(canvas->xs.items);
    free(canvas->ys.items);
    free(canvas);
}

struct canvas *canvas_open(const struct picture *picture, struct error *error)
{
    struct canvas *canvas = alloc_zeroed(1, sizeof *canvas);
    canvas->picture = *picture;
    canvas->surface = surface_open(picture, &canvas->bytes);
    canvas->cairo =
        open_cairo(canvas->surface, picture->format == IMAGE_PNG ? picture->dpi : POINTS_PER_INCH);
    if (cairo_status(canvas->cairo) != CAIRO_STATUS_SUCCESS) {
        error_set_joined(error, "cannot draw the picture: %s; try a smaller --size or --dpi",
                         cairo_status_to_string(cairo_status(canvas->cairo)));
    } else {
        canvas->layout = pango_cairo_create_layout(canvas->cairo);
        if (start_plplot(canvas))
            return canvas;
        error_set_joined(error,
                         "cannot start PLplot's extcairo driver%s%s; install it (on Debian and Ubuntu: "
                         "plplot-driver-cairo)",
                         *complaint ? ": " : "", complaint);
    }
    free_canvas(canvas);
    return NULL;
}

bool canvas_close(struct canvas *canvas, struct buffer *bytes, struct error *error)
{
    plend1();
    if (!*complaint && cairo_status(canvas->cairo) != CAIRO_STATUS_SUCCESS)
        on_abort(cairo_status_to_string(cairo_status(canvas->cairo)));
    bool ok = *complaint
                  ? error_set_joined(error, "cannot draw the picture: %s; try another --size", complaint)
                  : surface_finish(canvas->surface, &canvas->picture, &canvas->bytes, error);
    if (ok)
        buffer_append(bytes, canvas->bytes.data, canvas->bytes.length);
    free_canvas(canvas);
    return ok;
}

struct box canvas_page(const struct canvas *canvas)
{
    return (struct box){0, 0, canvas->picture.width * POINTS_PER_INCH,
                        canvas->picture.height * POINTS_PER_INCH};
}

double canvas_pixel(const struct canvas *canvas)
{
    return (double)POINTS_PER_INCH / canvas->picture.dpi;
}

static void set_colour(uint32_t colour)
{
    plscol0(INK, (PLINT)(colour >> 16), (PLINT)(colour >> 8 & 0xff), (PLINT)(colour & 0xff));
    plcol0(INK);
}

static void load_spots(struct canvas *canvas, const struct spot *spots, size_t count)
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
    /* PLplot would write each dash as a line of its own; cairo dashes one line. */
    static const double patterns[][2] = {
        [DASH_LONG] = {6, 3}, [DASH_SHORT] = {3, 2}, [DASH_DOTTED] = {1, 2.5}};
    const double dashes[] = {patterns[pen.dash][0] * UNITS_PER_POINT,
                             patterns[pen.dash][1] * UNITS_PER_POINT};
    if (count < 2)
        return;
    load_spots(canvas, spots, count);
    set_colour(pen.colour);
    plwidth(pen.width * UNITS_PER_POINT);
    cairo_set_dash(canvas->cairo, dashes, pen.dash == DASH_SOLID ? 0 : 2, 0);
    plline((PLINT)count, canvas->xs.items, canvas->ys.items);
    cairo_set_dash(canvas->cairo, NULL, 0, 0);
}

void canvas_line(struct canvas *canvas, struct spot from, struct spot to, struct pen pen)
{
    canvas_stroke(canvas, (struct spot[]){from, to}, 2, pen);
}

void canvas_fill(struct canvas *canvas, const struct spot *spots, size_t count, uint32_t colour)
{
    if (count < 3)
        return;
    load_spots(canvas, spots, count);
    set_colour(colour);
    plwidth(1);
    plfill((PLINT)count, canvas->xs.items, canvas->ys.items);
}

void canvas_fill_box(struct canvas *canvas, struct box box, uint32_t colour)
{
    canvas_fill(
        canvas,
        (struct spot[]){
            {box.left, box.top}, {box.right, box.top}, {box.right, box.bottom}, {box.left, box.bottom}},
        4, colour);
}

void canvas_fill_sector(struct canvas *canvas, struct spot centre, double radius, double from, double to,
                        uint32_t colour)
{
    enum { MOST_CORNERS = 180 };
    struct spot spots[MOST_CORNERS + 2];
    size_t corners = (size_t)MINIMUM(2 + 6 * radius * (to - from), MOST_CORNERS), count = 0;
    for (; count <= corners; count++) {
        double angle = 2 * M_PI * (from + (to - from) * (double)count / (double)corners);
        spots[count] = (struct spot){centre.x + radius * sin(angle), centre.y - radius * cos(angle)};
    }
    if (to - from < 1)
        spots[count++] = centre;
    canvas_fill(canvas, spots, count, colour);
}

static bool has_glyphs(struct canvas *canvas, struct slice text)
{
    pango_layout_set_text(canvas->layout, text.data, (int)text.length);
    return !pango_layout_get_unknown_glyphs_count(canvas->layout);
}

/* For a character that no font has, Pango would draw a box far larger than the text. */
static void replace_missing_glyphs(struct canvas *canvas, struct buffer *text)
{
    struct slice rest = buffer_slice(text);
    if (text_width(rest.data) == rest.length || has_glyphs(canvas, rest))
        return;
    for (text->length = 0; rest.length;) {
        uint32_t character;
        struct slice one = {rest.data, text_decode(rest, &character)};
        rest = (struct slice){rest.data + one.length, rest.length - one.length};
        one = has_glyphs(canvas, one) ? one : slice_of("?");
        memmove(text->data + text->length, one.data, one.length);
        text->length += one.length;
    }
}

/* Leaves the text as it will be drawn in `canvas->text`. */
double canvas_measure(struct canvas *canvas, const char *text, struct font font, double room)
{
    canvas->scratch.length = 0;
    text_printable(&canvas->scratch, text, false);
    /* Combining marks have no width, so the bytes need a bound of their own. */
    if (canvas->scratch.length > 2 * (size_t)LONGEST_TEXT &&
        text_width(buffer_text(&canvas->scratch)) < canvas->scratch.length / 4) {
        canvas->scratch.length = 0;
        text_printable(&canvas->scratch, text, true);
    }
    const char *clean = buffer_text(&canvas->scratch);
    for (size_t columns = MINIMUM(text_width(clean), LONGEST_TEXT);;) {
        canvas->text.length = 0;
        text_shorten(&canvas->text, clean, columns);
        replace_missing_glyphs(canvas, &canvas->text);
        double width = width_of(canvas->layout, buffer_text(&canvas->text), font);
        if (width <= room || columns <= 4)
            return width;
        columns = MAXIMUM(MINIMUM(columns - 1, (size_t)((double)columns * MAXIMUM(room, 0) / width) + 1), 4);
    }
}

double canvas_text(struct canvas *canvas, struct spot at, const char *text, struct font font,
                   enum align align, double room)
{
    double width = canvas_measure(canvas, text, font, room);
    canvas->scratch.length = 0;
    for (const char *c = buffer_text(&canvas->text); *c; c++)
        buffer_append(&canvas->scratch, *c == '#' ? "##" : c, *c == '#' ? 2 : 1); /* PLplot's escape */
    if (!canvas->scratch.length)
        return 0;
    set_colour(font.colour);
    plsfont(PL_FCI_SANS, PL_FCI_UPRIGHT, font.bold ? PL_FCI_BOLD : PL_FCI_MEDIUM);
    plschr(font.size * UNITS_PER_POINT / UNITS_PER_FONT_MILLIMETRE, 1);
    bool upright = align == ALIGN_UPRIGHT;
    plptex(at.x, at.y, upright ? 0 : 1, upright ? -1 : 0, upright ? 0.5 : 0.5 * align,
           buffer_text(&canvas->scratch));
    return width;
}
