#include "formats/snapshot/spool.h"

#include "base/alloc.h"
#include "base/files.h"

#include <stdlib.h>
#include <unistd.h>

enum { PAGE_ENTRIES = 1 << 15 };
#define PAGE_BYTES (PAGE_ENTRIES * sizeof(struct entry))

static void note_failure(struct spool *spool)
{
    files_describe_scratch_failure(&spool->failure);
    spool->failed = true;
}

static void write_page(struct spool *spool)
{
    if (!spool->has_file && !spool->failed) {
        spool->descriptor = files_open_scratch(&spool->failure);
        spool->has_file = spool->descriptor >= 0;
        spool->failed = !spool->has_file;
    }
    if (!spool->failed && !files_write(spool->descriptor, spool->page, PAGE_BYTES))
        note_failure(spool);
}

void spool_add(struct spool *spool, struct entry entry)
{
    if (!spool->page)
        spool->page = alloc_zeroed(PAGE_ENTRIES, sizeof *spool->page);
    if (spool->count / PAGE_ENTRIES > spool->page_number) {
        write_page(spool);
        spool->page_number++;
    }
    spool->page[spool->count % PAGE_ENTRIES] = entry;
    spool->count++;
}

static void turn_to_page(struct spool *spool, uint64_t number)
{
    /* The last page is only in memory until another takes its place. */
    if (!spool->is_sealed)
        write_page(spool);
    spool->is_sealed = true;
    spool->page_number = number;
    if (!spool->failed && !files_read_at(spool->descriptor, spool->page, PAGE_BYTES, number * PAGE_BYTES))
        note_failure(spool);
}

struct entry spool_get(struct spool *spool, uint64_t place)
{
    if (place / PAGE_ENTRIES != spool->page_number)
        turn_to_page(spool, place / PAGE_ENTRIES);
    if (spool->failed)
        return (struct entry){.action = ACTION_OTHER};
    return spool->page[place % PAGE_ENTRIES];
}

bool spool_check(const struct spool *spool, struct error *error)
{
    if (spool->failed)
        *error = spool->failure;
    return !spool->failed;
}

void spool_free(struct spool *spool)
{
    if (spool->has_file)
        close(spool->descriptor);
    free(spool->page);
}
