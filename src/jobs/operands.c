#include "jobs/operands.h"

#include "base/files.h"
#include "jobs/file_content.h"
#include "jobs/workers.h"

#include <stdlib.h>
#include <string.h>

bool operands_is_standard_input(const char *word)
{
    return strcmp(word, "-") == 0;
}

/* Returns the path that the word stands for, which the caller frees, or NULL if there is none. */
static char *locate(const char *word, const char *traces_folder)
{
    if (operands_is_standard_input(word) || files_exists(word))
        return alloc_text(word);
    /* An empty word would find the folder of traces itself, and an absolute path has only one meaning. */
    if (word[0] == '\0' || word[0] == '/')
        return NULL;
    char *path = files_join(traces_folder, word);
    if (files_exists(path))
        return path;
    free(path);
    return NULL;
}

/* "-" is standard input even where a folder has that name. */
static enum operands_form form_of_path(const char *path)
{
    if (!operands_is_standard_input(path) && files_is_folder(path))
        return OPERANDS_FOLDERS;
    return OPERANDS_FILES;
}

static bool refuse_absent(const char *expected, const char *word, const char *traces_folder,
                          struct error *error)
{
    error_set(error, "there is no %s '%s', here or under %s", expected, word, traces_folder);
    error_advise(error, "check the path or --traces-dir");
    return false;
}

static bool resolve_name_and_folders(char *const *words, size_t count, const char *traces_folder,
                                     struct operands *operands, struct error *error)
{
    operands->form = OPERANDS_NAME_AND_FOLDERS;
    operands->experiment_name = words[0];
    for (size_t i = 1; i < count; i++) {
        char *path = locate(words[i], traces_folder);
        if (!path)
            return refuse_absent("folder", words[i], traces_folder, error);
        *ARRAY_PUSH(operands->paths) = path;
        /* A name is never followed by a file, so the first word is more likely a mistyped file. */
        if (form_of_path(path) == OPERANDS_FILES)
            return refuse_absent("file or folder", words[0], traces_folder, error);
    }
    return true;
}

static bool resolve_files_or_folders(char *const *words, size_t count, const char *traces_folder,
                                     struct operands *operands, struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        char *path = locate(words[i], traces_folder);
        if (!path)
            return refuse_absent("file or folder", words[i], traces_folder, error);
        *ARRAY_PUSH(operands->paths) = path;

        enum operands_form form = form_of_path(path);
        if (i == 0) {
            operands->form = form;
        } else if (form != operands->form) {
            error_set(error, "'%s' and '%s' mix a folder and a file", words[0], words[i]);
            error_advise(error, "give only folders or only files");
            return false;
        }
    }

    size_t uses_of_input = 0;
    ARRAY_EACH (path, operands->paths)
        if (operands_is_standard_input(*path))
            uses_of_input++;
    if (uses_of_input > 1) {
        error_set(error, "standard input can be read only once");
        error_advise(error, "give '-' once");
        return false;
    }
    return true;
}

/* A path can hide an experiment's name. In `tracepeak plot model current`, a repository's source folder
 * model/ must not be taken for a folder of traces. The check lists the folders, and reads files in model/
 * only if all the others have an experiment of that name. */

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
    bool found = folder_has_trace(folder, &listing) || folder_has_snapshot(folder, &listing);
    if (!found && workers_add_subfolders(&cycles, folder, &listing, true, &unused))
        for (size_t i = 0; i < cycles.count && !found; i++)
            found = !file_content_is_unrelated(cycles.items[i].path);
    workers_free(&cycles);
    folder_free(&listing);
    return found;
}

/* Whether `path` holds no trace, while each of `folders` has an experiment called `name`. A file at `path`
 * counts as holding none, since no command takes a file together with folders. */
static bool hides_experiment(const char *path, const char *name, char *const *folders, size_t folder_count,
                             enum folder_filter filter)
{
    for (size_t i = 0; i < folder_count; i++)
        if (!has_experiment(folders[i], name, filter))
            return false;
    return !files_is_folder(path) || !holds_traces(path, filter);
}

static bool starts_with_name(char *const *words, size_t count, const char *traces_folder,
                             enum folder_filter filter)
{
    if (count < 2)
        return false;
    char *first = locate(words[0], traces_folder);
    if (!first)
        return true;

    struct operands rest = {0};
    struct error unused;
    bool hides_name = false;
    if (resolve_name_and_folders(words, count, traces_folder, &rest, &unused))
        hides_name = hides_experiment(first, words[0], rest.paths.items, rest.paths.count, filter);
    operands_free(&rest);
    free(first);
    return hides_name;
}

bool operands_resolve(char *const *words, size_t count, const char *traces_folder, enum folder_filter filter,
                      struct operands *operands, struct error *error)
{
    if (starts_with_name(words, count, traces_folder, filter))
        return resolve_name_and_folders(words, count, traces_folder, operands, error);
    return resolve_files_or_folders(words, count, traces_folder, operands, error);
}

void operands_free(struct operands *operands)
{
    ARRAY_EACH (path, operands->paths)
        free(*path);
    free(operands->paths.items);
}
