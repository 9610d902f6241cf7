/* vulkan_block.h - the lines of one block of the log that ggml writes with GGML_VK_PERF_LOGGER=1.
 * Time is linear in each line, and memory follows the number of the block's rows.
 *
 *     Vulkan Timings:
 *     ADD: 12 x 31.5 us
 *     MUL_MAT f16 m=4096 n=77 k=1024: 24 x 1.2 ms = 28.8 ms (538 GFLOPS/s)
 *     Total time: 29178 us.
 *
 * A logger may put a prefix before each line, and other output may come between them. */
#ifndef TRACEPEAK_FORMATS_LOGS_VULKAN_BLOCK_H
#define TRACEPEAK_FORMATS_LOGS_VULKAN_BLOCK_H

#include "base/buffer.h"
#include "formats/logs/entry.h"

#include <stdbool.h>

/* The rows of three versions of the logger, the oldest first. */
enum vulkan_form { VULKAN_IN_MILLISECONDS, VULKAN_IN_MICROSECONDS, VULKAN_WITH_TOTALS };

/* Empty when zeroed. */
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
const char *vulkan_block_take_line(struct vulkan_block *block, struct slice line);

/* Frees what the block holds. It must be zeroed before it is used again. */
void vulkan_block_free(struct vulkan_block *block);

/* Whether the line is only the start of a heading or, within the block, of a row or a total. */
bool vulkan_block_is_cut_line(const struct vulkan_block *block, bool is_within, struct slice line);

#endif
