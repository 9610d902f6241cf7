/* csv.h - one table of a document as CSV, with exact numbers. No text in it can run as a spreadsheet's
 * formula. */
#ifndef TRACEPEAK_REPORT_CSV_H
#define TRACEPEAK_REPORT_CSV_H

#include "report/writer.h"

/* Writes the table that `table` names, or the first. The document must have one. */
writer_function report_write_csv;

/* Appends one cell of text. */
void report_write_csv_text(const char *raw, struct buffer *out);

#endif
