#include "chart/backend/surface.h"

#include "base/alloc.h"
#include "chart/backend/png_encoder.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>
#include <stdlib.h>

struct surface {
    struct picture picture;
    cairo_surface_t *target;
    cairo_t *cairo;
    struct buffer stream; /* what cairo has written of an SVG or a PDF */
};

static cairo_status_t on_stream_bytes(void *stream, const unsigned char *data, unsigned length)
{
    buffer_append(stream, data, length);
    return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *create_image(const struct picture *picture)
{
    int width = (int)lround(picture->width * picture->dpi);
    int height = (int)lround(picture->height * picture->dpi);
    return cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
}

static cairo_surface_t *create_svg(const struct picture *picture, struct buffer *stream)
{
    cairo_surface_t *svg = cairo_svg_surface_create_for_stream(
        on_stream_bytes, stream, picture->width * POINTS_PER_INCH, picture->height * POINTS_PER_INCH);
    cairo_svg_surface_set_document_unit(svg, CAIRO_SVG_UNIT_PT);
    return svg;
}

static cairo_surface_t *create_pdf(const struct picture *picture, struct buffer *stream)
{
    cairo_surface_t *pdf = cairo_pdf_surface_create_for_stream(
        on_stream_bytes, stream, picture->width * POINTS_PER_INCH, picture->height * POINTS_PER_INCH);
    cairo_pdf_surface_set_metadata(pdf, CAIRO_PDF_METADATA_CREATOR, "tracepeak");
    /* A fixed date, so that the same input gives the same bytes. */
    cairo_pdf_surface_set_metadata(pdf, CAIRO_PDF_METADATA_CREATE_DATE, "2000-01-01T00:00:00Z");
    return pdf;
}

/* Text then has the same widths at any resolution, and no coloured fringes meant for one screen. */
static void make_text_device_independent(cairo_t *cairo)
{
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_set_font_options(cairo, options);
    cairo_font_options_destroy(options);
}

struct surface *surface_new(const struct picture *picture)
{
    struct surface *surface = alloc_zeroed(1, sizeof *surface);
    surface->picture = *picture;

    /* cairo measures an image in pixels, and the other formats in points. */
    double target_units_per_inch = POINTS_PER_INCH;
    switch (picture->format) {
    case IMAGE_HTML: /* never drawn */
    case IMAGE_PNG:
        surface->target = create_image(picture);
        target_units_per_inch = picture->dpi;
        break;
    case IMAGE_SVG:
        surface->target = create_svg(picture, &surface->stream);
        break;
    case IMAGE_PDF:
        surface->target = create_pdf(picture, &surface->stream);
        break;
    }

    surface->cairo = cairo_create(surface->target);
    make_text_device_independent(surface->cairo);
    cairo_set_source_rgb(surface->cairo, 1, 1, 1);
    cairo_paint(surface->cairo);
    double scale = picture->scale * target_units_per_inch / POINTS_PER_INCH / SURFACE_UNITS_PER_POINT;
    cairo_scale(surface->cairo, scale, scale);
    return surface;
}

static bool check_status(cairo_status_t status, struct error *error)
{
    if (status == CAIRO_STATUS_SUCCESS)
        return true;
    error_set(error, "cannot draw the picture: %s", cairo_status_to_string(status));
    error_advise(error, "try a smaller --size or --dpi");
    return false;
}

bool surface_check(const struct surface *surface, struct error *error)
{
    return check_status(cairo_status(surface->cairo), error);
}

cairo_t *surface_cairo(const struct surface *surface)
{
    return surface->cairo;
}

static bool finish_image(struct surface *surface, struct buffer *out, struct error *error)
{
    if (!check_status(cairo_surface_status(surface->target), error))
        return false;
    png_encoder_write(surface->target, surface->picture.dpi, out);
    return true;
}

static bool finish_stream(struct surface *surface, struct buffer *out, struct error *error)
{
    cairo_surface_finish(surface->target);
    if (!check_status(cairo_surface_status(surface->target), error))
        return false;
    buffer_append(out, surface->stream.data, surface->stream.length);
    return true;
}

bool surface_finish(struct surface *surface, struct buffer *out, struct error *error)
{
    if (surface->picture.format == IMAGE_PNG)
        return finish_image(surface, out, error);
    return finish_stream(surface, out, error);
}

void surface_free(struct surface *surface)
{
    cairo_destroy(surface->cairo);
    /* An unfinished surface still writes to the stream as it is destroyed. */
    cairo_surface_destroy(surface->target);
    buffer_free(&surface->stream);
    free(surface);
}
