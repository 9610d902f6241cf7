/* json.h - all tables of a document as one JSON object, a row to a line, with exact numbers. */
#ifndef TRACEPEAK_REPORT_JSON_H
#define TRACEPEAK_REPORT_JSON_H

#include "report/writer.h"

/* The version of this output, which users save and `compare --reference` reads back. */
enum { REPORT_SCHEMA = 1 };

/* Writes the schema, every finding but the notes as "warnings", and the tables. */
writer_function report_write_json;

#endif
