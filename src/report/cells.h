/* cells.h - the contents of a cell or a sentence as text, which the writers then lay out.
 * All of these append to `out`. */
#ifndef TRACEPEAK_REPORT_CELLS_H
#define TRACEPEAK_REPORT_CELLS_H

#include "base/buffer.h"
#include "report/table.h"

/* For people: one printable line, with units and rounded. An empty cell is "-". */
void cells_write_readable(const struct table *table, size_t row, size_t column, bool ascii,
                          struct buffer *out);

/* For people: a heading or a sentence as one printable line, with the middle of a very long one dropped. */
void cells_write_sentence(const char *text, bool ascii, struct buffer *out);

/* For scripts: an integer, a real or a flag with all its digits, as CSV and JSON both spell it. The cell
 * must not be empty. */
void cells_write_exact(const struct table *table, size_t row, size_t column, struct buffer *out);

/* Whether people expect the column against the left edge, as text is, and not the right, as numbers are. */
bool cells_align_left(const struct table *table, size_t column);

#endif
