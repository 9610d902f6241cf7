#include "runs/runs.h"

#include "base/alloc.h"
#include "base/buffer.h"
#include "runs/file_name.h"
#include "runs/folder.h"
#include "runs/labels.h"
#include "runs/operands.h"
#include "runs/search.h"

#include <stdlib.h>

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
        run->path = alloc_text(paths[i]);
    }

    labels_free(labels, count);
    for (size_t i = 0; i < count; i++)
        free(stems[i]);
    free(stems);
}

static bool add_experiments(const struct run_query *query, const struct operands *operands,
                            experiment_list *experiments, finding_list *findings, struct error *error)
{
    if (operands->form == OPERANDS_FILES) {
        add_experiment_of_files(operands->paths.items, operands->paths.count, experiments);
        return true;
    }
    const struct search_request request = {
        .folders = operands->paths.items,
        .folder_count = operands->paths.count,
        .filter = query->logs ? FOLDER_TRACES_AND_LOGS : FOLDER_TRACES,
    };
    if (operands->form == OPERANDS_NAME_AND_FOLDERS)
        return search_by_name(&request, operands->experiment_name, experiments, findings, error);
    return search_all(&request, experiments, findings, error);
}

bool runs_find(const struct run_query *query, experiment_list *experiments, finding_list *findings,
               struct error *error)
{
    struct operands operands = {0};
    bool found = false;
    if (operands_resolve(query->operands, query->count, query->traces_folder, &operands, error))
        found = add_experiments(query, &operands, experiments, findings, error);
    operands_free(&operands);
    return found;
}

static void relabel(struct run *run, const char *label)
{
    free(run->label);
    run->label = alloc_text(label);
}

static void label_each_run(struct experiment *experiment, char *const *labels)
{
    for (size_t i = 0; i < experiment->runs.count; i++) {
        struct run *run = &experiment->runs.items[i];
        relabel(run, labels[i]);
        /* The label alone now tells the run from the others. */
        free(run->worker);
        run->worker = NULL;
    }
}

static void label_each_folder(struct experiment *experiment, char *const *labels)
{
    ARRAY_EACH (run, experiment->runs)
        relabel(run, labels[run->folder]);
}

bool runs_apply_labels(experiment_list *experiments, char *const *labels, size_t label_count,
                       struct error *error)
{
    if (label_count == 0)
        return true;
    ARRAY_EACH (experiment, *experiments) {
        size_t folder_count = ARRAY_LAST(experiment->runs).folder + 1;
        if (label_count == experiment->runs.count) {
            label_each_run(experiment, labels);
        } else if (label_count == folder_count) {
            label_each_folder(experiment, labels);
        } else {
            error_set(error, "there are %zu of --label for %zu runs", label_count, folder_count);
            error_advise(error, "give it once for each run");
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
