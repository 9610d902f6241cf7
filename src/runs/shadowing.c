#include "runs/shadowing.h"

#include "base/io/files.h"
#include "read/formats.h"
#include "read/sniff.h"
#include "runs/workers.h"

#include <stdlib.h>
#include <string.h>

static bool has_experiment(const char *folder, const char *name, enum folder_filter filter)
{
    struct folder_listing listing = {0};
    struct error unused;
    bool found = false;
    folder_list(folder, filter, &listing, &unused);
    ARRAY_EACH (entry, listing.entries)
        if (strcmp(entry->stem, name) == 0 || strcmp(entry->file, name) == 0)
            found = true;
    folder_free(&listing);
    return found;
}

/* A source folder has files such as config.json and requirements.txt. One that is empty or cannot be read
 * counts as none of those, since it may be what is left of a trace. */
static bool is_foreign(const char *path)
{
    struct error error;
    struct source *source = source_open(path, &(struct source_options){0}, &error);
    if (!source)
        return false;
    struct slice head = source_head(source);
    bool foreign;
    if (sniff_is_log(head)) {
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

static bool holds_traces(const char *folder, enum folder_filter filter)
{
    struct folder_listing listing = {0};
    worker_file_list files = {0};
    struct error unused;
    folder_list(folder, filter, &listing, &unused);
    ARRAY_EACH (entry, listing.entries) {
        char *path = files_join(folder, entry->file);
        workers_add_file(&files, path);
        free(path);
    }
    if (files.count == 0 && !workers_add_subfolders(&files, folder, &listing, true, &unused))
        workers_free(&files);

    bool found = false;
    for (size_t i = 0; i < files.count && !found; i++)
        found = !is_foreign(files.items[i].path);
    workers_free(&files);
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
