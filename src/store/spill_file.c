#include "store/spill_file.h"

#include "base/files.h"

#include <stdatomic.h>
#include <unistd.h>

static void note_failure(struct spill_file *file)
{
    if (!atomic_exchange(&file->failed, true))
        files_describe_scratch_failure(&file->failure);
}

void spill_file_append(struct spill_file *file, const struct record *records, size_t count)
{
    if (file->failed)
        return;
    if (!file->is_open) {
        file->descriptor = files_open_scratch(&file->failure);
        if (file->descriptor < 0) {
            file->failed = true;
            return;
        }
        file->is_open = true;
    }
    if (!files_write(file->descriptor, records, count * sizeof *records)) {
        note_failure(file);
        return;
    }
    file->count += count;
}

bool spill_file_read(struct spill_file *file, uint64_t first, size_t count, struct record *records)
{
    if (file->failed)
        return false;
    if (!files_read_at(file->descriptor, records, count * sizeof *records, first * sizeof *records)) {
        note_failure(file);
        return false;
    }
    return true;
}

void spill_file_close(struct spill_file *file)
{
    if (file->is_open)
        close(file->descriptor);
    *file = (struct spill_file){0};
}
