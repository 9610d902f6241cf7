/* table.h - typed rows, independent of how they are written.
 * Whoever defines a table names its columns by an enum, and fills a row cell by cell:
 *
 *     table_add_row(table);
 *     table_set_text(table, OWNERS_NAME, "aten::mm");
 *     table_set_integer(table, OWNERS_BYTES, 4096);
 *
 * A column that the table lacks, or a value of the wrong type, fails an assertion.
 * Memory follows the number of cells and of distinct texts. */
#ifndef TRACEPEAK_REPORT_TABLE_H
#define TRACEPEAK_REPORT_TABLE_H

#include "base/alloc.h"
#include "base/names.h"

#include <stdbool.h>
#include <stdint.h>

enum column_type {
    COLUMN_TEXT,
    COLUMN_SPARK, /* text of the digits 0 to 7, which people see as a tiny chart */
    COLUMN_PLAIN, /* an integer that is a label, such as a rank */
    COLUMN_COUNT,
    COLUMN_BYTES,
    COLUMN_CHANGE, /* bytes, shown with their sign */
    COLUMN_TIME,   /* nanoseconds */
    COLUMN_FLAG,
    COLUMN_SHARE, /* a fraction of 1 */
    COLUMN_RATIO,
    COLUMN_REAL,
};

/* This is what a column stores, whichever way it is shown. */
enum cell_type { CELL_TEXT, CELL_INTEGER, CELL_REAL, CELL_FLAG };

/* This says what a column holds in the row that stands for the rest of a ranked table; see top_rows.h. */
enum column_rest {
    REST_EMPTY,
    REST_SAME,  /* the value that all those rows share */
    REST_SUM,   /* their sum, in which an empty integer counts as 0 */
    REST_LABEL, /* "(3 others)" */
};

struct table_column {
    const char *key;     /* for scripts; NULL if the column is only for people */
    const char *heading; /* for people */
    enum column_type type;
    enum column_rest rest;
};

/* Only table.c looks inside. */
union cell {
    int64_t integer; /* also a flag, and the number of a text */
    double real;
};

struct table {
    const char *name; /* borrowed */
    ARRAY(struct table_column) columns;
    size_t row_count;
    ARRAY(union cell) cells;
    struct names texts;
};

/* Returns a table without rows. It copies the columns and their headings, and borrows the name and the
 * keys. The caller calls table_free. */
struct table *table_new(const char *name, const struct table_column *columns, size_t column_count);
void table_free(struct table *table);

/* Appends a row of empty cells. */
void table_add_row(struct table *table);
void table_remove_last_row(struct table *table);

/* These set a cell of the last row. NULL, UNKNOWN and NaN make it empty. A text is copied. */
void table_set_text(struct table *table, size_t column, const char *text);
void table_set_integer(struct table *table, size_t column, int64_t value);
void table_set_real(struct table *table, size_t column, double value);
void table_set_flag(struct table *table, size_t column, bool value);
void table_set_empty(struct table *table, size_t column);

/* These add to a cell of any row, which must not be empty. */
void table_add_integer(struct table *table, size_t row, size_t column, int64_t amount);
void table_add_real(struct table *table, size_t row, size_t column, double amount);

/* Returns which setter and getter the column takes. */
enum cell_type table_cell_type(const struct table *table, size_t column);
/* An infinite real counts as empty too. */
bool table_is_empty(const struct table *table, size_t row, size_t column);

/* For an empty cell these give NULL, UNKNOWN, NaN and false. A text is valid until the next is set. */
const char *table_text(const struct table *table, size_t row, size_t column);
int64_t table_integer(const struct table *table, size_t row, size_t column);
double table_real(const struct table *table, size_t row, size_t column);
bool table_flag(const struct table *table, size_t row, size_t column);

#endif
