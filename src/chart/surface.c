#include "chart/surface.h"

#include "base/deflate.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>
#include <png.h>
#include <stdint.h>

static cairo_status_t collect(void *out, const unsigned char *data, unsigned length)
{
    buffer_append(out, data, length);
    return CAIRO_STATUS_SUCCESS;
}

cairo_surface_t *surface_open(const struct picture *picture, struct buffer *out)
{
    double width = picture->width * POINTS_PER_INCH, height = picture->height * POINTS_PER_INCH;
    if (picture->format == IMAGE_PNG)
        return cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)lround(picture->width * picture->dpi),
                                          (int)lround(picture->height * picture->dpi));
    if (picture->format == IMAGE_SVG) {
        cairo_surface_t *svg = cairo_svg_surface_create_for_stream(collect, out, width, height);
        cairo_svg_surface_set_document_unit(svg, CAIRO_SVG_UNIT_PT);
        return svg;
    }
    cairo_surface_t *pdf = cairo_pdf_surface_create_for_stream(collect, out, width, height);
    cairo_pdf_surface_set_metadata(pdf, CAIRO_PDF_METADATA_CREATOR, "tracepeak");
    /* So that the same input gives the same bytes. */
    cairo_pdf_surface_set_metadata(pdf, CAIRO_PDF_METADATA_CREATE_DATE, "2000-01-01T00:00:00Z");
    return pdf;
}

/* ISA-L deflates the rows several times as fast as libpng's zlib, so libpng gets them as a finished chunk. */
static void deflate_rows(cairo_surface_t *surface, struct buffer *packed)
{
    size_t width = (size_t)cairo_image_surface_get_width(surface),
           height = (size_t)cairo_image_surface_get_height(surface);
    size_t stride = (size_t)cairo_image_surface_get_stride(surface), length = 1 + 3 * width;
    const unsigned char *pixels = cairo_image_surface_get_data(surface);
    char *row = alloc_zeroed(length + 1, 1), *unchanged = alloc_zeroed(length, 1);
    unchanged[0] = PNG_FILTER_VALUE_UP;
    struct deflater *deflater = deflate_new(DEFLATE_ZLIB);
    for (size_t y = 0; y < height; y++, pixels += stride) {
        bool same = y && memcmp(pixels, pixels - stride, 4 * width) == 0;
        for (size_t x = 0; !same && x < width; x++) {
            uint32_t pixel;
            memcpy(&pixel, pixels + 4 * x, sizeof pixel);
            pixel = __builtin_bswap32(pixel << 8);
            memcpy(row + 1 + 3 * x, &pixel, sizeof pixel);
        }
        deflate_add(deflater, (struct slice){same ? unchanged : row, length}, y + 1 == height, packed);
    }
    deflate_free(deflater);
    free(unchanged);
    free(row);
}

static void write_bytes(png_structp png, png_bytep data, size_t length)
{
    buffer_append(png_get_io_ptr(png), data, length);
}

/* With a valid size and writes to memory, libpng has only allocation left to fail at. */
static void png_failed(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
    alloc_fail();
}

static void encode_png(cairo_surface_t *surface, int dpi, struct buffer *out)
{
    struct buffer packed = {0};
    cairo_surface_flush(surface);
    deflate_rows(surface, &packed);
    png_structp png = alloc_check(png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, png_failed, NULL));
    png_infop info = alloc_check(png_create_info_struct(png));
    png_uint_32 per_metre = (png_uint_32)lround(dpi / 0.0254);
    png_set_write_fn(png, out, write_bytes, NULL);
    png_set_IHDR(png, info, (png_uint_32)cairo_image_surface_get_width(surface),
                 (png_uint_32)cairo_image_surface_get_height(surface), 8, PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_pHYs(png, info, per_metre, per_metre, PNG_RESOLUTION_METER);
    png_write_info(png, info);
    png_write_chunk(png, (png_const_bytep) "IDAT", (png_const_bytep)packed.data, packed.length);
    png_write_chunk(png, (png_const_bytep) "IEND", NULL, 0);
    png_destroy_write_struct(&png, &info);
    buffer_free(&packed);
}

bool surface_finish(cairo_surface_t *surface, const struct picture *picture, struct buffer *out,
                    struct error *error)
{
    if (picture->format != IMAGE_PNG)
        cairo_surface_finish(surface);
    cairo_status_t status = cairo_surface_status(surface);
    if (status != CAIRO_STATUS_SUCCESS)
        return error_set_joined(error, "cannot draw the picture: %s; try a smaller --size or --dpi",
                                cairo_status_to_string(status));
    if (picture->format == IMAGE_PNG)
        encode_png(surface, picture->dpi, out);
    return true;
}
