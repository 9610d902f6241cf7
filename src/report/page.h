/* page.h - writes for people, as plain text or Markdown: headings, lines, and views of tables.
 * All text is made safe here, so callers pass names as they are. */
#ifndef TRACEPEAK_REPORT_PAGE_H
#define TRACEPEAK_REPORT_PAGE_H

#include "report/table.h"

enum page_style { PAGE_HIDDEN, PAGE_TEXT, PAGE_MARKDOWN };

struct page {
    enum page_style style; /* a hidden page takes every call and stays empty */
    bool ascii, colour;
    struct buffer out;
    bool in_lines;
};

void page_heading(struct page *page, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Lines that follow one another make one block. */
void page_line(struct page *page, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Shows the rows from `first` on, in the columns whose keys `keys` lists, separated by spaces. A column
 * with no value is left out, as is one whose key ends in '?' when the text would be too wide. A key that
 * ends in '#' gets a bar beside its shares. NULL means every column. After a leading '=', a row that repeats
 * an earlier one in those columns is left out. */
void page_table(struct page *page, const struct table *table, size_t first, const char *keys);

#endif
