/* cells.h - the contents of a cell or a sentence as text, which the writers then lay out.
 * All of these append to `out`. */
#ifndef TRACEPEAK_REPORT_CELLS_H
#define TRACEPEAK_REPORT_CELLS_H

#include "base/buffer.h"
#include "report/table.h"

/* Writes a cell for people: one printable line, with units and rounded. An empty cell is "-". */
void cells_write_readable(const struct table *table, size_t row, size_t column, bool ascii,
                          struct buffer *out);

/* Writes a heading or a sentence as one printable line. A very long one loses its middle. */
void cells_write_sentence(const char *text, bool ascii, struct buffer *out);

/* Writes a cell for scripts: an integer, a real or a flag with all its digits, as CSV and JSON both spell
 * it. The cell must not be empty. */
void cells_write_exact(const struct table *table, size_t row, size_t column, struct buffer *out);

/* Returns whether people expect the column against the left edge, as text is, and not the right, as
 * numbers are. */
bool cells_align_left(const struct table *table, size_t column);

#endif
