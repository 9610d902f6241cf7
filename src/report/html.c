#include "report/html.h"

#include "base/text.h"
#include "report/cells.h"

static void write_cell(const char *tag, const struct table *table, size_t column, const char *text,
                       struct buffer *out)
{
    buffer_printf(out, cells_align_left(table, column) ? "<%s>" : "<%s class=\"figure\">", tag);
    text_markup(out, text);
    buffer_printf(out, "</%s>", tag);
}

static void write_table(const struct display *display, struct buffer *out)
{
    const struct table *table = display->table;
    ARRAY(size_t) columns = {0};
    ARRAY_EACH (wanted, display->columns) {
        /* Sparklines are left out, since the page has real charts. */
        bool is_spark = table->columns.items[wanted->column].type == COLUMN_SPARK;
        if (!is_spark && display_has_values(display, wanted->column))
            *ARRAY_PUSH(columns) = wanted->column;
    }

    buffer_add(out, "<div class=\"scroller\" tabindex=\"0\"><table>\n<thead><tr>");
    ARRAY_EACH (column, columns)
        write_cell("th", table, *column, display_heading(display, *column), out);
    buffer_add(out, "</tr></thead>\n<tbody>\n");
    struct buffer cell = {0};
    for (size_t row = display->first_row; row < display->end_row; row++) {
        buffer_add(out, "<tr>");
        ARRAY_EACH (column, columns) {
            cell.length = 0;
            cells_write_readable(table, row, *column, false, &cell);
            write_cell("td", table, *column, buffer_text(&cell), out);
        }
        buffer_add(out, "</tr>\n");
    }
    buffer_add(out, "</tbody>\n</table></div>\n");
    buffer_free(&cell);
    free(columns.items);
}

void html_write_body(const struct document *document, struct buffer *out)
{
    ARRAY_EACH (part, document->parts) {
        if (part->kind == PART_DISPLAY && display_has_rows(&part->display)) {
            write_table(&part->display, out);
        } else if (part->kind == PART_SENTENCE || part->kind == PART_DETAIL) {
            buffer_add(out, part->kind == PART_DETAIL ? "<p class=\"detail\">" : "<p class=\"muted\">");
            text_markup(out, part->text);
            buffer_add(out, "</p>\n");
        }
    }
}

void html_write_findings(const finding_list *findings, bool are_serious, struct buffer *out)
{
    enum { MOST_LISTED = 6 };
    const char *start = are_serious ? "<li class=\"warning\">" : "<li class=\"note\">";
    size_t count = 0;
    ARRAY_EACH (finding, *findings) {
        if ((finding->severity != SEVERITY_NOTE) != are_serious)
            continue;
        count++;
        if (count > MOST_LISTED)
            continue;
        buffer_add(out, start);
        text_markup(out, finding->cause);
        if (finding->remedy && finding->remedy[0] != '\0') {
            buffer_add(out, "; ");
            text_markup(out, finding->remedy);
        }
        buffer_add(out, "</li>\n");
    }
    if (count > MOST_LISTED)
        buffer_printf(out, "%s%zu more, which the command printed</li>\n", start, count - MOST_LISTED);
}
