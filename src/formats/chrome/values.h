/* values.h - times, identifiers and copied values, as a Chrome trace spells them. */
#ifndef TRACEPEAK_FORMATS_CHROME_VALUES_H
#define TRACEPEAK_FORMATS_CHROME_VALUES_H

#include "base/buffer.h"
#include "base/decimal.h"
#include "store/record.h"
#include "json/writer.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* Reads a "ts" or "dur", which is in microseconds, as nanoseconds. Returns false unless the text is a number
 * that is at most LATEST_TIME from 0. */
static inline bool values_parse_time(struct slice text, int64_t *time)
{
    if (!decimal_quick_thousandths(text, time))
        return false;
    return llabs(*time) <= LATEST_TIME;
}

/* Appends nanoseconds as microseconds with three decimals. */
void values_append_time(struct buffer *out, int64_t time);

/* Writes a number if the text is a whole one, and else a string. A "pid" can be either. */
void values_write_identifier(struct json_writer *writer, struct slice text);

/* Appends `valid`, which must be valid JSON, without the white space between its tokens. Bytes that are not
 * UTF-8 become U+FFFD, so what is appended holds no NUL. */
void values_append_compact(struct buffer *out, struct slice valid);

#endif
