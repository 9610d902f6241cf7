/* csv.h - CSV's quoting, for those who write rows without a document. */
#ifndef TRACEPEAK_REPORT_CSV_H
#define TRACEPEAK_REPORT_CSV_H

#include "base/buffer.h"

/* Appends one cell of text, which cannot run as a spreadsheet's formula. */
void report_write_csv_text(const char *raw, struct buffer *out);

#endif
