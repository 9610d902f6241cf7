#include "jobs/runs.h"

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/files.h"
#include "base/names.h"
#include "base/short_list.h"
#include "base/text_match.h"
#include "jobs/file_content.h"
#include "jobs/file_name.h"
#include "jobs/folder.h"
#include "jobs/labels.h"
#include "jobs/operands.h"
#include "jobs/search.h"
#include "jobs/workers.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The experiments that the operands name */

/* "runs/old/t.json.gz" gives "runs/old/t". The caller frees the result. */
static char *path_without_endings(const char *path)
{
    if (operands_is_standard_input(path))
        return alloc_text("stdin");
    struct slice stem = file_name_parse(file_name_in_path(path)).stem;
    struct slice kept = slice_between(path, stem.data + stem.length);
    return alloc_printf("%.*s", (int)kept.length, kept.data);
}

/* Files that the user gives are the runs of one experiment, whatever their names. */
static void add_experiment_of_files(char *const *paths, size_t count, experiment_list *experiments)
{
    char **stems = alloc_zeroed(count, sizeof *stems);
    for (size_t i = 0; i < count; i++)
        stems[i] = path_without_endings(paths[i]);
    char **labels = labels_from_paths(stems, count);

    struct experiment *experiment = experiment_add(experiments, file_name_in_path(stems[0]));
    experiment->of_files = true;
    for (size_t i = 0; i < count; i++) {
        struct run *run = experiment_add_run(experiment, i, labels[i]);
        experiment_add_file(run, paths[i], 1);
    }

    labels_free(labels, count);
    for (size_t i = 0; i < count; i++)
        free(stems[i]);
    free(stems);
}

/* The job is called after the folder of its first file. */
static void add_job_of_files(char *const *paths, size_t count, experiment_list *experiments,
                             finding_list *findings)
{
    char *folder = alloc_printf("%.*s.", (int)(file_name_in_path(paths[0]) - paths[0]), paths[0]);
    char *name = search_name_of_folder(folder);
    struct experiment *experiment = experiment_add(experiments, name);
    experiment->of_workers = true;

    worker_file_list files = {0};
    for (size_t i = 0; i < count; i++)
        workers_add_file(&files, paths[i]);
    workers_add_runs(experiment, 0, name, &files, findings);
    workers_free(&files);
    free(name);
    free(folder);
}

static enum folder_filter filter_of(const struct run_query *query)
{
    return query->logs ? FOLDER_TRACES_AND_LOGS : FOLDER_TRACES;
}

static bool add_experiments(const struct run_query *query, const struct operands *operands,
                            experiment_list *experiments, finding_list *findings, struct error *error)
{
    if (operands->form == OPERANDS_FILES) {
        if (query->ranks == RANKS_ALWAYS)
            add_job_of_files(operands->paths.items, operands->paths.count, experiments, findings);
        else
            add_experiment_of_files(operands->paths.items, operands->paths.count, experiments);
        return true;
    }
    if (operands->form == OPERANDS_NAME_AND_FOLDERS && query->ranks == RANKS_ALWAYS) {
        error_set(error, "--ranks makes one job of all files in a folder, but '%s' is no folder of traces",
                  operands->experiment_name);
        error_advise(error, "give only folders, or only files");
        return false;
    }
    const struct search_request request = {
        .folders = operands->paths.items,
        .folder_count = operands->paths.count,
        .filter = filter_of(query),
        .ranks = query->ranks,
    };
    if (operands->form == OPERANDS_NAME_AND_FOLDERS)
        return search_by_name(&request, operands->experiment_name, experiments, findings, error);
    return search_all(&request, experiments, findings, error);
}

/* Recordings that no run reads, such as a snapshot beside a trace, or a trace in a subfolder. A gate must not
 * pass without having seen them. Looking for them opens every file under the folders that no run has, except
 * hidden ones. */

struct left_out_search {
    const char *experiment; /* the one that the user named, or NULL */
    const char *root;       /* the operand that is being searched */
    struct names seen;      /* the real paths of the runs' files, and of the folders that have been entered */
    ARRAY(char *) found;    /* paths from their folder on, each once for every folder that has it */
    struct error *error;
};

/* Returns one spelling for all links to a file. The caller frees the result. */
static char *resolve_path(const char *path)
{
    char *real = realpath(path, NULL);
    return real ? real : alloc_text(path);
}

static bool is_seen(const struct left_out_search *search, const char *path)
{
    char *real = resolve_path(path);
    bool found = names_find(&search->seen, slice_of(real)) != NAME_NONE;
    free(real);
    return found;
}

/* Returns whether the path was new. */
static bool mark_seen(struct left_out_search *search, const char *path)
{
    char *real = resolve_path(path);
    bool is_new = names_find(&search->seen, slice_of(real)) == NAME_NONE;
    names_add(&search->seen, slice_of(real));
    free(real);
    return is_new;
}

/* `relative` is the folder's path from the root on, and is empty or ends in a slash. */
static bool search_folder(struct left_out_search *search, const char *relative)
{
    char *folder = files_join(search->root, relative);
    DIR *listing = opendir(folder);
    if (!listing) {
        error_set(search->error, "cannot list the folder %s: %s", folder, strerror(errno));
        error_advise(search->error, "check its permissions, or name the experiment to check");
        free(folder);
        return false;
    }
    ARRAY(char *) subfolders = {0};
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (name[0] == '.')
            continue;
        char *path = files_join(folder, name);
        struct stat status;
        bool exists = stat(path, &status) == 0;
        if (exists && S_ISDIR(status.st_mode) && mark_seen(search, path))
            *ARRAY_PUSH(subfolders) = alloc_printf("%s%s/", relative, name);
        bool is_asked_about = !search->experiment || slice_is(file_name_parse(name).stem, search->experiment);
        if (exists && S_ISREG(status.st_mode) && is_asked_about && !is_seen(search, path) &&
            file_content_is_recording(path))
            *ARRAY_PUSH(search->found) = alloc_printf("%s%s", relative, name);
        free(path);
    }
    closedir(listing);
    free(folder);

    bool is_listed = true;
    ARRAY_EACH (subfolder, subfolders) {
        is_listed = is_listed && search_folder(search, *subfolder);
        free(*subfolder);
    }
    free(subfolders.items);
    return is_listed;
}

static void add_left_out_experiment(const struct operands *operands, const char *relative,
                                    experiment_list *experiments)
{
    struct experiment *experiment = experiment_add(experiments, relative);
    const struct run *sibling = experiments->items[0].runs.items;
    for (size_t folder = 0; folder < operands->paths.count; folder++) {
        while (sibling->folder < folder)
            sibling++;
        char *path = files_join(operands->paths.items[folder], relative);
        experiment_add_file(experiment_add_run(experiment, folder, sibling->job), path, 1);
        free(path);
    }
}

/* A job's ranks and cycles can be checked only together. */
static bool stands_alone(const char *file)
{
    struct file_name name = file_name_parse(file);
    return name.kind == NAMED_LIKE_SNAPSHOT || (!name.worker.data && !file_name_has_rank(file));
}

static bool is_in_all_folders(const struct operands *operands, const char *relative)
{
    bool is_in_all = true;
    ARRAY_EACH (folder, operands->paths) {
        char *path = files_join(*folder, relative);
        is_in_all = is_in_all && files_exists(path);
        free(path);
    }
    return is_in_all;
}

/* Appends an experiment for each left-out file that all folders have under one path, if `may_add`. Returns
 * false and fills `error` with the names of any other left-out files. `experiments` are those that the
 * operands have led to. */
static bool add_left_out_files(const struct operands *operands, bool may_add, experiment_list *experiments,
                               struct error *error)
{
    struct left_out_search search = {.experiment = operands->experiment_name, .error = error};
    ARRAY_EACH (experiment, *experiments)
        ARRAY_EACH (run, experiment->runs)
            ARRAY_EACH (file, run->files)
                mark_seen(&search, file->path);
    ARRAY_EACH (folder, operands->paths)
        if (operands->form != OPERANDS_FILES)
            mark_seen(&search, *folder);

    struct short_list refused = {.most = 6};
    bool is_listed = true;
    ARRAY_EACH (path, operands->paths) {
        search.root = *path;
        if (operands->form != OPERANDS_FILES)
            is_listed = is_listed && search_folder(&search, "");
        else if (!is_seen(&search, *path))
            short_list_add(&refused, *path);
    }
    ARRAY_SORT(search.found, text_order_natural);
    ARRAY_EACH (relative, search.found) {
        if (relative != search.found.items && strcmp(relative[-1], *relative) == 0)
            continue;
        if (may_add && stands_alone(file_name_in_path(*relative)) && is_in_all_folders(operands, *relative)) {
            add_left_out_experiment(operands, *relative, experiments);
            continue;
        }
        ARRAY_EACH (folder, operands->paths) {
            char *path = files_join(*folder, *relative);
            if (files_exists(path))
                short_list_add(&refused, path);
            free(path);
        }
    }
    if (is_listed && refused.count > 0) {
        error_set(error, "%s would be left out, so the limit cannot be checked", short_list_finish(&refused));
        error_advise(error, "move away what is not to be checked, or name what is: an experiment, a "
                            "subfolder, or files, with --ranks if they are one job");
    }

    bool has_all = is_listed && refused.count == 0;
    short_list_free(&refused);
    ARRAY_EACH (relative, search.found)
        free(*relative);
    free(search.found.items);
    names_free(&search.seen);
    return has_all;
}

/* Finding the runs */

bool runs_find(const struct run_query *query, experiment_list *experiments, finding_list *findings,
               struct error *error)
{
    /* Under a limit no recording is passed over, so the messages that say so are dropped. */
    finding_list dropped = {0};
    bool is_for_gate = query->left_out != LEFT_OUT_PASSED_OVER;
    struct operands operands = {0};
    bool found = false;
    if (operands_resolve(query->operands, query->count, query->traces_folder, filter_of(query), &operands,
                         error))
        found = add_experiments(query, &operands, experiments, is_for_gate ? &dropped : findings, error);
    if (found && is_for_gate)
        found = add_left_out_files(&operands, query->left_out == LEFT_OUT_ADDED, experiments, error);
    findings_free(&dropped);
    operands_free(&operands);
    return found;
}

/* --cycle */

/* Returns the place of the chosen cycle among the run's files, or their count if the run lacks it. */
static size_t find_cycle(const struct run *run, struct cycle_choice choice)
{
    if (choice.kind == CYCLE_FIRST)
        return 0;
    if (choice.kind == CYCLE_LAST)
        return run->files.count - 1;
    size_t place = 0;
    while (place < run->files.count && run->files.items[place].number != choice.number)
        place++;
    return place;
}

void runs_refuse_cycle(const struct run *run, struct error *error)
{
    error_set(error, "it has no cycle %" PRId64, run->missing_cycle);
    error_advise(error, "cycles count from 1, and its last file is cycle %" PRId64,
                 ARRAY_LAST(run->files).number);
}

static bool job_has_cycle(const struct experiment *experiment, size_t folder)
{
    ARRAY_EACH (run, experiment->runs)
        if (run->folder == folder && run->missing_cycle == 0)
            return true;
    return false;
}

bool runs_choose_cycle(experiment_list *experiments, struct cycle_choice choice, struct error *error)
{
    if (choice.kind == CYCLE_ALL)
        return true;
    ARRAY_EACH (experiment, *experiments) {
        ARRAY_EACH (run, experiment->runs) {
            if (run->files.count == 0)
                continue;
            size_t place = find_cycle(run, choice);
            if (place < run->files.count)
                experiment_keep_file(run, place);
            else
                run->missing_cycle = choice.number;
        }
        ARRAY_EACH (run, experiment->runs) {
            if (run->missing_cycle == 0 || job_has_cycle(experiment, run->folder))
                continue;
            runs_refuse_cycle(run, error);
            error_prefix(error, "%s", run->path);
            return false;
        }
    }
    return true;
}

/* --label */

static void replace_text(char **text, const char *replacement)
{
    free(*text);
    *text = alloc_text(replacement);
}

bool runs_apply_labels(experiment_list *experiments, char *const *labels, size_t label_count,
                       struct error *error)
{
    if (label_count == 0)
        return true;
    ARRAY_EACH (experiment, *experiments) {
        size_t folder_count = ARRAY_LAST(experiment->runs).folder + 1;
        if (label_count == folder_count) {
            ARRAY_EACH (run, experiment->runs) {
                replace_text(&run->label, labels[run->folder]);
                replace_text(&run->job, labels[run->folder]);
            }
        } else if (label_count == experiment->runs.count) {
            for (size_t i = 0; i < label_count; i++) {
                replace_text(&experiment->runs.items[i].label, labels[i]);
                experiment->runs.items[i].shares_label = false;
            }
        } else {
            error_set(error, "there are %zu of --label for %zu runs", label_count, experiment->runs.count);
            if (folder_count == experiment->runs.count)
                error_advise(error, "give it once for each run");
            else
                error_advise(error, "give it once for each run, or once for each folder");
            return false;
        }
    }
    return true;
}

void runs_free(experiment_list *experiments)
{
    ARRAY_EACH (experiment, *experiments)
        experiment_free(experiment);
    free(experiments->items);
}
