#include "jobs/search.h"

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/files.h"
#include "base/names.h"
#include "base/short_list.h"
#include "base/text_match.h"
#include "base/units.h"
#include "jobs/file_name.h"
#include "jobs/labels.h"
#include "jobs/workers.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* One of the folders that the user gave. */
struct searched_folder {
    size_t index;
    const char *path;
    char *label;
    struct folder_listing listing;
    worker_file_list workers;
};

typedef ARRAY(struct searched_folder) folder_array;

/* Fills the empty `folders`, which the caller frees in either case. */
static bool list_folders(const struct search_request *request, folder_array *folders, struct error *error)
{
    char **labels = labels_from_paths(request->folders, request->folder_count);
    for (size_t i = 0; i < request->folder_count; i++) {
        *ARRAY_PUSH(*folders) = (struct searched_folder){
            .index = i,
            .path = request->folders[i],
            .label = alloc_text(labels[i]),
        };
    }
    labels_free(labels, request->folder_count);

    ARRAY_EACH (folder, *folders)
        if (!folder_list(folder->path, request->filter, &folder->listing, error))
            return false;
    return true;
}

static void free_folders(folder_array *folders)
{
    ARRAY_EACH (folder, *folders) {
        free(folder->label);
        folder_free(&folder->listing);
        workers_free(&folder->workers);
    }
    free(folders->items);
}

/* A folder may have an experiment twice, as in t.json and t.json.gz. `*found` starts as NULL. */
static void keep_first(const struct searched_folder *folder, const struct folder_entry *entry,
                       const struct folder_entry **found, finding_list *findings)
{
    if (!*found) {
        *found = entry;
        return;
    }
    findings_add(findings, SEVERITY_WARNING, "%s holds both %s and %s", folder->path, (*found)->file,
                 entry->file);
    findings_advise(findings, "the first is used");
}

/* Returns NULL if the folder has no such experiment. */
static const struct folder_entry *find_entry(const struct searched_folder *folder,
                                             const folder_entry_list *entries, const char *name,
                                             finding_list *findings)
{
    const struct folder_entry *found = NULL;
    ARRAY_EACH (entry, *entries)
        if (strcmp(entry->stem, name) == 0 || strcmp(entry->file, name) == 0)
            keep_first(folder, entry, &found, findings);
    return found;
}

/* `entry` is NULL if the folder lacks the experiment. */
static struct run *add_run(struct experiment *experiment, const struct searched_folder *folder,
                           const struct folder_entry *entry)
{
    struct run *run = experiment_add_run(experiment, folder->index, folder->label);
    if (!entry)
        return run;
    char *path = files_join(folder->path, entry->file);
    experiment_add_file(run, path, 1);
    free(path);
    return run;
}

/* One experiment, by its name */

static bool refuse_name(const struct searched_folder *folder, const char *name, struct error *error)
{
    error_set(error, "there is no file or folder '%s', nor an experiment of that name in %s", name,
              folder->path);
    const struct folder_listing *listing = &folder->listing;
    const folder_entry_list *entries = listing->entries.count > 0 ? &listing->entries : &listing->pickles;
    if (entries->count == 0) {
        error_advise(error, "it holds no traces, so name a folder with .json files");
        return false;
    }
    struct short_list stems = {.most = 20};
    ARRAY_EACH (entry, *entries)
        short_list_add_word(&stems, entry->stem);
    error_advise(error, "its experiments are: %s", short_list_finish(&stems));
    short_list_free(&stems);
    return false;
}

static bool add_named_experiment(const folder_array *folders, const char *name, experiment_list *experiments,
                                 finding_list *findings, struct error *error)
{
    struct experiment *experiment = experiment_add(experiments, name);
    ARRAY_EACH (folder, *folders) {
        const struct folder_entry *entry = find_entry(folder, &folder->listing.entries, name, findings);
        if (!entry)
            entry = find_entry(folder, &folder->listing.pickles, name, findings);
        if (!entry)
            return refuse_name(folder, name, error);
        add_run(experiment, folder, entry);
    }
    return true;
}

bool search_by_name(const struct search_request *request, const char *name, experiment_list *experiments,
                    finding_list *findings, struct error *error)
{
    folder_array folders = {0};
    bool found = false;
    if (list_folders(request, &folders, error))
        found = add_named_experiment(&folders, name, experiments, findings, error);
    free_folders(&folders);
    return found;
}

/* The experiment of the workers */

static void add_worker_file(struct searched_folder *folder, const struct folder_entry *entry)
{
    char *path = files_join(folder->path, entry->file);
    workers_add_file(&folder->workers, path);
    free(path);
}

/* A folder that holds only files such as config.json has no traces of its own, so its subfolders may still be
 * the cycles of a job. */
static bool find_cycles_beside_files(struct searched_folder *folder, bool ranks_declared)
{
    struct error unused;
    if (workers_add_subfolders(&folder->workers, folder->path, &folder->listing, ranks_declared, &unused) &&
        !folder_has_trace(folder->path, &folder->listing))
        return true;
    workers_free(&folder->workers);
    return false;
}

static bool has_numbered_subfolder(const struct folder_listing *listing)
{
    ARRAY_EACH (name, listing->subfolders)
        if (strpbrk(*name, "0123456789"))
            return true;
    return false;
}

/* A folder's snapshots are read only if there is no trace in it or in its subfolders' cycles. */
static void fall_back_on_snapshots(struct searched_folder *folder, enum search_ranks ranks)
{
    if (!folder_has_snapshot(folder->path, &folder->listing) ||
        folder_has_trace(folder->path, &folder->listing))
        return;
    if (find_cycles_beside_files(folder, ranks == RANKS_ALWAYS))
        workers_free(&folder->workers);
    else
        folder_use_pickles(&folder->listing);
}

/* Finds the files that are workers even without --ranks: those of PyTorch's handler, and cycles in
 * subfolders. */
static bool find_workers(struct searched_folder *folder, enum search_ranks ranks, struct error *error)
{
    bool ranks_declared = ranks == RANKS_ALWAYS;
    if (folder->listing.entries.count == 0)
        return workers_add_subfolders(&folder->workers, folder->path, &folder->listing, ranks_declared,
                                      error);
    if (has_numbered_subfolder(&folder->listing) && find_cycles_beside_files(folder, ranks_declared))
        return true;
    ARRAY_EACH (entry, folder->listing.entries)
        if (entry->worker)
            add_worker_file(folder, entry);
    return true;
}

static size_t count_folders_with_workers(const folder_array *folders)
{
    size_t count = 0;
    ARRAY_EACH (folder, *folders)
        if (folder->workers.count > 0)
            count++;
    return count;
}

static bool share_a_name(const folder_array *folders)
{
    struct names earlier = {0};
    bool shared = false;
    ARRAY_EACH (folder, *folders) {
        ARRAY_EACH (entry, folder->listing.entries)
            if (names_find(&earlier, slice_of(entry->stem)) != NAME_NONE)
                shared = true;
        ARRAY_EACH (entry, folder->listing.entries)
            if (!entry->worker)
                names_add(&earlier, slice_of(entry->stem));
    }
    names_free(&earlier);
    return shared;
}

static bool all_files_are_workers(const folder_array *folders, enum search_ranks ranks)
{
    if (ranks != RANKS_IF_NO_NAME_IS_SHARED)
        return ranks == RANKS_ALWAYS;
    /* If every folder has a job already, its other files are no part of that. */
    if (folders->count < 2 || count_folders_with_workers(folders) == folders->count)
        return false;
    return !share_a_name(folders);
}

char *search_name_of_folder(const char *path)
{
    char *real_path = realpath(path, NULL);
    char *name = alloc_text(file_name_in_path(real_path ? real_path : path));
    free(real_path);
    return name;
}

/* Every experiment */

static void note_other_files(const struct searched_folder *folder, finding_list *findings)
{
    const struct folder_listing *listing = &folder->listing;
    if (folder_has_snapshot(folder->path, listing)) {
        findings_add(findings, SEVERITY_NOTE, "%s: passed over %s beside its traces (%s%s)", folder->path,
                     units_amount((int64_t)listing->pickles.count, "pickle").text,
                     listing->pickles.items[0].file, listing->pickles.count > 1 ? ", ..." : "");
        findings_advise(findings, "name a snapshot to read it");
    }
    if (listing->other_count == 0)
        return;
    findings_add(findings, SEVERITY_NOTE, "%s: passed over %s not named like a trace%s (%s%s)", folder->path,
                 units_amount(listing->other_count, "file").text,
                 listing->has_special ? " or not a regular one" : "", listing->first_other,
                 listing->other_count > 1 ? ", ..." : "");
}

/* Gives each of the `experiments`, which are in the order of `stems`, its run in this folder. */
static void add_run_for_each_stem(const struct searched_folder *folder, const struct names *stems,
                                  struct experiment *experiments, finding_list *findings)
{
    const struct folder_entry **by_stem = alloc_zeroed(names_count(stems), sizeof(struct folder_entry *));
    ARRAY_EACH (entry, folder->listing.entries) {
        uint32_t stem = names_find(stems, slice_of(entry->stem));
        if (stem != NAME_NONE)
            keep_first(folder, entry, &by_stem[stem], findings);
    }
    for (uint32_t i = 0; i < names_count(stems); i++) {
        struct run *run = add_run(&experiments[i], folder, by_stem[i]);
        run->found_by_search = true;
    }
    free(by_stem);
}

static void add_experiment_for_each_stem(const folder_array *folders, experiment_list *experiments,
                                         finding_list *findings)
{
    struct names stems = {0};
    ARRAY_EACH (folder, *folders) {
        ARRAY_EACH (entry, folder->listing.entries) {
            if (!entry->worker)
                names_add(&stems, slice_of(entry->stem));
        }
    }
    size_t first = experiments->count;
    for (uint32_t i = 0; i < names_count(&stems); i++) {
        struct experiment *experiment = experiment_add(experiments, names_text(&stems, i));
        experiment->found_by_search = true;
    }
    if (experiments->count > first)
        ARRAY_EACH (folder, *folders)
            add_run_for_each_stem(folder, &stems, &experiments->items[first], findings);
    names_free(&stems);
}

static int compare_experiments(const void *a, const void *b)
{
    const struct experiment *first = a;
    const struct experiment *second = b;
    return text_compare_natural(first->name, second->name);
}

static bool add_all_experiments(folder_array *folders, enum search_ranks ranks, experiment_list *experiments,
                                finding_list *findings, struct error *error)
{
    ARRAY_EACH (folder, *folders)
        fall_back_on_snapshots(folder, ranks);
    ARRAY_EACH (folder, *folders)
        if (!find_workers(folder, ranks, error))
            return false;
    ARRAY_EACH (folder, *folders)
        note_other_files(folder, findings);

    if (all_files_are_workers(folders, ranks)) {
        ARRAY_EACH (folder, *folders)
            ARRAY_EACH (entry, folder->listing.entries)
                if (!entry->worker)
                    add_worker_file(folder, entry);
    } else {
        add_experiment_for_each_stem(folders, experiments, findings);
    }

    if (count_folders_with_workers(folders) > 0) {
        /* The workers' names say nothing of their experiment, so it is called after the first folder. */
        char *name = search_name_of_folder(folders->items[0].path);
        struct experiment *experiment = experiment_add(experiments, name);
        free(name);
        experiment->of_workers = true;
        experiment->found_by_search = true;
        ARRAY_EACH (folder, *folders)
            workers_add_runs(experiment, folder->index, folder->label, &folder->workers, findings);
    }
    ARRAY_SORT(*experiments, compare_experiments);
    return true;
}

bool search_all(const struct search_request *request, experiment_list *experiments, finding_list *findings,
                struct error *error)
{
    folder_array folders = {0};
    bool found = false;
    if (list_folders(request, &folders, error))
        found = add_all_experiments(&folders, request->ranks, experiments, findings, error);
    free_folders(&folders);
    return found;
}
