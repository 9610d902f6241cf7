/* text.h - a document as plain text for a terminal, 100 columns wide. */
#ifndef TRACEPEAK_REPORT_TEXT_H
#define TRACEPEAK_REPORT_TEXT_H

#include "report/writer.h"

/* Writes the parts. Heeds `ascii` and `colour`. */
writer_function report_write_text;

#endif
