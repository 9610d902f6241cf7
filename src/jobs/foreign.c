#include "jobs/foreign.h"

#include "base/files.h"
#include "formats/formats.h"
#include "formats/snapshot/snapshot.h"
#include "formats/sniff.h"

#include <stdlib.h>

bool foreign_is_file(const char *path)
{
    struct error error;
    struct source *source = source_open(path, &(struct source_options){0}, &error);
    if (!source)
        return false;
    struct slice head = source_head(source);
    bool foreign;
    if (snapshot_probe(head)) {
        foreign = !snapshot_is_likely(head);
    } else if (sniff_is_log(head)) {
        foreign = !slice_holds(head, "Vulkan Timings:") && !slice_holds(head, "\"phases\"");
    } else {
        struct trace trace = {0};
        struct read_options nothing = {.scan = scan_available()->scan, .threads = 1};
        foreign = !formats_read_trace(&trace, source, &nothing, &error) && error.foreign;
        trace_free(&trace);
    }
    source_close(source);
    return foreign;
}

static bool are_all_foreign(const char *folder, const folder_entry_list *entries)
{
    ARRAY_EACH (entry, *entries) {
        char *path = files_join(folder, entry->file);
        bool foreign = foreign_is_file(path);
        free(path);
        if (!foreign)
            return false;
    }
    return true;
}

bool foreign_has_snapshot(const char *folder, const struct folder_listing *listing)
{
    return !are_all_foreign(folder, &listing->pickles);
}

bool foreign_are_all(const char *folder, const struct folder_listing *listing)
{
    return are_all_foreign(folder, &listing->entries);
}
