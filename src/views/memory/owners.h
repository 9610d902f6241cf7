/* owners.h - who holds the memory: the ranked rows of `explain`'s table `owners` and of `steps`' table
 * `survivors`. */
#ifndef TRACEPEAK_VIEWS_MEMORY_OWNERS_H
#define TRACEPEAK_VIEWS_MEMORY_OWNERS_H

#include "blocks/owners.h"
#include "jobs/run_result.h"
#include "views/view.h"

/* One device of one run, at the moment that is explained. All is borrowed from the run. */
struct explained_device {
    const struct run_result *run;
    const struct device_summary *summary;
    const struct explanation *explanation;
    const struct holdings *holdings;
};

typedef ARRAY(struct explained_device) explained_device_list;

/* `place` is the device's index in the run's summary. */
static inline struct explained_device explained_device_at(const struct run_result *run, size_t place)
{
    return (struct explained_device){
        .run = run,
        .summary = &run->summary.devices.items[place],
        .explanation = &run->explanation.devices[place],
        .holdings = &run->explanation.holdings[place],
    };
}

/* `device` must point into the run's summary. */
static inline struct explained_device explained_device_of(const struct run_result *run,
                                                          const struct device_summary *device)
{
    return explained_device_at(run, (size_t)(device - run->summary.devices.items));
}

/* A saving refers to the peak, and people would misread it beside another level. */
static inline bool explained_device_is_at_peak(struct explained_device device)
{
    return device.explanation->level == device.summary->peak;
}

/* A listing holds the ranked owners of one device. It borrows all that it points to. */
struct owner_listing {
    const struct run_result *run;
    const char *device;
    const struct owners *owners;
    int64_t whole;                   /* the bytes of which each has a share */
    const struct holdings *holdings; /* for their savings; NULL in `survivors` */
    bool displays_savings;
};

/* Each adds a table to the view's document: `owners`, or one of those of `steps`, which have no savings. */
struct table *owners_view_add_table(const struct view *view);
struct table *owners_view_add_steps_table(const struct view *view, const char *name);

/* Adds and displays the listing's rows. */
void owners_view_add(const struct view *view, struct table *table, struct owner_listing listing);

/* Adds and displays the owners of an explained device. People do not get them where they would repeat the
 * roles. */
void owners_view_add_explained(const struct view *view, struct table *table, struct explained_device device);

/* Returns what an owner is under that grouping, such as "Python frame". */
const char *owners_view_grouping_name(enum grouping by);

/* The devices of all runs that have the moment, but not the minor ones unless `with_minor`. The caller frees
 * the items. */
explained_device_list owners_view_list_devices(const struct experiment_result *result, bool with_minor);

#endif
