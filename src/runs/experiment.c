#include "runs/experiment.h"

#include <stdlib.h>

struct experiment *experiment_add(experiment_list *experiments, const char *name)
{
    struct experiment *experiment = ARRAY_PUSH(*experiments);
    *experiment = (struct experiment){.name = alloc_text(name)};
    return experiment;
}

struct run *experiment_add_run(struct experiment *experiment, size_t folder, const char *label)
{
    struct run *run = ARRAY_PUSH(experiment->runs);
    *run = (struct run){.label = alloc_text(label), .folder = folder};
    return run;
}

void experiment_free(struct experiment *experiment)
{
    ARRAY_EACH (run, experiment->runs) {
        free(run->path);
        free(run->label);
        free(run->worker);
    }
    free(experiment->runs.items);
    free(experiment->name);
}
