#include "runs/folder.h"

#include "base/files.h"
#include "base/text.h"
#include "base/units.h"

#include <dirent.h>
#include <errno.h>

static bool strip(const char *file, size_t *length, const char *ending)
{
    size_t size = strlen(ending);
    bool found = *length > size && strncasecmp(file + *length - size, ending, size) == 0;
    *length -= found ? size : 0;
    return found;
}

size_t folder_stem_length(const char *file, bool logs, bool *known)
{
    size_t length = strlen(file);
    (void)(strip(file, &length, ".gz") || strip(file, &length, ".zst"));
    *known = strip(file, &length, ".pt.trace.json") || strip(file, &length, ".json") ||
             strip(file, &length, ".jsonl") ||
             (logs && (strip(file, &length, ".log") || strip(file, &length, ".txt")));
    return length;
}

static char *worker_of(const char *file, const char *name)
{

    const char *dot = strrchr(name, '.');
    size_t digits = dot ? strspn(dot + 1, "0123456789") : 0;
    if (!digits || dot[1 + digits] || strncmp(file + strlen(name), ".pt.trace.json", 14) != 0)
        return NULL;
    return alloc_printf("%.*s", (int)(dot - name), name);
}

static int compare_entries(const void *a, const void *b)
{
    const struct folder_entry *first = a, *second = b;
    int order = text_compare_natural(first->name, second->name);
    return order ? order : strcmp(first->file, second->file);
}

bool folder_list(const char *path, bool logs, folder_listing *listing, finding_list *notes,
                 struct error *error)
{
    DIR *folder = opendir(path);
    if (!folder)
        return error_set_joined(error, "cannot list the folder %s: %s; check its permissions", path,
                                strerror(errno));
    char *example = NULL;
    int64_t others = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *file = entry->d_name;
        char *whole = files_join(path, file);
        bool known, hidden = file[0] == '.' || files_is_folder(whole);
        size_t stem = folder_stem_length(file, logs, &known);
        free(whole);
        if (!hidden && known) {
            char *name = alloc_printf("%.*s", (int)stem, file);
            *ARRAY_PUSH(*listing) = (struct folder_entry){alloc_text(file), name, worker_of(file, name)};
        } else if (!hidden && (!others++ || strcmp(file, example) < 0)) {
            free(example);
            example = alloc_text(file);
        }
    }
    closedir(folder);
    ARRAY_SORT(*listing, compare_entries);
    if (others && notes)
        findings_add_joined(notes, SEVERITY_NOTE, "%s: passed over %s not named like a trace (%s%s)", path,
                            units_amount(others, "file").text, example, others > 1 ? ", ..." : "");
    free(example);
    return true;
}

void folder_free(folder_listing *listing)
{
    ARRAY_EACH (entry, *listing) {
        free(entry->file);
        free(entry->name);
        free(entry->worker);
    }
    free(listing->items);
}
