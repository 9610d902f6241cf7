#include "runs/folder.h"

#include "base/buffer.h"
#include "base/io/files.h"
#include "base/text_match.h"
#include "runs/file_name.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool is_ignored(const char *folder, const char *file)
{
    if (file[0] == '.')
        return true;
    char *path = files_join(folder, file);
    bool is_folder = files_is_folder(path);
    free(path);
    return is_folder;
}

static bool filter_accepts(enum folder_filter filter, enum named_like kind)
{
    if (kind == NAMED_LIKE_LOG)
        return filter == FOLDER_TRACES_AND_LOGS;
    return kind == NAMED_LIKE_TRACE;
}

static char *copy_slice(struct slice text)
{
    return alloc_printf("%.*s", (int)text.length, text.data);
}

static void add_entry(struct folder_listing *listing, const char *file, const struct file_name *name)
{
    struct folder_entry entry = {.file = alloc_text(file), .stem = copy_slice(name->stem)};
    if (name->worker.data)
        entry.worker = copy_slice(name->worker);
    *ARRAY_PUSH(listing->entries) = entry;
}

static void count_other(struct folder_listing *listing, const char *file)
{
    listing->other_count++;
    /* Not simply the first that is met, since that order differs between file systems. */
    if (!listing->first_other || strcmp(file, listing->first_other) < 0) {
        free(listing->first_other);
        listing->first_other = alloc_text(file);
    }
}

static int compare_entries(const void *a, const void *b)
{
    const struct folder_entry *first = a;
    const struct folder_entry *second = b;
    int order = text_compare_natural(first->stem, second->stem);
    if (order != 0)
        return order;
    return strcmp(first->file, second->file);
}

bool folder_list(const char *path, enum folder_filter filter, struct folder_listing *listing,
                 struct error *error)
{
    DIR *folder = opendir(path);
    if (!folder) {
        error_set(error, "cannot list the folder %s: %s", path, strerror(errno));
        error_advise(error, "check its permissions");
        return false;
    }
    const struct dirent *entry;
    while ((entry = readdir(folder))) {
        if (is_ignored(path, entry->d_name))
            continue;
        struct file_name name = file_name_parse(entry->d_name);
        if (filter_accepts(filter, name.kind))
            add_entry(listing, entry->d_name, &name);
        else
            count_other(listing, entry->d_name);
    }
    closedir(folder);
    ARRAY_SORT(listing->entries, compare_entries);
    return true;
}

void folder_free(struct folder_listing *listing)
{
    ARRAY_EACH (entry, listing->entries) {
        free(entry->file);
        free(entry->stem);
        free(entry->worker);
    }
    free(listing->entries.items);
    free(listing->first_other);
}
