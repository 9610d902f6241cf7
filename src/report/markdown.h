/* markdown.h - a document as GitHub's Markdown, for a pull request or a job's summary.
 * No name from a trace can become markup, HTML or a formula. */
#ifndef TRACEPEAK_REPORT_MARKDOWN_H
#define TRACEPEAK_REPORT_MARKDOWN_H

#include "report/writer.h"

/* Writes the parts. Heeds `ascii`. */
writer_function report_write_markdown;

#endif
