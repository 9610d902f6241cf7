/* document.h - all that a command has to say, before it is written in any format.
 * People get the parts, in order: headings, sentences, and displays of some rows and columns of a table.
 * Scripts get the tables whole. Texts are kept as they are given; each writer makes them safe in its own way.
 * A document is empty when zeroed. */
#ifndef TRACEPEAK_REPORT_DOCUMENT_H
#define TRACEPEAK_REPORT_DOCUMENT_H

#include "base/finding.h"
#include "report/table.h"

enum display_mode {
    DISPLAY_PLAIN,
    DISPLAY_OPTIONAL, /* dropped where the text would be too wide */
    DISPLAY_WITH_BAR, /* a share, with a bar beside it where the format has bars */
};

struct display_column {
    size_t column;
    enum display_mode mode;
};

/* A display shows some rows of a table in some of its columns. A column that has no value in those rows is
 * left out. */
struct display {
    const struct table *table;
    size_t first_row;
    size_t end_row; /* excluded */
    ARRAY(struct display_column) columns;
    const char *first_heading; /* borrowed; NULL for that of the table's column */
    bool without_repeats;      /* a row that reads like an earlier one is left out */
    /* Where text is too wide, all optional columns go together, and a name in the first column that still has
     * little room gets a line of its own. */
    bool keeps_names_whole;
    bool never_narrows; /* it may be wider than the rest of the text */
};

enum part_kind {
    PART_HEADING,
    PART_SENTENCE, /* sentences that follow one another make a paragraph */
    PART_DETAIL,   /* a line that belongs under the sentence before it */
    PART_BREAK,    /* the end of a paragraph */
    PART_DISPLAY,
    PART_PICTURE, /* for the formats that can show one */
};

struct part {
    enum part_kind kind;
    char *text;             /* of a heading, a sentence or a detail; a picture's path */
    struct display display; /* of a display */
};

typedef ARRAY(struct table *) table_list;

struct document {
    ARRAY(struct part) parts;
    size_t leading_parts;      /* how many document_lead_with has moved */
    table_list tables;         /* those that CSV and JSON offer, in order */
    table_list private_tables; /* those that they do not */
    finding_list findings;
};

/* Adds a table as table_new makes it. The document owns the table, and its address does not change. */
struct table *document_add_table(struct document *document, const char *name,
                                 const struct table_column *columns, size_t column_count);

/* Adds a table in the same way, but one that CSV and JSON do not offer. */
struct table *document_add_private_table(struct document *document, const char *name,
                                         const struct table_column *columns, size_t column_count);

/* Returns the first table of that name in one of the two lists, or NULL. */
const struct table *document_find_table(const table_list *tables, const char *name);

/* Returns whether any table that CSV and JSON offer has a row. */
bool document_has_rows(const struct document *document);

/* Each appends a part of that kind. */
void document_heading(struct document *document, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void document_sentence(struct document *document, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void document_detail(struct document *document, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void document_break(struct document *document);
void document_picture(struct document *document, const char *path);

/* Moves the parts from the one at `first` on to the front, after those that were moved there before. */
void document_lead_with(struct document *document, size_t first);

/* Appends a display of the table's rows from `first_row` to its present end, as yet without columns. It is
 * valid until the next part is added. Writers pass over a display without rows. */
struct display *document_display(struct document *document, const struct table *table, size_t first_row);

/* Each appends a column to the display, in one of the three modes. */
void display_add(struct display *display, size_t column);
void display_add_optional(struct display *display, size_t column);
void display_add_with_bar(struct display *display, size_t column);

/* What the writers ask of a display */

bool display_has_rows(const struct display *display);

const char *display_heading(const struct display *display, size_t column);

/* Returns whether a row that has been laid out as `line` is to be written. `earlier` starts empty,
 * remembers the lines of one display, and is the caller's to free. */
bool display_keeps_line(const struct display *display, struct names *earlier, struct slice line);

/* Returns whether the column has a value in any of the display's rows. */
bool display_has_values(const struct display *display, size_t column);

/* Leaves the document empty. */
void document_free(struct document *document);

#endif
