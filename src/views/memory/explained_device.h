/* explained_device.h - the subject of each of `explain`'s views: one device of one run at the chosen moment.
 */
#ifndef TRACEPEAK_VIEWS_MEMORY_EXPLAINED_DEVICE_H
#define TRACEPEAK_VIEWS_MEMORY_EXPLAINED_DEVICE_H

#include "jobs/run_result.h"

/* All is borrowed from the run. */
struct explained_device {
    const struct run_result *run;
    const struct device_summary *summary;
    const struct explanation *explanation;
    const struct holdings *holdings;
};

/* `place` is the device's in the run's summary. */
static inline struct explained_device explained_device_at(const struct run_result *run, size_t place)
{
    return (struct explained_device){
        .run = run,
        .summary = &run->summary.devices.items[place],
        .explanation = &run->explanation.devices[place],
        .holdings = &run->explanation.holdings[place],
    };
}

/* `device` must be one of the run's summary. */
static inline struct explained_device explained_device_of(const struct run_result *run,
                                                          const struct device_summary *device)
{
    return explained_device_at(run, (size_t)(device - run->summary.devices.items));
}

#endif
