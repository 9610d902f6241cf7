/* entry_list.h - the entries of a snapshot's histories, which are read once backwards and once forwards.
 * One page of them is in memory, and the others in a scratch file. Empty when zeroed.
 * A failure of that file sticks: entries then read as ACTION_OTHER, so call entry_list_check before trusting
 * them.
 */
#ifndef TRACEPEAK_FORMATS_SNAPSHOT_ENTRY_LIST_H
#define TRACEPEAK_FORMATS_SNAPSHOT_ENTRY_LIST_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum action {
    ACTION_OTHER, /* such as `snapshot`, which changes nothing */
    ACTION_ALLOC,
    ACTION_FREE_REQUESTED,
    ACTION_FREE_COMPLETED,
    ACTION_SEGMENT_ALLOC,
    ACTION_SEGMENT_FREE,
    ACTION_SEGMENT_MAP,
    ACTION_SEGMENT_UNMAP,
    ACTION_OOM,
    ACTION_COUNT,
};

struct entry {
    int64_t time;     /* nanoseconds since 1970; UNKNOWN if it has none */
    uint64_t address; /* of ACTION_OOM, the bytes that the device had free */
    int64_t size;     /* as it was asked for */
    uint32_t stack;   /* see call_stacks.h */
    uint32_t label;   /* its user_metadata among the texts; NAME_NONE if that is empty */
    uint32_t pool;    /* see pools.h; of a free, 0 */
    enum action action;
};

enum { ENTRIES_IN_A_PAGE = 1 << 15 };

struct entry_list {
    uint64_t count;
    struct entry *page;
    uint64_t page_number;
    bool is_sealed;
    bool has_file;
    int descriptor;
    bool failed;
    struct error failure;
};

/* Appends an entry for the caller to fill. All entries must be added before the first entry_list_get. */
struct entry *entry_list_push(struct entry_list *list);

/* For entry_list_get alone. */
void entry_list_turn_to_page(struct entry_list *list, uint64_t number);

/* `place` must be below the count. It is quick for a place near the last one. The entry is valid until the
 * next call. */
static inline const struct entry *entry_list_get(struct entry_list *list, uint64_t place)
{
    if (place / ENTRIES_IN_A_PAGE != list->page_number)
        entry_list_turn_to_page(list, place / ENTRIES_IN_A_PAGE);
    return &list->page[place % ENTRIES_IN_A_PAGE];
}

/* Returns false and fills `error` if the scratch file has failed. */
bool entry_list_check(const struct entry_list *list, struct error *error);

void entry_list_free(struct entry_list *list);

#endif
