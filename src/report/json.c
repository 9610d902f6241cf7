/* json.c - writes all tables of a document as one JSON object. */
#include "report/cells.h"
#include "report/formats.h"
#include "json/writer.h"

/* This is the version of the output, which users save and `compare --reference` reads back. */
enum { REPORT_SCHEMA = 1 };

enum { MEMBER_INDENT = 2, ITEM_INDENT = 4 };

static void begin_list(struct json_writer *writer, const char *key)
{
    json_break_line(writer, MEMBER_INDENT);
    json_write_text(writer, key);
    json_begin_array(writer);
}

static void end_list(struct json_writer *writer, size_t item_count)
{
    if (item_count > 0)
        json_break_line(writer, MEMBER_INDENT);
    json_end_array(writer);
}

static void write_warnings(struct json_writer *writer, const finding_list *findings)
{
    struct buffer text = {0};
    size_t count = 0;
    begin_list(writer, "warnings");
    ARRAY_EACH (finding, *findings) {
        if (finding->severity == SEVERITY_NOTE)
            continue;
        text.length = 0;
        finding_write(finding, &text);
        json_break_line(writer, ITEM_INDENT);
        json_write_slice(writer, buffer_slice(&text));
        count++;
    }
    end_list(writer, count);
    buffer_free(&text);
}

/* `digits` is scratch space. */
static void write_cell(struct json_writer *writer, const struct table *table, size_t row, size_t column,
                       struct buffer *digits)
{
    if (table_is_empty(table, row, column)) {
        json_write_null(writer);
    } else if (table_cell_type(table, column) == CELL_TEXT) {
        json_write_text(writer, table_text(table, row, column));
    } else {
        digits->length = 0;
        cells_write_exact(table, row, column, digits);
        json_write_valid(writer, buffer_slice(digits));
    }
}

static void write_table(struct json_writer *writer, const struct table *table)
{
    struct buffer digits = {0};
    begin_list(writer, table->name);
    for (size_t row = 0; row < table->row_count; row++) {
        json_break_line(writer, ITEM_INDENT);
        json_begin_object(writer);
        for (size_t column = 0; column < table->columns.count; column++) {
            const char *key = table->columns.items[column].key;
            if (!key)
                continue;
            json_write_text(writer, key);
            write_cell(writer, table, row, column, &digits);
        }
        json_end_object(writer);
    }
    end_list(writer, table->row_count);
    buffer_free(&digits);
}

void report_write_json(const struct document *document, const struct writer_settings *settings,
                       struct buffer *out)
{
    (void)settings;
    struct json_writer *writer = json_writer_new(out, JSON_SPACED);
    json_begin_object(writer);
    json_break_line(writer, MEMBER_INDENT);
    json_write_text(writer, "schema");
    json_write_integer(writer, REPORT_SCHEMA);
    write_warnings(writer, &document->findings);
    ARRAY_EACH (table, document->tables)
        write_table(writer, *table);
    json_break_line(writer, 0);
    json_end_object(writer);
    json_writer_free(writer);
    buffer_add(out, "\n");
}
