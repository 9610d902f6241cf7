/* top_rows.h - the first rows of a ranking singly, and all the rest as one row, so that sums still hold.
 * Rows are folded as they come, so the table never holds more than that:
 *
 *     struct top_rows top = top_rows_begin(table, limit);
 *     for (...) {
 *         table_add_row(table);
 *         ...
 *         top_rows_add(&top);
 *     }
 *     top_rows_end(&top);
 *
 * Each column's `rest` says what it holds in the last row. */
#ifndef TRACEPEAK_REPORT_TOP_ROWS_H
#define TRACEPEAK_REPORT_TOP_ROWS_H

#include "report/table.h"

struct top_rows {
    struct table *table;
    size_t limit; /* how many rows stand singly */
    size_t count; /* how many there have been */
};

/* Starts a ranking after the rows that the table has. */
struct top_rows top_rows_begin(struct table *table, size_t limit);

/* Adds the table's last row to the ranking. A row past the limit is folded into the row of the rest. */
void top_rows_add(struct top_rows *top);

/* Ends the ranking, and returns whether there was a rest. The row of the rest is then the table's last,
 * and the caller may set those of its cells that are not sums. */
bool top_rows_end(struct top_rows *top);

/* Returns a row's label for people. Scripts know the rest as "(N others)" even where N is 1. */
const char *top_rows_readable(const char *label);

#endif
