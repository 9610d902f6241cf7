/* spelled.h - tiny traces that a test spells out, in JSON with single quotes. Times in the texts are
 * microseconds. */
#ifndef TRACEPEAK_TESTS_UNIT_MODEL_SPELLED_H
#define TRACEPEAK_TESTS_UNIT_MODEL_SPELLED_H

#include "model/trace.h"

enum { MICROSECOND = 1000 };

/* Each event ends with its comma. */
#define MEMORY_OF(pid, type, ts, bytes, total)                                                               \
    "{'ph':'i','name':'[memory]','pid':" #pid ",'tid':1,'ts':" #ts ",'args':{'Device Type':" #type           \
    ",'Device Id':0,'Bytes':" #bytes ",'Total Allocated':" #total "}},"
#define SPAN_OF(pid, category, name, ts, dur)                                                                \
    "{'ph':'X','cat':'" category "','name':'" name "','pid':" #pid ",'tid':1,'ts':" #ts ",'dur':" #dur "},"
#define ON_CPU(ts, bytes, total) MEMORY_OF(7, 0, ts, bytes, total)
#define ON_GPU(ts, bytes, total) MEMORY_OF(7, 1, ts, bytes, total)
#define STEP(number, ts, dur) SPAN_OF(7, "user_annotation", "ProfilerStep#" #number, ts, dur)

/* Each of the header's members ends with its comma. The file has one event more than is given. */
#define FILE_WITH(header, events) "{" header "'traceEvents':[" events "{'ph':'M'}]}"
#define FILE_OF(events) FILE_WITH("", events)

/* A list of texts that ends with NULL. */
#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Reads all that the text has. The caller frees the trace. */
struct trace spelled_load(const char *quoted);

/* Joins the texts as the cycles 1, 2 and so on, whose paths are "c1", "c2" and so on. The caller frees the
 * trace. */
struct trace spelled_join(const char *const *quoted);

/* Makes or replaces the file. */
void spelled_write(const char *path, const char *quoted);

/* `expected` has "DEVICE=LEVEL " for each allocation and free. */
void spelled_assert_levels(struct trace *trace, const char *expected);

/* `expected` has a line for each finding. */
void spelled_assert_findings(const finding_list *findings, const char *expected);

#endif
