#include "jobs/left_out.h"

#include "base/files.h"
#include "base/names.h"
#include "base/short_list.h"
#include "base/text_match.h"
#include "jobs/file_name.h"
#include "jobs/recording_file.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct walk {
    const char *experiment; /* the one that the user named, or NULL */
    const char *root;       /* the folder in hand */
    struct names seen;      /* the real paths of the runs' files, and of the folders that have been entered */
    ARRAY(char *) found;    /* paths from their folder on, each once for every folder that has it */
    struct error *error;
};

/* Returns whether the path was new. Links and other spellings do not hide that it is the same. */
static bool see(struct walk *walk, const char *path, bool remembers)
{
    char *real = realpath(path, NULL);
    struct slice name = slice_of(real ? real : path);
    bool is_new = names_find(&walk->seen, name) == NAME_NONE;
    if (remembers)
        names_add(&walk->seen, name);
    free(real);
    return is_new;
}

static bool is_asked_about(const struct walk *walk, const char *file)
{
    return !walk->experiment || slice_is(file_name_parse(file).stem, walk->experiment);
}

/* `within` is the path from the root on, and is empty or ends in a slash. */
static bool walk_folder(struct walk *walk, const char *within)
{
    char *folder = files_join(walk->root, within);
    DIR *listing = opendir(folder);
    bool is_listed = listing != NULL;
    if (!is_listed) {
        error_set(walk->error, "cannot list the folder %s: %s", folder, strerror(errno));
        error_advise(walk->error, "check its permissions, or name the experiment to check");
    }
    ARRAY(char *) subfolders = {0};
    for (const struct dirent *entry; is_listed && (entry = readdir(listing));) {
        if (entry->d_name[0] == '.')
            continue;
        char *path = files_join(folder, entry->d_name);
        struct stat status;
        bool exists = stat(path, &status) == 0;
        if (exists && S_ISDIR(status.st_mode) && see(walk, path, true))
            *ARRAY_PUSH(subfolders) = alloc_printf("%s%s/", within, entry->d_name);
        if (exists && S_ISREG(status.st_mode) && is_asked_about(walk, entry->d_name) &&
            see(walk, path, false) && recording_file_is_one(path))
            *ARRAY_PUSH(walk->found) = alloc_printf("%s%s", within, entry->d_name);
        free(path);
    }
    if (listing)
        closedir(listing);
    ARRAY_EACH (subfolder, subfolders) {
        is_listed = is_listed && walk_folder(walk, *subfolder);
        free(*subfolder);
    }
    free(subfolders.items);
    free(folder);
    return is_listed;
}

static void add_experiment(const struct operands *operands, const char *within, experiment_list *experiments)
{
    struct experiment *experiment = experiment_add(experiments, within);
    const struct run *like = experiments->items[0].runs.items;
    for (size_t folder = 0; folder < operands->paths.count; folder++) {
        while (like->folder < folder)
            like++;
        char *path = files_join(operands->paths.items[folder], within);
        experiment_add_file(experiment_add_run(experiment, folder, like->job), path, 1);
        free(path);
    }
}

static void list_refused(const struct operands *operands, const char *within, struct short_list *refused)
{
    ARRAY_EACH (folder, operands->paths) {
        char *path = files_join(*folder, within);
        if (files_exists(path))
            short_list_add(refused, path);
        free(path);
    }
}

/* A job's ranks and cycles can be checked only together. */
static bool stands_alone(const char *file)
{
    struct file_name name = file_name_parse(file);
    return name.kind == NAMED_LIKE_SNAPSHOT || (!name.worker.data && !file_name_has_rank(file));
}

static bool is_in_all_folders(const struct operands *operands, const char *within)
{
    bool is_in_all = true;
    ARRAY_EACH (folder, operands->paths) {
        char *path = files_join(*folder, within);
        is_in_all = is_in_all && files_exists(path);
        free(path);
    }
    return is_in_all;
}

bool left_out_add(const struct operands *operands, bool may_add, experiment_list *experiments,
                  struct error *error)
{
    struct walk walk = {.experiment = operands->experiment_name, .error = error};
    ARRAY_EACH (experiment, *experiments)
        ARRAY_EACH (run, experiment->runs)
            ARRAY_EACH (file, run->files)
                see(&walk, file->path, true);
    ARRAY_EACH (folder, operands->paths)
        if (operands->form != OPERANDS_FILES)
            see(&walk, *folder, true);

    struct short_list refused = {.most = 6};
    bool is_listed = true;
    ARRAY_EACH (path, operands->paths) {
        walk.root = *path;
        if (operands->form != OPERANDS_FILES)
            is_listed = is_listed && walk_folder(&walk, "");
        else if (see(&walk, *path, false))
            short_list_add(&refused, *path);
    }
    ARRAY_SORT(walk.found, text_order_natural);
    ARRAY_EACH (within, walk.found) {
        if (within != walk.found.items && strcmp(within[-1], *within) == 0)
            continue;
        if (may_add && stands_alone(file_name_in_path(*within)) && is_in_all_folders(operands, *within))
            add_experiment(operands, *within, experiments);
        else
            list_refused(operands, *within, &refused);
    }
    if (is_listed && refused.count > 0) {
        error_set(error, "%s would be left out, so the limit cannot be checked", short_list_finish(&refused));
        error_advise(error, "move away what is not to be checked, or name what is: an experiment, a "
                            "subfolder, or files, with --ranks if they are one job");
    }

    bool has_all = is_listed && refused.count == 0;
    short_list_free(&refused);
    ARRAY_EACH (within, walk.found)
        free(*within);
    free(walk.found.items);
    names_free(&walk.seen);
    return has_all;
}
