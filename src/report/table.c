#include "report/table.h"

#include "base/unknown.h"

#include <assert.h>
#include <math.h>

struct table *table_new(const char *name, const struct table_column *columns, size_t column_count)
{
    struct table *table = alloc_zeroed(1, sizeof *table);
    table->name = name;
    for (size_t i = 0; i < column_count; i++) {
        struct table_column column = columns[i];
        /* A heading can be a run's label, which is gone before the table is written. */
        column.heading = alloc_text(column.heading);
        *ARRAY_PUSH(table->columns) = column;
    }
    return table;
}

void table_free(struct table *table)
{
    ARRAY_EACH (column, table->columns)
        free((char *)column->heading);
    free(table->columns.items);
    free(table->cells.items);
    names_free(&table->texts);
    free(table);
}

enum cell_type table_cell_type(const struct table *table, size_t column)
{
    assert(column < table->columns.count);
    switch (table->columns.items[column].type) {
    case COLUMN_TEXT:
    case COLUMN_SPARK:
        return CELL_TEXT;
    case COLUMN_SHARE:
    case COLUMN_RATIO:
    case COLUMN_REAL:
        return CELL_REAL;
    case COLUMN_FLAG:
        return CELL_FLAG;
    case COLUMN_PLAIN:
    case COLUMN_COUNT:
    case COLUMN_BYTES:
    case COLUMN_CHANGE:
    case COLUMN_TIME:
        break;
    }
    return CELL_INTEGER;
}

static union cell *cell_at(const struct table *table, size_t row, size_t column, enum cell_type type)
{
    assert(row < table->row_count);
    assert(table_cell_type(table, column) == type);
    (void)type; /* for a build without assertions */
    return &table->cells.items[row * table->columns.count + column];
}

static union cell *last_cell(struct table *table, size_t column, enum cell_type type)
{
    return cell_at(table, table->row_count - 1, column, type);
}

void table_add_row(struct table *table)
{
    table->row_count++;
    table->cells.count += table->columns.count;
    ARRAY_RESERVE(table->cells, table->cells.count);
    for (size_t column = 0; column < table->columns.count; column++)
        table_set_empty(table, column);
}

void table_remove_last_row(struct table *table)
{
    assert(table->row_count > 0);
    table->row_count--;
    table->cells.count -= table->columns.count;
}

void table_set_text(struct table *table, size_t column, const char *text)
{
    union cell *cell = last_cell(table, column, CELL_TEXT);
    if (text)
        cell->integer = names_add(&table->texts, slice_of(text));
    else
        cell->integer = UNKNOWN;
}

void table_set_integer(struct table *table, size_t column, int64_t value)
{
    last_cell(table, column, CELL_INTEGER)->integer = value;
}

void table_set_real(struct table *table, size_t column, double value)
{
    last_cell(table, column, CELL_REAL)->real = value;
}

void table_set_flag(struct table *table, size_t column, bool value)
{
    last_cell(table, column, CELL_FLAG)->integer = value ? 1 : 0;
}

void table_set_empty(struct table *table, size_t column)
{
    enum cell_type type = table_cell_type(table, column);
    union cell *cell = last_cell(table, column, type);
    if (type == CELL_REAL)
        cell->real = NAN;
    else
        cell->integer = UNKNOWN;
}

void table_add_integer(struct table *table, size_t row, size_t column, int64_t amount)
{
    cell_at(table, row, column, CELL_INTEGER)->integer += amount;
}

void table_add_real(struct table *table, size_t row, size_t column, double amount)
{
    cell_at(table, row, column, CELL_REAL)->real += amount;
}

bool table_is_empty(const struct table *table, size_t row, size_t column)
{
    enum cell_type type = table_cell_type(table, column);
    const union cell *cell = cell_at(table, row, column, type);
    if (type == CELL_REAL)
        return !isfinite(cell->real);
    return cell->integer == UNKNOWN;
}

const char *table_text(const struct table *table, size_t row, size_t column)
{
    int64_t number = cell_at(table, row, column, CELL_TEXT)->integer;
    if (number == UNKNOWN)
        return NULL;
    return names_text(&table->texts, (uint32_t)number);
}

int64_t table_integer(const struct table *table, size_t row, size_t column)
{
    return cell_at(table, row, column, CELL_INTEGER)->integer;
}

double table_real(const struct table *table, size_t row, size_t column)
{
    return cell_at(table, row, column, CELL_REAL)->real;
}

bool table_flag(const struct table *table, size_t row, size_t column)
{
    return cell_at(table, row, column, CELL_FLAG)->integer == 1;
}
