/* cursor.h - merges sorted runs into one order. store_open_cursor gives a cursor over a whole store.
 * A run is opened only when the merge reaches its first time, so a trace that is nearly in order, or in
 * reverse, has few open at once however long it is. Each record costs the logarithm of that number, and each
 * open run that lies in the file takes a buffer of at most 48 KiB. */
#ifndef TRACEPEAK_STORE_CURSOR_H
#define TRACEPEAK_STORE_CURSOR_H

#include "store/record.h"
#include "store/sorted_run.h"
#include "store/spill_file.h"

#include <stddef.h>

struct cursor;

/* Orders by record_before; of records that tie, that of the earlier run comes first.
 * The runs and the file are borrowed until cursor_close. */
struct cursor *cursor_over_runs(const struct sorted_run *runs, size_t count, struct spill_file *file);

/* The next record, valid until the next call, or NULL at the end. Records are left out once the file fails.
 */
const struct record *cursor_next(struct cursor *cursor);

/* Frees the cursor, at the end or before it. */
void cursor_close(struct cursor *cursor);

#endif
