/* spill_file.h - the scratch file for the records that a store cannot keep in memory.
 * Empty when zeroed; the file is made at the first write. A failure sticks, and later calls do nothing. */
#ifndef TRACEPEAK_STORE_SPILL_FILE_H
#define TRACEPEAK_STORE_SPILL_FILE_H

#include "base/error.h"
#include "store/record.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct spill_file {
    bool is_open;
    int descriptor;
    uint64_t count;      /* of the records in it */
    _Atomic bool failed; /* several threads may read at once, and only the first to fail fills `failure` */
    struct error failure;
};

/* Writes the records at the end of the file. A failure shows in `failed`. */
void spill_file_append(struct spill_file *file, const struct record *records, size_t count);

/* Reads `count` records, from the one at index `first`. Returns false if the file has failed, now or before.
 */
bool spill_file_read(struct spill_file *file, uint64_t first, size_t count, struct record *records);

/* Gives the disk space back, and leaves the struct empty. */
void spill_file_close(struct spill_file *file);

#endif
