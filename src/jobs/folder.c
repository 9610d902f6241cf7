#include "jobs/folder.h"

#include "base/buffer.h"
#include "base/files.h"
#include "base/text_match.h"
#include "jobs/file_content.h"
#include "jobs/file_name.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum entry_type { ENTRY_FILE, ENTRY_FOLDER, ENTRY_SPECIAL };

/* A broken link counts as a file, so that the user hears of it when it cannot be opened. */
static enum entry_type type_of(const char *folder, const char *file)
{
    char *path = files_join(folder, file);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    free(path);
    if (!exists || S_ISREG(status.st_mode))
        return ENTRY_FILE;
    return S_ISDIR(status.st_mode) ? ENTRY_FOLDER : ENTRY_SPECIAL;
}

static char *copy_slice(struct slice text)
{
    return alloc_printf("%.*s", (int)text.length, text.data);
}

static void add_entry(folder_entry_list *entries, const char *file, const struct file_name *name)
{
    struct folder_entry entry = {.file = alloc_text(file), .stem = copy_slice(name->stem)};
    if (name->worker.data)
        entry.worker = copy_slice(name->worker);
    *ARRAY_PUSH(*entries) = entry;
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

static void add_to_listing(struct folder_listing *listing, enum folder_filter filter, const char *file,
                           enum entry_type type)
{
    if (type == ENTRY_FOLDER) {
        *ARRAY_PUSH(listing->subfolders) = alloc_text(file);
        return;
    }
    /* A pipe is never an entry, since opening one that nothing writes to would wait for ever. */
    if (type == ENTRY_SPECIAL)
        listing->has_special = true;
    struct file_name name = file_name_parse(file);
    bool is_wanted =
        name.kind == NAMED_LIKE_TRACE || (name.kind == NAMED_LIKE_LOG && filter == FOLDER_TRACES_AND_LOGS);
    if (type == ENTRY_FILE && is_wanted) {
        add_entry(&listing->entries, file, &name);
        return;
    }
    if (type == ENTRY_FILE && name.kind == NAMED_LIKE_SNAPSHOT) {
        add_entry(&listing->pickles, file, &name);
        return;
    }
    listing->other_count++;
    /* The first is chosen by name, since the order of a listing differs between file systems. */
    if (!listing->first_other || strcmp(file, listing->first_other) < 0) {
        free(listing->first_other);
        listing->first_other = alloc_text(file);
    }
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
    while ((entry = readdir(folder)))
        if (entry->d_name[0] != '.')
            add_to_listing(listing, filter, entry->d_name, type_of(path, entry->d_name));
    closedir(folder);
    ARRAY_SORT(listing->entries, compare_entries);
    ARRAY_SORT(listing->pickles, compare_entries);
    ARRAY_SORT(listing->subfolders, text_order_natural);
    return true;
}

static bool has_related_file(const char *folder, const folder_entry_list *entries)
{
    ARRAY_EACH (entry, *entries) {
        char *path = files_join(folder, entry->file);
        bool is_unrelated = file_content_is_unrelated(path);
        free(path);
        if (!is_unrelated)
            return true;
    }
    return false;
}

bool folder_has_snapshot(const char *folder, const struct folder_listing *listing)
{
    return has_related_file(folder, &listing->pickles);
}

bool folder_has_trace(const char *folder, const struct folder_listing *listing)
{
    return has_related_file(folder, &listing->entries);
}

static void free_entries(folder_entry_list *entries)
{
    ARRAY_EACH (entry, *entries) {
        free(entry->file);
        free(entry->stem);
        free(entry->worker);
    }
    free(entries->items);
}

void folder_use_pickles(struct folder_listing *listing)
{
    free_entries(&listing->entries);
    listing->entries = listing->pickles;
    listing->pickles = (folder_entry_list){0};
}

void folder_free(struct folder_listing *listing)
{
    free_entries(&listing->entries);
    free_entries(&listing->pickles);
    ARRAY_EACH (subfolder, listing->subfolders)
        free(*subfolder);
    free(listing->subfolders.items);
    free(listing->first_other);
}
