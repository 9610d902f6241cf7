/* libpng writes the chunks, but the rows are filtered here and deflated by ISA-L. libpng's own writer, at its
 * fastest settings that give files as small (level 1, no filter), takes 19 to 32 ms of processor time for
 * pictures of the default size, where this takes 4 to 7 ms. */
#include "chart/backend/png_encoder.h"

#include "base/alloc.h"
#include "base/deflate.h"

#include <math.h>
#include <png.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* A row of a PNG is one byte that names its filter, and then the red, green and blue of each pixel. */
enum { FILTER_BYTES = 1, PNG_PIXEL_BYTES = 3, BITS_PER_CHANNEL = 8 };

static const double METRES_PER_INCH = 0.0254;

/* Each of cairo's pixels is a number 0x00RRGGBB. */
static void convert_row(const uint32_t *pixels, size_t width, unsigned char *channels)
{
    for (size_t x = 0; x < width; x++) {
        uint32_t pixel = pixels[x];
        channels[0] = (unsigned char)(pixel >> 16);
        channels[1] = (unsigned char)(pixel >> 8);
        channels[2] = (unsigned char)pixel;
        channels += PNG_PIXEL_BYTES;
    }
}

static const uint32_t *row_of(cairo_surface_t *image, size_t y)
{
    size_t stride = (size_t)cairo_image_surface_get_stride(image);
    return (const uint32_t *)(cairo_image_surface_get_data(image) + y * stride);
}

/* Appends the contents of the IDAT chunk to `packed`. */
static void deflate_rows(cairo_surface_t *image, struct buffer *packed)
{
    size_t width = (size_t)cairo_image_surface_get_width(image);
    size_t height = (size_t)cairo_image_surface_get_height(image);
    size_t row_length = FILTER_BYTES + PNG_PIXEL_BYTES * width;

    unsigned char *fresh_row = alloc_zeroed(row_length, 1);
    fresh_row[0] = PNG_FILTER_VALUE_NONE;
    /* Many rows of a chart repeat the one above. Their difference from it is all zeros. */
    unsigned char *repeated_row = alloc_zeroed(row_length, 1);
    repeated_row[0] = PNG_FILTER_VALUE_UP;

    struct deflater *deflater = deflate_new(DEFLATE_ZLIB);
    for (size_t y = 0; y < height; y++) {
        const uint32_t *pixels = row_of(image, y);
        bool repeats = y > 0 && memcmp(pixels, row_of(image, y - 1), width * sizeof *pixels) == 0;
        const unsigned char *row = repeated_row;
        if (!repeats) {
            convert_row(pixels, width, fresh_row + FILTER_BYTES);
            row = fresh_row;
        }
        bool last = y + 1 == height;
        deflate_add(deflater, (struct slice){.data = (const char *)row, .length = row_length}, last, packed);
    }
    deflate_free(deflater);
    free(repeated_row);
    free(fresh_row);
}

static void on_png_bytes(png_structp png, png_bytep data, size_t length)
{
    buffer_append(png_get_io_ptr(png), data, length);
}

/* With a valid size and writes to memory, libpng has only allocation left to fail at. */
static void on_png_error(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
    alloc_fail();
}

void png_encoder_write(cairo_surface_t *image, int dpi, struct buffer *out)
{
    struct buffer packed = {0};
    cairo_surface_flush(image);
    deflate_rows(image, &packed);

    png_structp png = alloc_check(png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_png_error, NULL));
    png_infop info = alloc_check(png_create_info_struct(png));
    png_set_write_fn(png, out, on_png_bytes, NULL);

    png_uint_32 width = (png_uint_32)cairo_image_surface_get_width(image);
    png_uint_32 height = (png_uint_32)cairo_image_surface_get_height(image);
    png_uint_32 pixels_per_metre = (png_uint_32)lround(dpi / METRES_PER_INCH);
    png_set_IHDR(png, info, width, height, BITS_PER_CHANNEL, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_pHYs(png, info, pixels_per_metre, pixels_per_metre, PNG_RESOLUTION_METER);
    png_write_info(png, info);
    png_write_chunk(png, (png_const_bytep) "IDAT", (png_const_bytep)packed.data, packed.length);
    /* png_write_end would refuse, as it has seen no rows. */
    png_write_chunk(png, (png_const_bytep) "IEND", NULL, 0);

    png_destroy_write_struct(&png, &info);
    buffer_free(&packed);
}
