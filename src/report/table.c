#include "report/table.h"

#include <assert.h>

static bool holds_text(enum column_type type)
{
    return type == COLUMN_TEXT || type == COLUMN_SPARK;
}

void table_add(struct table *table, const union cell *cells, size_t count)
{
    assert(count == table->column_count);
    for (size_t i = 0; i < count; i++) {
        union cell cell = cells[i];
        if (holds_text(table->columns[i].type))
            cell.integer = cell.text ? (int64_t)names_add(&table->texts, slice_of(cell.text)) : UNKNOWN;
        *ARRAY_PUSH(table->cells) = cell;
    }
    table->row_count++;
}

union cell table_cell(const struct table *table, size_t row, size_t column)
{
    union cell cell = table->cells.items[row * table->column_count + column];
    if (holds_text(table->columns[column].type))
        return TEXT(cell.integer == UNKNOWN ? NULL : names_text(&table->texts, (uint32_t)cell.integer));
    return cell;
}

bool table_is_null(const struct table *table, size_t row, size_t column)
{
    union cell cell = table->cells.items[row * table->column_count + column];
    enum column_type type = table->columns[column].type;
    return type == COLUMN_SHARE || type == COLUMN_RATIO || type == COLUMN_REAL ? !isfinite(cell.real)
                                                                               : cell.integer == UNKNOWN;
}

void table_free(struct table *table)
{
    free(table->cells.items);
    names_free(&table->texts);
}
