#include "chart/backend/typesetter.h"

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/text.h"
#include "chart/backend/surface.h"
#include "chart/missing_fonts.h"

#include <pango/pangocairo.h>
#include <stdlib.h>

/* Lengths of text in a terminal's columns, as base/text.h counts them. */
enum {
    FEWEST_COLUMNS = 4, /* one character and "..." */
    MOST_COLUMNS = 240,
};

enum { MOST_BYTES_OF_ANY_TEXT = 2 * MOST_COLUMNS, MOST_BYTES_PER_COLUMN = 4 };

/* The buffers hold a text's stages, and are kept to spare allocations. */
struct typesetter {
    PangoLayout *layout;
    bool has_font;
    struct buffer printable;
    struct buffer shortened;
    struct buffer drawable;
};

static double measure(PangoLayout *layout, const char *text, struct font font)
{
    PangoFontDescription *description = pango_font_description_from_string(font.bold ? "sans bold" : "sans");
    pango_font_description_set_absolute_size(description, font.size * SURFACE_UNITS_PER_POINT * PANGO_SCALE);
    pango_layout_set_font_description(layout, description);
    pango_font_description_free(description);

    int width;
    pango_layout_set_text(layout, text, -1);
    pango_layout_get_size(layout, &width, NULL);
    return (double)width / PANGO_SCALE / SURFACE_UNITS_PER_POINT;
}

struct typesetter *typesetter_new(cairo_t *cairo)
{
    struct typesetter *typesetter = alloc_zeroed(1, sizeof *typesetter);
    typesetter->layout = pango_cairo_create_layout(cairo);
    /* In the font that the pictures use, so that no other is loaded. */
    measure(typesetter->layout, "?", FONT_LABEL);
    typesetter->has_font = pango_layout_get_unknown_glyphs_count(typesetter->layout) == 0;
    if (!typesetter->has_font)
        missing_fonts_note(FONTS_MISS_ALL);
    return typesetter;
}

/* Combining marks have no width, so a letter under a thousand accents would never be shortened. */
static bool is_heap_of_marks(struct buffer *text)
{
    return text->length > MOST_BYTES_OF_ANY_TEXT &&
           text_width(buffer_text(text)) < text->length / MOST_BYTES_PER_COLUMN;
}

static const char *make_printable(struct typesetter *typesetter, const char *text)
{
    struct buffer *printable = &typesetter->printable;
    printable->length = 0;
    text_printable(printable, text, false);
    if (is_heap_of_marks(printable)) {
        /* Once more in ASCII, where every character has a width. */
        printable->length = 0;
        text_printable(printable, text, true);
    }
    return buffer_text(printable);
}

static bool has_glyphs(PangoLayout *layout, struct slice text)
{
    pango_layout_set_text(layout, text.data, (int)text.length);
    return pango_layout_get_unknown_glyphs_count(layout) == 0;
}

/* For a character that no font has, Pango would draw a box far larger than the text.
 * `text` is valid UTF-8. */
static const char *replace_missing_glyphs(struct typesetter *typesetter, const char *text)
{
    if (!typesetter->has_font)
        return "";
    if (g_str_is_ascii(text) || has_glyphs(typesetter->layout, slice_of(text)))
        return text;

    missing_fonts_note(FONTS_MISS_SOME);
    struct buffer *drawable = &typesetter->drawable;
    drawable->length = 0;
    for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at)) {
        struct slice character = slice_between(at, g_utf8_next_char(at));
        if (has_glyphs(typesetter->layout, character))
            buffer_append(drawable, character.data, character.length);
        else
            buffer_add(drawable, "?");
    }
    return buffer_text(drawable);
}

static struct fitted_text cut_to_columns(struct typesetter *typesetter, const char *printable, size_t columns,
                                         struct font font)
{
    typesetter->shortened.length = 0;
    text_shorten(&typesetter->shortened, printable, columns);
    const char *drawable = replace_missing_glyphs(typesetter, buffer_text(&typesetter->shortened));
    return (struct fitted_text){.text = drawable, .width = measure(typesetter->layout, drawable, font)};
}

/* The next length to try for a text that is too wide. Letters differ in width, so the proportion is only a
 * guess: it errs on the long side, but always drops at least one column. */
static size_t fewer_columns(size_t columns, double width, double room)
{
    size_t in_proportion = (size_t)((double)columns * MAXIMUM(room, 0) / width) + 1;
    size_t fewer = MINIMUM(columns - 1, in_proportion);
    return MAXIMUM(fewer, FEWEST_COLUMNS);
}

struct fitted_text typesetter_fit(struct typesetter *typesetter, const char *text, struct font font,
                                  double room)
{
    const char *printable = make_printable(typesetter, text);
    size_t whole_columns = text_width(printable);
    size_t columns = MINIMUM(whole_columns, MOST_COLUMNS);
    struct fitted_text fitted = cut_to_columns(typesetter, printable, columns, font);
    while (fitted.width > room && columns > FEWEST_COLUMNS) {
        columns = fewer_columns(columns, fitted.width, room);
        fitted = cut_to_columns(typesetter, printable, columns, font);
    }
    return fitted;
}

void typesetter_free(struct typesetter *typesetter)
{
    if (!typesetter)
        return;
    g_object_unref(typesetter->layout);
    buffer_free(&typesetter->printable);
    buffer_free(&typesetter->shortened);
    buffer_free(&typesetter->drawable);
    free(typesetter);
}
