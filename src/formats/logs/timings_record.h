/* timings_record.h - one line of a timings.jsonl. Memory follows the length of the line.
 *
 *     {"kind": "warm", "total_s": 12.0, "steps": 20, "phases": [{"name": "encode_text", "secs": 1.25}]}
 */
#ifndef TRACEPEAK_FORMATS_LOGS_TIMINGS_RECORD_H
#define TRACEPEAK_FORMATS_LOGS_TIMINGS_RECORD_H

#include "base/buffer.h"
#include "formats/logs/entry.h"

#include <stdbool.h>

/* Whether the line has a key that only a record has, and so is meant as one even if it is damaged. */
bool timings_record_has_key(struct slice line);

/* Whether the text is one JSON value, as Python writes them. */
bool timings_record_is_whole(struct slice text);

/* Replaces the contents of `entry` by the record in `text`, which has no white space around it. Returns NULL,
 * or else a constant text that says what is wrong; the entry is then not to be used. */
const char *timings_record_parse(struct slice text, struct log_entry *entry);

#endif
