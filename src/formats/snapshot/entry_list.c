#include "formats/snapshot/entry_list.h"

#include "base/alloc.h"
#include "base/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PAGE_BYTES (ENTRIES_IN_A_PAGE * sizeof(struct entry))

static void note_failure(struct entry_list *list)
{
    files_describe_scratch_failure(&list->failure);
    list->failed = true;
}

static void write_page(struct entry_list *list)
{
    if (!list->has_file && !list->failed) {
        list->descriptor = files_open_scratch(&list->failure);
        list->has_file = list->descriptor >= 0;
        list->failed = !list->has_file;
    }
    if (!list->failed && !files_write(list->descriptor, list->page, PAGE_BYTES))
        note_failure(list);
}

struct entry *entry_list_push(struct entry_list *list)
{
    if (!list->page)
        list->page = alloc_zeroed(ENTRIES_IN_A_PAGE, sizeof *list->page);
    if (list->count / ENTRIES_IN_A_PAGE > list->page_number) {
        write_page(list);
        list->page_number++;
    }
    return &list->page[list->count++ % ENTRIES_IN_A_PAGE];
}

void entry_list_turn_to_page(struct entry_list *list, uint64_t number)
{
    /* The last page is only in memory until another takes its place. */
    if (!list->is_sealed)
        write_page(list);
    list->is_sealed = true;
    list->page_number = number;
    if (!list->failed && !files_read_at(list->descriptor, list->page, PAGE_BYTES, number * PAGE_BYTES))
        note_failure(list);
    /* A zeroed entry is an ACTION_OTHER with NO_STACK. */
    if (list->failed)
        memset(list->page, 0, PAGE_BYTES);
}

bool entry_list_check(const struct entry_list *list, struct error *error)
{
    if (list->failed)
        *error = list->failure;
    return !list->failed;
}

void entry_list_free(struct entry_list *list)
{
    if (list->has_file)
        close(list->descriptor);
    free(list->page);
}
