#include "jobs/order.h"

#include "base/buffer.h"
#include "base/order.h"
#include "base/text_match.h"
#include "base/unknown.h"

#include <inttypes.h>

static int compare_places(const void *a, const void *b)
{
    const struct placed_run *first = a;
    const struct placed_run *second = b;
    return ORDER(first->place, second->place);
}

static int compare_ranks(const void *a, const void *b)
{
    const struct placed_run *first = a;
    const struct placed_run *second = b;
    if (first->rank != second->rank)
        return ORDER(first->rank, second->rank);
    int by_label = text_compare_natural(first->run->label, second->run->label);
    if (by_label != 0)
        return by_label;
    return compare_places(a, b);
}

static int compare_folders_then_ranks(const void *a, const void *b)
{
    const struct placed_run *first = a;
    const struct placed_run *second = b;
    if (first->run->folder != second->run->folder)
        return ORDER(first->run->folder, second->run->folder);
    return compare_ranks(a, b);
}

/* Whether each run of the sorted list has a rank of its own. Workers of different folders may share one. */
static bool have_distinct_ranks(const struct experiment *experiment, const placed_run_list *runs)
{
    const struct placed_run *previous = NULL;
    ARRAY_EACH (placed, *runs) {
        if (placed->rank == UNKNOWN)
            return false;
        if (previous && previous->rank == placed->rank) {
            if (!experiment->of_workers || previous->run->folder == placed->run->folder)
                return false;
        }
        previous = placed;
    }
    return true;
}

/* Returns whether the ranks tell the workers apart. */
static bool order_workers(const struct experiment *experiment, placed_run_list *runs)
{
    ARRAY_SORT(*runs, compare_folders_then_ranks);
    if (have_distinct_ranks(experiment, runs))
        return true;
    ARRAY_SORT(*runs, compare_places);
    return false;
}

/* Returns whether the ranks tell the files apart. */
static bool order_files(const struct experiment *experiment, placed_run_list *runs)
{
    ARRAY_SORT(*runs, compare_ranks);
    if (have_distinct_ranks(experiment, runs))
        return true;
    /* Variants stay in the order that the user chose. More files come from a shell's glob, which puts rank10
     * before rank2. */
    if (runs->count <= MOST_VARIANTS)
        ARRAY_SORT(*runs, compare_places);
    return false;
}

void runs_arrange(const struct experiment *experiment, enum run_order order, bool labelled,
                  placed_run_list *runs)
{
    bool ranked = false;
    if (experiment->of_workers)
        ranked = order_workers(experiment, runs);
    else if (experiment->of_files && order == RUNS_BY_RANK && !labelled)
        ranked = order_files(experiment, runs);

    bool names_folders = labelled || runs_have_several_operands(experiment);
    ARRAY_EACH (placed, *runs) {
        const struct run *run = placed->run;
        if (!placed->worker) {
            placed->label = alloc_text(run->label);
            continue;
        }
        struct buffer label = {0};
        if (names_folders || !experiment->of_workers)
            buffer_printf(&label, "%s/", run->label);
        if (ranked)
            buffer_printf(&label, "rank %" PRId64, placed->rank);
        else
            buffer_add(&label, placed->worker);
        placed->label = buffer_text(&label);
    }
}

bool runs_have_several_operands(const struct experiment *experiment)
{
    return ARRAY_LAST(experiment->runs).folder > 0;
}

const char *runs_own_name(const struct experiment *experiment)
{
    bool is_borrowed = experiment->of_files || strcmp(experiment->name, experiment->runs.items[0].job) == 0;
    return is_borrowed ? NULL : experiment->name;
}
