#include "jobs/experiment.h"

#include "base/unknown.h"

#include <stdlib.h>
#include <string.h>

struct experiment *experiment_add(experiment_list *experiments, const char *name)
{
    struct experiment *experiment = ARRAY_PUSH(*experiments);
    *experiment = (struct experiment){.name = alloc_text(name)};
    return experiment;
}

struct run *experiment_add_run(struct experiment *experiment, size_t folder, const char *label)
{
    struct run *run = ARRAY_PUSH(experiment->runs);
    *run = (struct run){.label = alloc_text(label), .job = alloc_text(label), .folder = folder};
    return run;
}

/* "job/w.1700000000.json" and "job/w.1700000060.json" give "job/w.*.json". The caller frees the result. */
static char *pattern_for(const char *first, const char *last)
{
    static const char digits[] = "0123456789";
    size_t start = 0;
    while (first[start] != '\0' && first[start] == last[start])
        start++;
    while (start > 0 && strchr(digits, first[start - 1]))
        start--;
    size_t end = start + strspn(first + start, digits);
    return alloc_printf("%.*s*%s", (int)start, first, first + end);
}

static void set_path(struct run *run)
{
    const char *first = run->files.items[0].path;
    free(run->path);
    if (run->files.count == 1)
        run->path = alloc_text(first);
    else
        run->path = pattern_for(first, ARRAY_LAST(run->files).path);
}

void experiment_add_file(struct run *run, const char *path, int64_t number)
{
    *ARRAY_PUSH(run->files) = (struct cycle_file){.path = alloc_text(path), .number = number};
    set_path(run);
}

void experiment_keep_file(struct run *run, size_t place)
{
    for (size_t i = 0; i < run->files.count; i++)
        if (i != place)
            *ARRAY_PUSH(run->unread) = run->files.items[i];
    run->files.items[0] = run->files.items[place];
    run->files.count = 1;
    set_path(run);
}

int64_t experiment_chosen_cycle(const struct run *run)
{
    return run->unread.count > 0 ? run->files.items[0].number : UNKNOWN;
}

static void free_files(cycle_file_list *files)
{
    ARRAY_EACH (file, *files)
        free(file->path);
    free(files->items);
}

void experiment_free(struct experiment *experiment)
{
    ARRAY_EACH (run, experiment->runs) {
        free_files(&run->files);
        free_files(&run->unread);
        free(run->path);
        free(run->label);
        free(run->job);
        free(run->worker);
    }
    free(experiment->runs.items);
    free(experiment->name);
}
