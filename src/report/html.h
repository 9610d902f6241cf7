/* html.h - writes parts of a page: a document's sentences and tables, and findings. Every text is escaped.
 * Both append to `out`. */
#ifndef TRACEPEAK_REPORT_HTML_H
#define TRACEPEAK_REPORT_HTML_H

#include "base/buffer.h"
#include "base/finding.h"
#include "report/document.h"

/* Writes the document's sentences, details and tables. Headings are left out, since the page has its own. */
void html_write_body(const struct document *document, struct buffer *out);

/* Writes findings as items of a list: the warnings and errors if `are_serious`, or else the notes. If
 * there are many, it writes the first few and counts the rest. */
void html_write_findings(const finding_list *findings, bool are_serious, struct buffer *out);

#endif
