/* text_table.h - lays a display out in columns of plain text that fit a terminal. */
#ifndef TRACEPEAK_REPORT_TEXT_TABLE_H
#define TRACEPEAK_REPORT_TEXT_TABLE_H

#include "report/writer.h"

/* In terminal columns. It is fixed, so that output is the same on any terminal and in a file. */
enum { TEXT_WIDTH = 100 };

/* Appends the headings and the rows, a line each. */
void text_table_write(const struct display *display, const struct writer_settings *settings,
                      struct buffer *out);

#endif
