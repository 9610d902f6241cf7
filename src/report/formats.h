/* formats.h - the formats in which a document can be written, and the writer of each. */
#ifndef TRACEPEAK_REPORT_FORMATS_H
#define TRACEPEAK_REPORT_FORMATS_H

#include "base/buffer.h"
#include "report/document.h"

enum report_format {
    FORMAT_DEFAULT, /* none was asked for, which for a document means text */
    FORMAT_TEXT,
    FORMAT_MARKDOWN,
    FORMAT_CSV,
    FORMAT_JSON,
    FORMAT_FOLDED,
};

/* Each writer heeds the settings that mean something in its format. */
struct writer_settings {
    bool ascii;        /* the reader's terminal shows nothing else */
    bool colour;       /* it takes escape sequences */
    const char *table; /* the one to write, where a format holds only one; NULL for the first */
};

/* Returns whether the format holds tables for programs, where the others hold headings and sentences for
 * people. */
bool report_is_for_scripts(enum report_format format);

/* Returns whether the format holds only the table that --table picks. */
bool report_holds_one_table(enum report_format format);

/* Appends the document to `out` in that format. */
void report_write(enum report_format format, const struct document *document,
                  const struct writer_settings *settings, struct buffer *out);

/* The writers, among which report_write chooses. Each has a file of its own. */

/* A writer appends the whole document to `out`. */
typedef void writer_function(const struct document *document, const struct writer_settings *settings,
                             struct buffer *out);

/* Writes the parts as plain text for a terminal, 100 columns wide. Heeds `ascii` and `colour`. */
writer_function report_write_text;

/* Writes the parts as GitHub's Markdown, for a pull request or a job's summary. No name from a trace can
 * become markup, HTML or a formula. Heeds `ascii`. */
writer_function report_write_markdown;

/* Writes the table that `table` names, or else the first, with exact numbers. The document must have that
 * table. No text can run as a spreadsheet's formula. */
writer_function report_write_csv;

/* Writes one object with the schema, every finding but the notes as "warnings", and all tables. Each row
 * is one line, and numbers are exact. */
writer_function report_write_json;

/* Writes the table that folded_add_table made, which the document must have. */
writer_function report_write_folded;

/* How many lines the parts from that one on take as text. */
size_t report_count_lines(const struct document *document, size_t first_part);

#endif
