/* text.c - writes a document as plain text for a terminal. */
#include "base/text.h"
#include "report/cells.h"
#include "report/formats.h"

#include <math.h>

/* The width is fixed, in terminal columns, so that output is the same on any terminal and in a file. */
enum { TEXT_WIDTH = 100 };

#define START_BOLD "\x1b[1m"
#define END_BOLD "\x1b[0m"
#define START_DIM "\x1b[2m"
#define END_DIM "\x1b[0m"

/* Tables */

/* These widths are in terminal columns. */
enum {
    GAP = 2,
    BAR_WIDTH = 16,
    COMFORTABLE_TEXT = 36, /* an optional column goes before a text gets narrower than this */
    NARROWEST_TEXT = 12,
};

/* A column of the output. A share with a bar makes two. */
struct text_column {
    size_t column; /* in the table */
    size_t width;
    bool is_bar;
    bool optional;
    struct buffer cells; /* the heading and each row's text, each with a NUL after it */
    size_t next_cell;    /* where the next row's text starts in `cells` */
};

struct layout {
    const struct display *display;
    bool ascii;
    ARRAY(struct text_column) columns;
};

static void write_bar(double share, bool ascii, struct buffer *out)
{
    static const char *const partial_blocks[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    double clamped = MINIMUM(MAXIMUM(share, 0), 1);
    size_t eighths = (size_t)lround(clamped * BAR_WIDTH * 8);
    if (ascii) {
        buffer_repeat(out, "#", (eighths + 4) / 8);
        return;
    }
    buffer_repeat(out, "█", eighths / 8);
    buffer_add(out, partial_blocks[eighths % 8]);
}

/* Ends the cell that starts at that byte, and widens the column for it. */
static void end_cell(struct text_column *column, size_t start)
{
    size_t width = text_width(buffer_text(&column->cells) + start);
    column->width = MAXIMUM(column->width, width);
    buffer_add_byte(&column->cells, '\0');
}

/* Adds the column at the width that all its cells need. */
static void add_column(struct layout *layout, struct text_column column)
{
    const struct table *table = layout->display->table;
    if (!column.is_bar)
        text_printable(&column.cells, display_heading(layout->display, column.column), layout->ascii);
    end_cell(&column, 0);
    for (size_t row = layout->display->first_row; row < layout->display->end_row; row++) {
        size_t start = column.cells.length;
        if (!column.is_bar)
            cells_write_readable(table, row, column.column, layout->ascii, &column.cells);
        else if (!table_is_empty(table, row, column.column))
            write_bar(table_real(table, row, column.column), layout->ascii, &column.cells);
        end_cell(&column, start);
    }
    *ARRAY_PUSH(layout->columns) = column;
}

static void choose_columns(struct layout *layout)
{
    ARRAY_EACH (wanted, layout->display->columns) {
        if (!display_has_values(layout->display, wanted->column))
            continue;
        bool optional = wanted->mode == DISPLAY_OPTIONAL;
        add_column(layout, (struct text_column){.column = wanted->column, .optional = optional});
        if (wanted->mode == DISPLAY_WITH_BAR)
            add_column(layout, (struct text_column){.column = wanted->column, .is_bar = true});
    }
}

static bool fits(const struct layout *layout)
{
    size_t total = 0;
    ARRAY_EACH (column, layout->columns)
        total += column->width + GAP;
    /* No gap follows the last column. */
    return total <= TEXT_WIDTH + GAP;
}

/* Returns NULL if no column holds text. */
static struct text_column *find_widest_text(const struct layout *layout)
{
    struct text_column *widest = NULL;
    ARRAY_EACH (column, layout->columns) {
        bool is_text = layout->display->table->columns.items[column->column].type == COLUMN_TEXT;
        if (is_text && (!widest || column->width > widest->width))
            widest = column;
    }
    return widest;
}

/* Returns false if no text is wider than `least`. */
static bool narrow_widest_text(struct layout *layout, size_t least)
{
    struct text_column *widest = find_widest_text(layout);
    if (!widest || widest->width <= least)
        return false;
    widest->width = MINIMUM(widest->width - 1, TEXT_WIDTH);
    return true;
}

/* Returns false if no optional column is left. */
static bool drop_last_optional(struct layout *layout)
{
    for (size_t after = layout->columns.count; after > 0; after--) {
        struct text_column *column = &layout->columns.items[after - 1];
        if (column->optional) {
            buffer_free(&column->cells);
            memmove(column, column + 1, (layout->columns.count - after) * sizeof *column);
            layout->columns.count--;
            return true;
        }
    }
    return false;
}

/* Tries the least harmful remedy first. Where none is left, the table stays too wide. */
static void fit_columns(struct layout *layout)
{
    while (!fits(layout) && !layout->display->never_narrows) {
        if (narrow_widest_text(layout, COMFORTABLE_TEXT))
            continue;
        if (drop_last_optional(layout)) {
            while (layout->display->keeps_names_whole && drop_last_optional(layout))
                continue;
            continue;
        }
        if (!narrow_widest_text(layout, NARROWEST_TEXT))
            return;
    }
}

/* Whether a text that is too wide for the column gets a line of its own. */
static bool gives_own_line(const struct layout *layout, const struct text_column *column)
{
    return layout->display->keeps_names_whole && column == layout->columns.items &&
           column->width < COMFORTABLE_TEXT;
}

static void write_next_row(struct layout *layout, struct buffer *out)
{
    /* Spaces are written only when something follows them, so that no line ends in any. */
    size_t spaces_owed = 0;
    struct buffer shortened = {0};
    ARRAY_EACH (column, layout->columns) {
        const char *text = column->cells.data + column->next_cell;
        column->next_cell += strlen(text) + 1;
        size_t width = text_width(text);
        if (width > column->width) {
            shortened.length = 0;
            if (gives_own_line(layout, column)) {
                text_shorten(out, text, TEXT_WIDTH);
                buffer_add(out, "\n");
            } else {
                text_shorten(&shortened, text, column->width);
            }
            text = buffer_text(&shortened);
            width = text_width(text);
        }
        size_t padding = column->width - MINIMUM(column->width, width);
        bool left = column->is_bar || cells_align_left(layout->display->table, column->column);
        if (!left)
            spaces_owed += padding;
        if (*text) {
            buffer_repeat(out, " ", spaces_owed);
            buffer_add(out, text);
            spaces_owed = 0;
        }
        if (left)
            spaces_owed += padding;
        spaces_owed += GAP;
    }
    buffer_free(&shortened);
}

/* Appends the headings and the rows, a line each. */
static void write_table(const struct display *display, const struct writer_settings *settings,
                        struct buffer *out)
{
    struct layout layout = {.display = display, .ascii = settings->ascii};
    choose_columns(&layout);
    fit_columns(&layout);

    if (settings->colour)
        buffer_add(out, START_DIM);
    write_next_row(&layout, out);
    if (settings->colour)
        buffer_add(out, END_DIM);
    buffer_add(out, "\n");

    struct names earlier_lines = {0};
    struct buffer line = {0};
    for (size_t row = display->first_row; row < display->end_row; row++) {
        line.length = 0;
        write_next_row(&layout, &line);
        if (display_keeps_line(display, &earlier_lines, buffer_slice(&line)))
            buffer_printf(out, "%s\n", buffer_text(&line));
    }
    buffer_free(&line);
    names_free(&earlier_lines);
    ARRAY_EACH (column, layout.columns)
        buffer_free(&column->cells);
    free(layout.columns.items);
}

/* Headings and sentences */

enum { DETAIL_INDENT = 2, HANGING_INDENT = 2 };

/* The next space at which a line may break, or NULL. A size stays with its unit. */
static char *find_break(char *text)
{
    char *space = strchr(text, ' ');
    while (space && space[1] != '\0' && strncmp(space + 2, "iB", 2) == 0)
        space = strchr(space + 1, ' ');
    return space;
}

/* Breaks a printable line between words. `line` is cut up in the process. */
static void write_wrapped(char *line, struct buffer *out)
{
    size_t indent = strspn(line, " ");
    size_t margin = indent + HANGING_INDENT;
    size_t column = 0;
    /* The indent counts as part of the first word. */
    char *word = line;
    char *space = find_break(line + indent);
    for (;;) {
        if (space)
            *space = '\0';
        size_t width = MINIMUM(text_width(word), TEXT_WIDTH - margin);
        if (column > 0 && column + 1 + width > TEXT_WIDTH) {
            buffer_add(out, "\n");
            buffer_repeat(out, " ", margin);
            column = margin;
        } else if (column > 0) {
            buffer_add(out, " ");
            column++;
        }
        text_shorten(out, word, width);
        column += width;
        if (!space)
            return;
        word = space + 1;
        space = find_break(word);
    }
}

static void write_line(const char *text, int indent, const struct writer_settings *settings,
                       struct buffer *out)
{
    char *indented = alloc_printf("%*s%s", indent, "", text);
    struct buffer line = {0};
    cells_write_sentence(indented, settings->ascii, &line);
    write_wrapped(buffer_text(&line), out);
    buffer_free(&line);
    free(indented);
}

static void write_heading(const char *text, const struct writer_settings *settings, struct buffer *out)
{
    if (settings->colour)
        buffer_add(out, START_BOLD);
    write_line(text, 0, settings, out);
    if (settings->colour)
        buffer_add(out, END_BOLD);
    buffer_add(out, "\n");
}

/* The document */

static void leave_blank_line(struct buffer *out)
{
    if (out->length > 0)
        buffer_add(out, "\n");
}

size_t report_count_lines(const struct document *document, size_t first_part)
{
    struct document tail = {
        .parts = {.items = document->parts.items + first_part, .count = document->parts.count - first_part}};
    struct buffer text = {0};
    report_write_text(&tail, &(struct writer_settings){0}, &text);
    size_t lines = 0;
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] == '\n')
            lines++;
    buffer_free(&text);
    return lines;
}

void report_write_text(const struct document *document, const struct writer_settings *settings,
                       struct buffer *out)
{
    /* This is true while a sentence would go on directly under what was written last. */
    bool in_paragraph = false;
    ARRAY_EACH (part, document->parts) {
        switch (part->kind) {
        case PART_HEADING:
            leave_blank_line(out);
            write_heading(part->text, settings, out);
            in_paragraph = true;
            break;
        case PART_SENTENCE:
        case PART_DETAIL:
            if (!in_paragraph)
                leave_blank_line(out);
            write_line(part->text, part->kind == PART_DETAIL ? DETAIL_INDENT : 0, settings, out);
            buffer_add(out, "\n");
            in_paragraph = true;
            break;
        case PART_BREAK:
        case PART_PICTURE:
            in_paragraph = false;
            break;
        case PART_DISPLAY:
            if (!display_has_rows(&part->display))
                break;
            leave_blank_line(out);
            write_table(&part->display, settings, out);
            in_paragraph = false;
            break;
        }
    }
}
