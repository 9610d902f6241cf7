/* markdown.c - writes a document as GitHub's Markdown. */
#include "base/text.h"
#include "base/text_match.h"
#include "report/cells.h"
#include "report/formats.h"

/* Cells are cut to this many terminal columns. */
enum { WIDEST_CELL = 120 };

/* An underscore within a word, as in log_outputs, is no emphasis and reads better without a backslash. */
static bool is_inside_word(const char *text, const char *underscore)
{
    if (underscore == text)
        return false;
    /* These are signed, so that the bytes of a character outside ASCII fall below '0' on every processor. */
    signed char before = (signed char)underscore[-1];
    signed char after = (signed char)underscore[1];
    bool follows_word = before >= '0' && !strchr(":;<=>?@[\\]^_`{|}~", before);
    return follows_word && after >= '0' && after != '_';
}

static bool needs_backslash(const char *text, const char *at)
{
    if (*at == '_')
        return !is_inside_word(text, at);
    if (*at == '#')
        return at == text;
    return strchr("\\`*[]|~$", *at) != NULL;
}

static void write_escaped(const char *text, struct buffer *out)
{
    for (const char *at = text; *at; at++) {
        if (*at == '<')
            buffer_add(out, "&lt;");
        else if (*at == '>')
            buffer_add(out, "&gt;");
        else if (*at == '&')
            buffer_add(out, "&amp;");
        else if (needs_backslash(text, at))
            buffer_printf(out, "\\%c", *at);
        else
            buffer_append(out, at, 1);
    }
}

static void write_line(const char *marker, const char *text, bool ascii, struct buffer *out)
{
    struct buffer sentence = {0};
    cells_write_sentence(text, ascii, &sentence);
    /* Spaces in front would turn the line into a block of code. */
    const char *start = buffer_text(&sentence);
    start += strspn(start, " ");
    buffer_add(out, marker);
    write_escaped(start, out);
    buffer_add(out, "\n");
    buffer_free(&sentence);
}

/* Writes the printable text in `cell`, and empties it. */
static void write_cell(struct buffer *cell, struct buffer *out)
{
    struct buffer shortened = {0};
    text_shorten(&shortened, buffer_text(cell), WIDEST_CELL);
    buffer_add(out, " ");
    write_escaped(buffer_text(&shortened), out);
    buffer_add(out, " |");
    buffer_free(&shortened);
    cell->length = 0;
}

static void write_table(const struct display *display, bool ascii, struct buffer *out)
{
    const struct table *table = display->table;
    ARRAY(size_t) columns = {0};
    ARRAY_EACH (wanted, display->columns)
        if (display_has_values(display, wanted->column))
            *ARRAY_PUSH(columns) = wanted->column;

    struct buffer cell = {0};
    buffer_add(out, "|");
    ARRAY_EACH (column, columns) {
        text_printable(&cell, display_heading(display, *column), ascii);
        write_cell(&cell, out);
    }
    buffer_add(out, "\n|");
    ARRAY_EACH (column, columns)
        buffer_add(out, cells_align_left(table, *column) ? " --- |" : " ---: |");
    buffer_add(out, "\n");

    struct names earlier_lines = {0};
    struct buffer line = {0};
    for (size_t row = display->first_row; row < display->end_row; row++) {
        line.length = 0;
        ARRAY_EACH (column, columns) {
            cells_write_readable(table, row, *column, ascii, &cell);
            write_cell(&cell, &line);
        }
        if (display_keeps_line(display, &earlier_lines, buffer_slice(&line)))
            buffer_printf(out, "|%s\n", buffer_text(&line));
    }
    buffer_free(&cell);
    buffer_free(&line);
    names_free(&earlier_lines);
    free(columns.items);
}

/* Markdown shows no PDF in place, so a PDF gets a plain link. */
static void write_picture(const char *path, struct buffer *out)
{
    buffer_add(out, text_ends(path, ".pdf") ? "[Memory over time](" : "![Memory over time](");
    text_link_address(out, path);
    buffer_add(out, ")\n");
}

static void leave_blank_line(struct buffer *out)
{
    if (out->length > 0)
        buffer_add(out, "\n");
}

void report_write_markdown(const struct document *document, const struct writer_settings *settings,
                           struct buffer *out)
{
    /* A paragraph is a list, since Markdown would run plain lines together. */
    bool in_list = false;
    ARRAY_EACH (part, document->parts) {
        switch (part->kind) {
        case PART_HEADING:
            leave_blank_line(out);
            write_line("### ", part->text, settings->ascii, out);
            in_list = false;
            break;
        case PART_SENTENCE:
        case PART_DETAIL:
            if (!in_list)
                leave_blank_line(out);
            write_line(part->kind == PART_DETAIL ? "  - " : "- ", part->text, settings->ascii, out);
            in_list = true;
            break;
        case PART_BREAK:
            in_list = false;
            break;
        case PART_PICTURE:
            leave_blank_line(out);
            write_picture(part->text, out);
            in_list = false;
            break;
        case PART_DISPLAY:
            if (!display_has_rows(&part->display))
                break;
            leave_blank_line(out);
            write_table(&part->display, settings->ascii, out);
            in_list = false;
            break;
        }
    }
}
