/* plot_layout.h - which devices of which runs share an axis of a plot, and which options would show them
 * better. */
#ifndef TRACEPEAK_VIEWS_FIGURES_PLOT_LAYOUT_H
#define TRACEPEAK_VIEWS_FIGURES_PLOT_LAYOUT_H

#include "base/finding.h"
#include "formats/options.h"
#include "jobs/experiment_result.h"
#include "views/figures/timeline_heading.h"

enum plot_split {
    SPLIT_NONE,   /* one axis for the accelerators, one for the CPU and one for `shared` */
    SPLIT_DEVICE, /* one for each device */
    SPLIT_RUN,    /* those for each run */
};

struct plot_options {
    struct heading_options heading;
    enum axis_kind axis;
    enum plot_split split;
    bool relative;   /* each device's baseline is taken off */
    bool reserved;   /* what the allocator has reserved is drawn too */
    bool needs_axes; /* for a page or for marks, so many runs do not get rows */
    bool annotate;   /* phases are drawn, and spikes named */
    struct frame_skips skips;
    struct counter_choice counters;
};

/* One device of one run. All is borrowed from the result. */
struct plot_member {
    const struct run_result *run;
    size_t run_number; /* its place among the runs that are shown, which gives its colour */
    const struct device_summary *device;
    const struct curve *curve;
};

/* What one axis shows: at least one member, in the order of the runs. */
struct plot_axis {
    ARRAY(struct plot_member) members;
    bool minor; /* it is that of a minor CPU */
};

typedef ARRAY(struct plot_axis) plot_layout;

/* Returns the axes from top to bottom, accelerators first. The caller calls plot_layout_free. */
plot_layout plot_layout_make(const struct experiment_result *result, const struct plot_options *options);

/* Returns whether each job gets a row of its own. */
bool plot_layout_has_rows(const struct experiment_result *result, const struct plot_options *options);

/* Returns whether the runs are too many for the palette, yet few enough for lines, and not the ranks of a
 * job. */
bool plot_layout_is_sweep(const struct experiment_result *result);

/* Appends a note for each thing that the picture hides or lacks. */
void plot_layout_advise(const plot_layout *layout, const struct experiment_result *result,
                        const struct plot_options *options, finding_list *findings);

void plot_layout_free(plot_layout *layout);

/* Returns the height of the member's curve as it is drawn: its peak, or its rise. */
int64_t plot_member_height(const struct plot_member *member, const struct plot_options *options);

/* These return the axis's member with the least height, and that with the greatest. Of members that tie,
 * the first wins. */
const struct plot_member *plot_axis_lowest(const struct plot_axis *axis, const struct plot_options *options);
const struct plot_member *plot_axis_highest(const struct plot_axis *axis, const struct plot_options *options);

/* Returns the highest member of that job in the same way, or NULL if the job has none on this axis. */
const struct plot_member *plot_axis_highest_of_job(const struct plot_axis *axis,
                                                   const struct plot_options *options, size_t folder);

/* Returns whether any member has a curve of reserved memory. */
bool plot_axis_has_reserved(const struct plot_axis *axis);

#endif
