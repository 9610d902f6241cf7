/* sorted_run.h - records in order that lie side by side, in memory or in a store's spill file. */
#ifndef TRACEPEAK_STORE_SORTED_RUN_H
#define TRACEPEAK_STORE_SORTED_RUN_H

#include "store/record.h"

#include <stddef.h>
#include <stdint.h>

struct sorted_run {
    struct record *records; /* owned by the store; NULL if they are in the file */
    uint64_t place_in_file; /* the offset of the first record there */
    uint64_t end_in_file;
    size_t count;
    int64_t first_time;
    int64_t last_time;
};

#endif
