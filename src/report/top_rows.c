#include "report/top_rows.h"

#include "base/unknown.h"

#include <stdio.h>
#include <string.h>

struct top_rows top_rows_begin(struct table *table, size_t limit)
{
    return (struct top_rows){.table = table, .limit = limit};
}

static int64_t integer_or_zero(const struct table *table, size_t row, size_t column)
{
    int64_t value = table_integer(table, row, column);
    return value == UNKNOWN ? 0 : value;
}

/* The first row past the limit becomes the row of the rest. */
static void start_rest(struct table *table)
{
    size_t row = table->row_count - 1;
    for (size_t column = 0; column < table->columns.count; column++) {
        enum column_rest rest = table->columns.items[column].rest;
        if (rest == REST_EMPTY)
            table_set_empty(table, column);
        if (rest == REST_SUM && table_cell_type(table, column) == CELL_INTEGER)
            table_set_integer(table, column, integer_or_zero(table, row, column));
    }
}

/* Adds the last row to the row of the rest, which stands before it. */
static void add_to_rest(struct table *table)
{
    size_t last = table->row_count - 1;
    size_t rest = last - 1;
    for (size_t column = 0; column < table->columns.count; column++) {
        if (table->columns.items[column].rest != REST_SUM)
            continue;
        if (table_cell_type(table, column) == CELL_REAL)
            table_add_real(table, rest, column, table_real(table, last, column));
        else
            table_add_integer(table, rest, column, integer_or_zero(table, last, column));
    }
    table_remove_last_row(table);
}

void top_rows_add(struct top_rows *top)
{
    if (top->count == top->limit)
        start_rest(top->table);
    else if (top->count > top->limit)
        add_to_rest(top->table);
    top->count++;
}

const char *top_rows_readable(const char *label)
{
    return strcmp(label, "(1 others)") == 0 ? "(1 other)" : label;
}

bool top_rows_end(struct top_rows *top)
{
    if (top->count <= top->limit)
        return false;
    char label[48];
    snprintf(label, sizeof label, "(%zu others)", top->count - top->limit);
    for (size_t column = 0; column < top->table->columns.count; column++)
        if (top->table->columns.items[column].rest == REST_LABEL)
            table_set_text(top->table, column, label);
    return true;
}
