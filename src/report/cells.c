#include "report/cells.h"

#include "base/text.h"
#include "base/units.h"
#include "report/top_rows.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>

/* Sentences are cut to this many terminal columns, since a name in a trace can be megabytes long. */
enum { WIDEST_SENTENCE = 400 };

static void write_spark(const char *digits, bool ascii, struct buffer *out)
{
    static const char *const ascii_levels[] = {"_", ".", ":", "-", "=", "+", "*", "#"};
    static const char *const block_levels[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const char *const *levels = ascii ? ascii_levels : block_levels;
    for (const char *digit = digits; *digit; digit++)
        buffer_add(out, levels[*digit - '0']);
}

void cells_write_readable(const struct table *table, size_t row, size_t column, bool ascii,
                          struct buffer *out)
{
    if (table_is_empty(table, row, column)) {
        buffer_add(out, "-");
        return;
    }
    switch (table->columns.items[column].type) {
    case COLUMN_TEXT:
        text_printable(out, top_rows_readable(table_text(table, row, column)), ascii);
        break;
    case COLUMN_SPARK:
        write_spark(table_text(table, row, column), ascii, out);
        break;
    case COLUMN_PLAIN:
        buffer_printf(out, "%" PRId64, table_integer(table, row, column));
        break;
    case COLUMN_COUNT:
        buffer_add(out, units_count(table_integer(table, row, column)).text);
        break;
    case COLUMN_BYTES:
        buffer_add(out, units_bytes(table_integer(table, row, column)).text);
        break;
    case COLUMN_CHANGE:
        buffer_add(out, units_change(table_integer(table, row, column)).text);
        break;
    case COLUMN_TIME:
        buffer_add(out, units_time(table_integer(table, row, column)).text);
        break;
    case COLUMN_FLAG:
        buffer_add(out, table_flag(table, row, column) ? "yes" : "no");
        break;
    case COLUMN_SHARE:
        buffer_add(out, units_percent(table_real(table, row, column)).text);
        break;
    case COLUMN_RATIO:
        buffer_printf(out, "%.2fx", table_real(table, row, column));
        break;
    case COLUMN_REAL:
        buffer_printf(out, "%.2f", table_real(table, row, column));
        break;
    }
}

void cells_write_sentence(const char *text, bool ascii, struct buffer *out)
{
    struct buffer printable = {0};
    text_printable(&printable, text, ascii);
    text_shorten(out, buffer_text(&printable), WIDEST_SENTENCE);
    buffer_free(&printable);
}

/* Writes the value with as few digits as read back to the same number. */
static void write_exact_real(double value, struct buffer *out)
{
    char text[32];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    buffer_add(out, text);
    /* Without a point, pandas and DuckDB would take a column of whole reals for integers. */
    if (!strpbrk(text, ".e"))
        buffer_add(out, ".0");
}

void cells_write_exact(const struct table *table, size_t row, size_t column, struct buffer *out)
{
    enum cell_type type = table_cell_type(table, column);
    if (type == CELL_FLAG)
        buffer_add(out, table_flag(table, row, column) ? "true" : "false");
    else if (type == CELL_REAL)
        write_exact_real(table_real(table, row, column), out);
    else
        buffer_printf(out, "%" PRId64, table_integer(table, row, column));
}

bool cells_align_left(const struct table *table, size_t column)
{
    return table_cell_type(table, column) == CELL_TEXT;
}
