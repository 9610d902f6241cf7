/* exact.h - writes tables for scripts: CSV and JSON, with exact integers. */
#ifndef TRACEPEAK_REPORT_EXACT_H
#define TRACEPEAK_REPORT_EXACT_H

#include "base/error.h"
#include "report/table.h"

/* The version of the JSON output, which `compare --reference` also reads. */
enum { REPORT_SCHEMA = 1 };

void exact_csv(struct buffer *out, const struct table *table);
void exact_json(struct buffer *out, const struct table *tables, size_t count, const finding_list *warnings);

#endif
