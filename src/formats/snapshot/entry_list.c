#include "formats/snapshot/entry_list.h"

#include "base/alloc.h"
#include "base/files.h"

#include <stdlib.h>
#include <unistd.h>

enum { PAGE_ENTRIES = 1 << 15 };
#define PAGE_BYTES (PAGE_ENTRIES * sizeof(struct entry))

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

void entry_list_add(struct entry_list *list, struct entry entry)
{
    if (!list->page)
        list->page = alloc_zeroed(PAGE_ENTRIES, sizeof *list->page);
    if (list->count / PAGE_ENTRIES > list->page_number) {
        write_page(list);
        list->page_number++;
    }
    list->page[list->count % PAGE_ENTRIES] = entry;
    list->count++;
}

static void turn_to_page(struct entry_list *list, uint64_t number)
{
    /* The last page is only in memory until another takes its place. */
    if (!list->is_sealed)
        write_page(list);
    list->is_sealed = true;
    list->page_number = number;
    if (!list->failed && !files_read_at(list->descriptor, list->page, PAGE_BYTES, number * PAGE_BYTES))
        note_failure(list);
}

struct entry entry_list_get(struct entry_list *list, uint64_t place)
{
    if (place / PAGE_ENTRIES != list->page_number)
        turn_to_page(list, place / PAGE_ENTRIES);
    if (list->failed)
        return (struct entry){.action = ACTION_OTHER};
    return list->page[place % PAGE_ENTRIES];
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
