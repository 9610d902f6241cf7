#include "jobs/shadowing.h"

#include "base/files.h"
#include "jobs/foreign.h"
#include "jobs/workers.h"

#include <stdlib.h>
#include <string.h>

static bool has_name(const folder_entry_list *entries, const char *name)
{
    ARRAY_EACH (entry, *entries)
        if (strcmp(entry->stem, name) == 0 || strcmp(entry->file, name) == 0)
            return true;
    return false;
}

static bool has_experiment(const char *folder, const char *name, enum folder_filter filter)
{
    struct folder_listing listing = {0};
    struct error unused;
    folder_list(folder, filter, &listing, &unused);
    bool found = has_name(&listing.entries, name) || has_name(&listing.pickles, name);
    folder_free(&listing);
    return found;
}

static bool holds_traces(const char *folder, enum folder_filter filter)
{
    struct folder_listing listing = {0};
    worker_file_list cycles = {0};
    struct error unused;
    folder_list(folder, filter, &listing, &unused);
    bool found = !foreign_are_all(folder, &listing) || foreign_has_snapshot(folder, &listing);
    if (!found && workers_add_subfolders(&cycles, folder, &listing, true, &unused))
        for (size_t i = 0; i < cycles.count && !found; i++)
            found = !foreign_is_file(cycles.items[i].path);
    workers_free(&cycles);
    folder_free(&listing);
    return found;
}

bool shadowing_hides_experiment(const char *path, const char *name, char *const *folders, size_t folder_count,
                                enum folder_filter filter)
{
    for (size_t i = 0; i < folder_count; i++)
        if (!has_experiment(folders[i], name, filter))
            return false;
    return !files_is_folder(path) || !holds_traces(path, filter);
}
