#include "report/csv.h"

#include "base/text.h"
#include "report/cells.h"
#include "report/formats.h"

static bool looks_like_formula(const char *text)
{
    char first = text[strspn(text, " ")];
    return first != '\0' && strchr("=+-@", first) != NULL;
}

void report_write_csv_text(const char *raw, struct buffer *out)
{
    /* Printable text has no line breaks, so a row is always one line. */
    struct buffer printable = {0};
    const bool ascii = false; /* scripts get UTF-8 in every locale */
    text_printable(&printable, raw, ascii);
    const char *text = buffer_text(&printable);

    bool quoted = strpbrk(text, "\",") != NULL;
    if (quoted)
        buffer_add(out, "\"");
    if (looks_like_formula(text))
        buffer_add(out, "'");
    for (const char *at = text; *at; at++) {
        if (*at == '"')
            buffer_add(out, "\"");
        buffer_append(out, at, 1);
    }
    if (quoted)
        buffer_add(out, "\"");
    buffer_free(&printable);
}

static void write_keys(const struct table *table, struct buffer *out)
{
    const char *separator = "";
    ARRAY_EACH (column, table->columns) {
        if (!column->key)
            continue;
        buffer_printf(out, "%s%s", separator, column->key);
        separator = ",";
    }
    buffer_add(out, "\n");
}

static void write_row(const struct table *table, size_t row, struct buffer *out)
{
    const char *separator = "";
    for (size_t column = 0; column < table->columns.count; column++) {
        if (!table->columns.items[column].key)
            continue;
        buffer_add(out, separator);
        separator = ",";
        if (table_is_empty(table, row, column))
            continue;
        if (table_cell_type(table, column) == CELL_TEXT)
            report_write_csv_text(table_text(table, row, column), out);
        else
            cells_write_exact(table, row, column, out);
    }
    buffer_add(out, "\n");
}

void report_write_csv(const struct document *document, const struct writer_settings *settings,
                      struct buffer *out)
{
    const struct table *table = document->tables.items[0];
    if (settings->table)
        table = document_find_table(&document->tables, settings->table);
    write_keys(table, out);
    for (size_t row = 0; row < table->row_count; row++)
        write_row(table, row, out);
}
