/* table.h - typed rows, independent of how they are written. */
#ifndef TRACEPEAK_REPORT_TABLE_H
#define TRACEPEAK_REPORT_TABLE_H

#include "base/decimal.h"
#include "base/names.h"

#include <math.h>

enum column_type {
    COLUMN_TEXT,
    COLUMN_PLAIN, /* an integer that is a label, such as a rank */
    COLUMN_COUNT,
    COLUMN_BYTES,
    COLUMN_CHANGE, /* bytes, shown with their sign */
    COLUMN_TIME,
    COLUMN_FLAG,
    COLUMN_SHARE, /* a fraction of 1 */
    COLUMN_RATIO,
    COLUMN_REAL,
    COLUMN_SPARK, /* text of the digits 0 to 7 */
};

struct table_column {
    const char *key;     /* for scripts; a key that starts with '_' is only for people */
    const char *heading; /* for people */
    enum column_type type;
};

/* No value is NULL text, an UNKNOWN integer or a NaN. */
union cell {
    const char *text;
    int64_t integer;
    double real;
};

#define TEXT(value) ((union cell){.text = (value)})
#define INTEGER(value) ((union cell){.integer = (value)})
#define REAL(value) ((union cell){.real = (value)})

struct table {
    const char *name;
    const struct table_column *columns;
    size_t column_count, row_count;
    ARRAY(union cell) cells;
    struct names texts;
};

#define TABLE_OF(table_name, column_array)                                                                   \
    {                                                                                                        \
        .name = (table_name), .columns = (column_array), .column_count = COUNT_OF(column_array)              \
    }
#define TABLE_ADD(table, ...)                                                                                \
    table_add(table, (const union cell[]){__VA_ARGS__}, COUNT_OF(((const union cell[]){__VA_ARGS__})))

/* Copies the texts. `count` must be the number of columns. */
void table_add(struct table *table, const union cell *cells, size_t count);
union cell table_cell(const struct table *table, size_t row, size_t column);
bool table_is_null(const struct table *table, size_t row, size_t column);
void table_free(struct table *table);

#endif
