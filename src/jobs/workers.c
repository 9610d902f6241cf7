#include "jobs/workers.h"

#include "base/buffer.h"
#include "base/files.h"
#include "base/names.h"
#include "base/order.h"
#include "base/short_list.h"
#include "base/text_match.h"
#include "jobs/file_content.h"
#include "jobs/file_name.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

void workers_add_file(worker_file_list *files, const char *path)
{
    struct file_name name = file_name_parse(file_name_in_path(path));
    struct slice worker = name.worker.data ? name.worker : name.stem;
    *ARRAY_PUSH(*files) = (struct worker_file){
        .path = alloc_text(path),
        .stem = alloc_printf("%.*s", (int)name.stem.length, name.stem.data),
        .worker = alloc_printf("%.*s", (int)worker.length, worker.data),
        .by_handler = name.worker.data != NULL,
    };
    /* A name after the minute neither tells ranks apart nor shows that two cycles are of one rank, so the
     * rank in the file names the worker. */
    struct worker_file *file = &ARRAY_LAST(*files);
    if (file->by_handler && file_name_is_minute(file->worker)) {
        int64_t rank = file_content_rank(path);
        free(file->worker);
        file->worker = alloc_printf("r%" PRId64, MAXIMUM(rank, 0));
    }
}

/* Subfolders */

typedef ARRAY(const char *) name_list;

/* The names iteration_10 and iteration_200 differ only in a number. Equal names count too, if they have a
 * number at all. */
static bool differ_only_in_a_number(const char *first, const char *second)
{
    size_t start = 0;
    while (first[start] != '\0' && first[start] == second[start])
        start++;
    if (first[start] == second[start])
        return strpbrk(first, DIGITS) != NULL;
    while (start > 0 && strchr(DIGITS, first[start - 1]))
        start--;
    size_t first_digits = strspn(first + start, DIGITS);
    size_t second_digits = strspn(second + start, DIGITS);
    if (first_digits == 0 || second_digits == 0)
        return false;
    return strcmp(first + start + first_digits, second + start + second_digits) == 0;
}

/* Appends the subfolder's name to `with_traces` if it holds traces, or else to `with_snapshots` if it holds
 * snapshots. Snapshots are no cycles, since each one's history may repeat that of the one before. */
static bool add_subfolder(worker_file_list *files, const char *folder, const char *name,
                          name_list *with_traces, name_list *with_snapshots, struct error *error)
{
    char *subfolder = files_join(folder, name);
    struct folder_listing listing = {0};
    bool listed = folder_list(subfolder, FOLDER_TRACES, &listing, error);
    /* A subfolder without a number, such as logs/, is no cycle. It speaks against the others being cycles
     * only if it really holds traces. */
    bool has_number = strpbrk(name, DIGITS) != NULL;
    if (listing.entries.count > 0 && (has_number || folder_has_trace(subfolder, &listing))) {
        *ARRAY_PUSH(*with_traces) = name;
        ARRAY_EACH (entry, listing.entries) {
            char *path = files_join(subfolder, entry->file);
            workers_add_file(files, path);
            ARRAY_LAST(*files).subfolder = (int64_t)with_traces->count;
            free(path);
        }
    } else if (folder_has_snapshot(subfolder, &listing)) {
        *ARRAY_PUSH(*with_snapshots) = name;
    }
    folder_free(&listing);
    free(subfolder);
    return listed;
}

static void refuse_folder(const char *folder, const name_list *with_traces, struct error *error)
{
    error_set(error, "the folder %s holds no traces", folder);
    if (with_traces->count == 0) {
        error_advise(error, "name one with .json, .json.gz, .json.zst or .pickle files");
        return;
    }
    struct short_list names = {.most = 10};
    ARRAY_EACH (name, *with_traces)
        short_list_add_word(&names, *name);
    error_advise(error, "name its subfolders that do: %s", short_list_finish(&names));
    short_list_free(&names);
}

static bool are_named_like_cycles(const name_list *subfolders)
{
    ARRAY_EACH (name, *subfolders)
        if (!differ_only_in_a_number(subfolders->items[0], *name))
            return false;
    return subfolders->count > 0;
}

static bool has_worker_in_first_and_last(const worker_file_list *files)
{
    struct names in_first = {0};
    bool lasts = false;
    ARRAY_EACH (file, *files) {
        if (file->subfolder == 1)
            names_add(&in_first, slice_of(file->worker));
        bool is_in_last = file->subfolder == ARRAY_LAST(*files).subfolder;
        if (is_in_last && names_find(&in_first, slice_of(file->worker)) != NAME_NONE)
            lasts = true;
    }
    names_free(&in_first);
    return lasts;
}

bool workers_add_subfolders(worker_file_list *files, const char *folder, const struct folder_listing *listing,
                            bool ranks_declared, struct error *error)
{
    name_list with_traces = {0};
    name_list with_snapshots = {0};
    bool are_listed = true;
    for (size_t i = 0; i < listing->subfolders.count && are_listed; i++)
        are_listed =
            add_subfolder(files, folder, listing->subfolders.items[i], &with_traces, &with_snapshots, error);
    bool are_cycles = are_listed && are_named_like_cycles(&with_traces) &&
                      (ranks_declared || has_worker_in_first_and_last(files));
    if (are_listed && !are_cycles)
        refuse_folder(folder, with_traces.count > 0 ? &with_traces : &with_snapshots, error);
    free(with_traces.items);
    free(with_snapshots.items);
    return are_cycles;
}

/* Runs */

static int compare_files(const void *a, const void *b)
{
    const struct worker_file *first = a;
    const struct worker_file *second = b;
    int order = text_compare_natural(first->worker, second->worker);
    if (order == 0)
        order = ORDER(first->subfolder, second->subfolder);
    /* The stems of one worker differ only in the time. */
    if (order == 0)
        order = text_compare_natural(first->stem, second->stem);
    if (order == 0)
        order = strcmp(first->path, second->path);
    return order;
}

/* The files t.json and t.json.gz of one folder are the same cycle. */
static bool is_same_cycle(const struct worker_file *first, const struct worker_file *second)
{
    struct slice first_folder = slice_between(first->path, file_name_in_path(first->path));
    struct slice second_folder = slice_between(second->path, file_name_in_path(second->path));
    return strcmp(first->stem, second->stem) == 0 && slice_equals(first_folder, second_folder);
}

void workers_add_runs(struct experiment *experiment, size_t folder, const char *label,
                      worker_file_list *files, finding_list *findings)
{
    if (files->count == 0) {
        experiment_add_run(experiment, folder, label);
        return;
    }
    ARRAY_SORT(*files, compare_files);
    bool has_several_workers = strcmp(files->items[0].worker, ARRAY_LAST(*files).worker) != 0;

    struct run *run = NULL;
    const struct worker_file *previous = NULL;
    ARRAY_EACH (file, *files) {
        if (previous && is_same_cycle(previous, file)) {
            findings_add(findings, SEVERITY_WARNING, "%s and %s are named as the same cycle", previous->path,
                         file->path);
            findings_advise(findings, "the first is used");
            continue;
        }
        if (!run || strcmp(run->worker, file->worker) != 0) {
            run = experiment_add_run(experiment, folder, label);
            run->worker = alloc_text(file->worker);
            run->shares_label = has_several_workers;
            run->found_by_search = experiment->found_by_search && !file->by_handler;
            run->in_subfolders = file->subfolder > 0;
        }
        /* A worker that is missing from one subfolder keeps the numbers that the others have. */
        int64_t number = run->files.count == 0 ? 1 : ARRAY_LAST(run->files).number + 1;
        experiment_add_file(run, file->path, MAXIMUM(number, file->subfolder));
        previous = file;
    }
}

void workers_free(worker_file_list *files)
{
    ARRAY_EACH (file, *files) {
        free(file->path);
        free(file->stem);
        free(file->worker);
    }
    free(files->items);
    *files = (worker_file_list){0};
}
