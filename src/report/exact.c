#include "report/exact.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

static bool is_exact(const struct table_column *column)
{
    return column->key[0] != '_';
}

/* With as few digits as read back to the same number, and always as a real. */
static void write_real(struct buffer *out, double value)
{
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    buffer_printf(out, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
}

static void write_number(struct buffer *out, enum column_type type, union cell cell)
{
    if (type == COLUMN_FLAG)
        buffer_add(out, cell.integer ? "true" : "false");
    else if (type == COLUMN_SHARE || type == COLUMN_RATIO || type == COLUMN_REAL)
        write_real(out, cell.real);
    else
        buffer_printf(out, "%" PRId64, cell.integer);
}

static void write_csv_text(struct buffer *out, const char *raw, struct buffer *scratch)
{
    scratch->length = 0;
    text_printable(scratch, raw, false);
    const char *text = buffer_text(scratch);
    char first = text[strspn(text, " ")];
    bool quoted = strpbrk(text, "\",");
    buffer_add(out, quoted ? "\"" : "");
    if (first && strchr("=+-@", first))
        buffer_add(out, "'"); /* or a spreadsheet would run it as a formula */
    for (; *text; text++)
        buffer_append(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    buffer_add(out, quoted ? "\"" : "");
}

void exact_csv(struct buffer *out, const struct table *table)
{
    struct buffer scratch = {0};
    for (size_t i = 0; i < table->column_count; i++)
        if (is_exact(&table->columns[i]))
            buffer_printf(out, "%s%s", i ? "," : "", table->columns[i].key);
    buffer_add(out, "\n");
    for (size_t row = 0; row < table->row_count; row++) {
        for (size_t i = 0; i < table->column_count; i++) {
            if (!is_exact(&table->columns[i]))
                continue;
            buffer_add(out, i ? "," : "");
            if (table_is_null(table, row, i))
                continue;
            if (table->columns[i].type == COLUMN_TEXT)
                write_csv_text(out, table_cell(table, row, i).text, &scratch);
            else
                write_number(out, table->columns[i].type, table_cell(table, row, i));
        }
        buffer_add(out, "\n");
    }
    buffer_free(&scratch);
}

static void write_json_row(struct buffer *out, const struct table *table, size_t row)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (!is_exact(&table->columns[i]))
            continue;
        buffer_printf(out, "%s\"%s\": ", i ? ", " : "{", table->columns[i].key);
        if (table_is_null(table, row, i))
            buffer_add(out, "null");
        else if (table->columns[i].type == COLUMN_TEXT)
            text_json(out, slice_of(table_cell(table, row, i).text));
        else
            write_number(out, table->columns[i].type, table_cell(table, row, i));
    }
    buffer_add(out, "}");
}

void exact_json(struct buffer *out, const struct table *tables, size_t count, const finding_list *warnings)
{
    buffer_printf(out, "{\n  \"schema\": %d,\n  \"warnings\": [", REPORT_SCHEMA);
    for (size_t i = 0; i < warnings->count; i++) {
        buffer_add(out, i ? ",\n    " : "\n    ");
        text_json(out, slice_of(joined_text(warnings->items[i].cause, warnings->items[i].remedy).text));
    }
    buffer_add(out, warnings->count ? "\n  ]" : "]");
    for (const struct table *table = tables; table < tables + count; table++) {
        buffer_printf(out, ",\n  \"%s\": [", table->name);
        for (size_t row = 0; row < table->row_count; row++) {
            buffer_add(out, row ? ",\n    " : "\n    ");
            write_json_row(out, table, row);
        }
        buffer_add(out, table->row_count ? "\n  ]" : "]");
    }
    buffer_add(out, "\n}\n");
}
