#include "runs/runs.h"

#include "base/files.h"
#include "base/names.h"
#include "base/text.h"
#include "base/units.h"
#include "runs/folder.h"
#include "runs/labels.h"

struct search {
    const struct run_query *query;
    size_t count;
    char **paths, **labels;
    folder_listing *listings;
    experiment_list *experiments;
    finding_list *notes;
    struct error *error;
};

/* The operand as typed or under the folder of traces; NULL if it is neither. */
static char *locate(const struct run_query *query, const char *operand)
{
    if (strcmp(operand, "-") == 0 || files_exists(operand))
        return alloc_text(operand);
    char *path = files_join(query->traces_folder, operand);
    if (*operand && *operand != '/' && files_exists(path))
        return path;
    free(path);
    return NULL;
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static struct experiment *add_experiment(struct search *search, const char *name)
{
    struct experiment *experiment = ARRAY_PUSH(*search->experiments);
    *experiment = (struct experiment){.name = alloc_text(name)};
    return experiment;
}

/* `entry` may be NULL. */
static struct run *add_run(struct search *search, struct experiment *experiment, size_t folder,
                           const struct folder_entry *entry)
{
    struct run *run = ARRAY_PUSH(experiment->runs);
    *run = (struct run){entry ? files_join(search->paths[folder], entry->file) : NULL,
                        alloc_text(search->labels[folder]), NULL, folder, false};
    return run;
}

static const struct folder_entry *find_entry(struct search *search, size_t folder, const char *name)
{
    const struct folder_entry *found = NULL;
    ARRAY_EACH (entry, search->listings[folder]) {
        if (strcmp(entry->name, name) != 0 && strcmp(entry->file, name) != 0)
            continue;
        if (found)
            findings_add_joined(search->notes, SEVERITY_WARNING, "%s holds both %s and %s; the first is used",
                                search->paths[folder], found->file, entry->file);
        else
            found = entry;
    }
    return found;
}

static bool refuse_missing(struct search *search, size_t folder, const char *name)
{
    enum { MOST_LISTED = 20 };
    const folder_listing *listing = &search->listings[folder];
    struct buffer names = {0};
    for (size_t i = 0; i < MINIMUM(listing->count, MOST_LISTED); i++)
        buffer_printf(&names, "%s%s", i ? ", " : "its experiments are: ", listing->items[i].name);
    if (listing->count > MOST_LISTED)
        buffer_printf(&names, " and %zu more", listing->count - MOST_LISTED);
    error_set_joined(
        search->error, "there is no file or folder '%s', nor an experiment of that name in %s; %s", name,
        search->paths[folder],
        listing->count ? buffer_text(&names) : "it holds no traces, so name a folder with .json files");
    buffer_free(&names);
    return false;
}

static bool find_named(struct search *search, const char *name)
{
    struct experiment *experiment = add_experiment(search, name);
    for (size_t folder = 0; folder < search->count; folder++) {
        const struct folder_entry *entry = find_entry(search, folder, name);
        if (!entry)
            return refuse_missing(search, folder, name);
        add_run(search, experiment, folder, entry);
    }
    return true;
}

/* Each worker's last cycle. The listing has a worker's files together, in order of time. */
static void add_workers(struct search *search, struct experiment *experiment, size_t folder)
{
    size_t first = experiment->runs.count;
    int64_t earlier = 0;
    ARRAY_EACH (entry, search->listings[folder]) {
        if (!entry->worker)
            continue;
        struct run *last = experiment->runs.count > first ? &ARRAY_LAST(experiment->runs) : NULL;
        if (last && strcmp(last->worker, entry->worker) == 0) {
            free(last->path);
            last->path = files_join(search->paths[folder], entry->file);
            earlier++;
        } else {
            add_run(search, experiment, folder, entry)->worker = alloc_text(entry->worker);
        }
    }
    if (experiment->runs.count == first) {
        add_run(search, experiment, folder, NULL);
    } else if (experiment->runs.count == first + 1) {
        free(ARRAY_LAST(experiment->runs).worker);
        ARRAY_LAST(experiment->runs).worker = NULL;
    }
    if (earlier)
        findings_add_joined(search->notes, SEVERITY_NOTE,
                            "%s: each worker's last cycle is used, and %s left out; name a file to read it",
                            search->paths[folder], units_amount(earlier, "earlier cycle").text);
}

static void add_worker_experiment(struct search *search)
{
    char *real = realpath(search->paths[0], NULL);
    struct experiment *experiment = add_experiment(search, base_name(real ? real : search->paths[0]));
    free(real);
    experiment->of_workers = true;
    for (size_t folder = 0; folder < search->count; folder++)
        add_workers(search, experiment, folder);
}

static int compare_experiments(const void *a, const void *b)
{
    return text_compare_natural(((const struct experiment *)a)->name, ((const struct experiment *)b)->name);
}

static bool find_all(struct search *search)
{
    struct names names = {0};
    bool workers = false;
    for (size_t folder = 0; folder < search->count; folder++) {
        if (!search->listings[folder].count) {
            names_free(&names);
            return error_set_joined(
                search->error,
                "the folder %s holds no traces; name one with .json, .json.gz or .json.zst files",
                search->paths[folder]);
        }
        ARRAY_EACH (entry, search->listings[folder]) {
            workers |= entry->worker != NULL;
            if (!entry->worker)
                names_add(&names, slice_of(entry->name));
        }
    }
    for (uint32_t i = 0; i < names_count(&names); i++) {
        struct experiment *experiment = add_experiment(search, names_text(&names, i));
        for (size_t folder = 0; folder < search->count; folder++)
            add_run(search, experiment, folder, find_entry(search, folder, experiment->name))
                ->found_by_search = true;
    }
    names_free(&names);
    if (workers)
        add_worker_experiment(search);
    ARRAY_SORT(*search->experiments, compare_experiments);
    return true;
}

static bool find_in_folders(struct search *search, const char *name)
{
    labels_shorten(search->paths, search->count, search->labels);
    for (size_t i = 0; i < search->count; i++)
        if (!folder_list(search->paths[i], search->query->logs, &search->listings[i],
                         name ? NULL : search->notes, search->error))
            return false;
    return name ? find_named(search, name) : find_all(search);
}

static bool find_files(struct search *search)
{
    char **stems = alloc_zeroed(search->count, sizeof *stems);
    size_t piped = 0;
    for (size_t i = 0; i < search->count; i++) {
        bool known, standard = strcmp(search->paths[i], "-") == 0;
        const char *file = base_name(search->paths[i]);
        size_t length = (size_t)(file - search->paths[i]) + folder_stem_length(file, true, &known);
        stems[i] = standard ? alloc_text("stdin") : alloc_printf("%.*s", (int)length, search->paths[i]);
        piped += standard;
    }
    labels_shorten(stems, search->count, search->labels);
    struct experiment *experiment = add_experiment(search, base_name(stems[0]));
    experiment->of_files = true;
    for (size_t i = 0; i < search->count; i++) {
        add_run(search, experiment, i, NULL)->path = alloc_text(search->paths[i]);
        free(stems[i]);
    }
    free(stems);
    return piped < 2 ||
           error_set_joined(search->error, "standard input can be read only once; give '-' once");
}

static bool locate_all(struct search *search, char *const *operands, const char *name, bool *folders)
{
    for (size_t i = 0; i < search->count; i++) {
        search->paths[i] = locate(search->query, operands[i]);
        bool folder = search->paths[i] && strcmp(operands[i], "-") != 0 && files_is_folder(search->paths[i]);
        if (!search->paths[i] || (name && !folder))
            return error_set_joined(search->error,
                                    "there is no %s '%s', here or under %s; check the path or --traces-dir",
                                    name && !search->paths[i] ? "folder" : "file or folder",
                                    search->paths[i] ? name : operands[i], search->query->traces_folder);
        if (i && folder != *folders)
            return error_set_joined(search->error,
                                    "'%s' and '%s' mix a folder and a file; give only folders or only files",
                                    operands[0], operands[i]);
        *folders = folder;
    }
    return true;
}

bool runs_find(const struct run_query *query, experiment_list *experiments, finding_list *notes,
               struct error *error)
{
    char *first = locate(query, query->operands[0]);
    const char *name = !first && query->count > 1 ? query->operands[0] : NULL;
    free(first);
    struct search search = {query, query->count - (name != NULL), .experiments = experiments, .notes = notes,
                            .error = error};
    search.paths = alloc_zeroed(search.count, sizeof *search.paths);
    search.labels = alloc_zeroed(search.count, sizeof *search.labels);
    search.listings = alloc_zeroed(search.count, sizeof *search.listings);
    bool folders = false;
    bool ok = locate_all(&search, query->operands + (name != NULL), name, &folders) &&
              (folders ? find_in_folders(&search, name) : find_files(&search));
    for (size_t i = 0; i < search.count; i++) {
        free(search.paths[i]);
        free(search.labels[i]);
        folder_free(&search.listings[i]);
    }
    free(search.paths);
    free(search.labels);
    free(search.listings);
    return ok;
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

static void label_each_operand(struct experiment *experiment, char *const *labels)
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
        size_t operand_count = ARRAY_LAST(experiment->runs).folder + 1;
        if (label_count == experiment->runs.count) {
            label_each_run(experiment, labels);
        } else if (label_count == operand_count) {
            label_each_operand(experiment, labels);
        } else {
            error_set(error, "there are %zu of --label for %zu runs", label_count, operand_count);
            error_advise(error, "give it once for each run");
            return false;
        }
    }
    return true;
}

void runs_free(experiment_list *experiments)
{
    ARRAY_EACH (experiment, *experiments) {
        ARRAY_EACH (run, experiment->runs) {
            free(run->path);
            free(run->label);
            free(run->worker);
        }
        free(experiment->runs.items);
        free(experiment->name);
    }
    free(experiments->items);
}
