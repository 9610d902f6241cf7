/* spill_file.h - the scratch file for the records that a store cannot keep in memory.
 *
 * Neighbouring records are much alike, so each is packed as its differences from the one before, in about a
 * quarter of its size. A run can therefore be read only from its start.
 *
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
    uint64_t size;       /* in bytes */
    struct record last;  /* of the run that is being written */
    _Atomic bool failed; /* several threads may read at once, and only the first to fail fills `failure` */
    struct error failure;
};

/* How far a run has been read. At its start, `last` is zeroed. */
struct spill_place {
    uint64_t offset;
    uint64_t end; /* the file's size once the run was written */
    struct record last;
};

/* Returns the offset of the run that the following appends write. */
uint64_t spill_file_start_run(struct spill_file *file);

/* Writes the records at the end of the file. A failure shows in `failed`. */
void spill_file_append(struct spill_file *file, const struct record *records, size_t count);

/* Reads at least one record and at most `count`, which the run must still have, and moves the place past
 * them. Returns how many, or 0 if the file has failed, now or before. */
size_t spill_file_read(struct spill_file *file, struct spill_place *place, size_t count,
                       struct record *records);

/* Gives the disk space back, and leaves the struct empty. */
void spill_file_close(struct spill_file *file);

#endif
