/* entry.h - parses the lines of both kinds of log into entries, which are lists of named times in
 * nanoseconds. A reader fills one entry again and again, so memory follows the largest entry and not the
 * log. */
#ifndef TRACEPEAK_FORMATS_LOGS_ENTRY_H
#define TRACEPEAK_FORMATS_LOGS_ENTRY_H

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/names.h"
#include "base/units.h"

#include <stdbool.h>
#include <stdint.h>

/* Entries */

/* No time in an entry is longer than this, which keeps sums of times far from overflow. */
#define LOG_LONGEST_TIME LEAP_YEAR

enum log_format {
    LOG_TIMINGS, /* the entry is a record of a timings.jsonl, and its rows are phases */
    LOG_VULKAN,  /* it is a block of ggml's Vulkan log, and its rows are operators on the GPU */
};

struct log_row {
    uint32_t name; /* in the entry's `names`; several rows may have the same */
    int64_t count; /* of calls */
    int64_t total; /* of all those calls */
};

/* An entry owns all that it holds, and is empty when zeroed. */
struct log_entry {
    enum log_format format;
    struct names names; /* those of the rows and no others; valid UTF-8 */
    ARRAY(struct log_row) rows;

    /* Only for LOG_TIMINGS: */
    bool cold;
    int64_t total;         /* the wall time, which need not be the sum of the rows */
    struct buffer details; /* the record's other keys, as "model=small, steps=20" */
};

/* Frees what the entry holds. It must be zeroed before it is used again. */
void log_entry_free(struct log_entry *entry);

/* A record of a timings.jsonl, which is one line:
 *
 *     {"kind": "warm", "total_s": 12.0, "steps": 20, "phases": [{"name": "encode_text", "secs": 1.25}]}
 */

/* Whether the line has a key that only a record has, and so is meant as one even if it is damaged. */
bool timings_record_has_key(struct slice line);

/* Whether the text is one JSON value, as Python writes them. */
bool timings_record_is_whole(struct slice text);

/* Replaces the contents of `entry` by the record in `text`, which has no white space around it. Returns NULL,
 * or else a constant text that says what is wrong; the entry is then not to be used. */
const char *timings_record_parse(struct slice text, struct log_entry *entry);

/* A block of the log that ggml writes with GGML_VK_PERF_LOGGER=1:
 *
 *     Vulkan Timings:
 *     ADD: 12 x 31.5 us
 *     MUL_MAT f16 m=4096 n=77 k=1024: 24 x 1.2 ms = 28.8 ms (538 GFLOPS/s)
 *     Total time: 29178 us.
 *
 * A logger may put a prefix before each line, and other output may come between them. */

/* The rows of three versions of the logger, the oldest first. */
enum vulkan_form { VULKAN_IN_MILLISECONDS, VULKAN_IN_MICROSECONDS, VULKAN_WITH_TOTALS };

/* A zeroed block is empty. */
struct vulkan_block {
    struct log_entry entry;
    enum vulkan_form form; /* of its last row */
    struct buffer prefix;  /* what stood before the heading */
};

/* Where a block's heading stands in the line, or NULL. */
const char *vulkan_block_find_heading(struct slice line);

/* Makes `block` a new one without rows. `prefix` is the part of its first line before the heading. */
void vulkan_block_start(struct vulkan_block *block, struct slice prefix);

/* Whether the line is the one with the total, which ends the block. */
bool vulkan_block_ends_at(const struct vulkan_block *block, struct slice line);

/* Adds the line's row, or passes over a line of other output, and returns NULL. For a damaged row it adds
 * nothing, and returns a constant text that says what is wrong. */
const char *vulkan_block_add_line(struct vulkan_block *block, struct slice line);

/* Frees what the block holds. It must be zeroed before it is used again. */
void vulkan_block_free(struct vulkan_block *block);

/* Whether the line is only the start of a heading or, within the block, of a row or a total. */
bool vulkan_block_is_cut_line(const struct vulkan_block *block, bool is_within, struct slice line);

#endif
