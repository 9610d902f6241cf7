/* formats.h - the one table of formats in which a document can be written. */
#ifndef TRACEPEAK_REPORT_FORMATS_H
#define TRACEPEAK_REPORT_FORMATS_H

#include "report/writer.h"

enum report_format {
    FORMAT_DEFAULT, /* none was asked for, which for a document means text */
    FORMAT_TEXT,
    FORMAT_MARKDOWN,
    FORMAT_CSV,
    FORMAT_JSON,
    FORMAT_FOLDED,
};

/* Whether the format holds tables for programs, where the others hold headings and sentences for people. */
bool report_is_for_scripts(enum report_format format);

/* Whether it holds only the table that --table picks. */
bool report_holds_one_table(enum report_format format);

/* Appends the document to `out` in that format. */
void report_write(enum report_format format, const struct document *document,
                  const struct writer_settings *settings, struct buffer *out);

#endif
