/* view.h - what all views share. A view turns results into the tables and sentences of a document, or into a
 * figure. It reads no trace, prints nothing and decides no verdict.
 * Each has a function to open it, which adds its tables, and one to add an experiment. */
#ifndef TRACEPEAK_VIEWS_VIEW_H
#define TRACEPEAK_VIEWS_VIEW_H

#include "jobs/experiment_result.h"
#include "report/document.h"

struct view {
    struct document *document;
    bool for_scripts;                    /* the tables will be written whole, and the sentences not at all */
    const struct window_request *window; /* may be NULL */
    int64_t top;                         /* the argument of --top: UNKNOWN for the default, 0 for all rows */
};

/* Every table that scripts get starts with these columns, and numbers its own from RUN_COLUMN_COUNT. */
enum { RUN_COLUMN_EXPERIMENT, RUN_COLUMN_RUN, RUN_COLUMN_COUNT };

#define RUN_COLUMNS                                                                                          \
    [RUN_COLUMN_EXPERIMENT] = {.key = "experiment",                                                          \
                               .heading = "experiment",                                                      \
                               .type = COLUMN_TEXT,                                                          \
                               .rest = REST_SAME},                                                           \
    [RUN_COLUMN_RUN] = {.key = "run", .heading = "run", .type = COLUMN_TEXT, .rest = REST_SAME}

/* Most tables also have these two columns, each at a place of its own. */
#define DEVICE_COLUMN                                                                                        \
    {                                                                                                        \
        .key = "device", .heading = "device", .type = COLUMN_TEXT, .rest = REST_SAME                         \
    }
#define COMPLETE_COLUMN                                                                                      \
    {                                                                                                        \
        .key = "complete", .heading = "complete", .type = COLUMN_FLAG, .rest = REST_SAME                     \
    }

/* Appends a row, and fills its experiment and run, and the column `complete_column`. */
void view_add_run_row(struct table *table, const struct run_result *run, size_t complete_column);

/* Returns how many of a ranking's `row_count` rows are shown singly before the rest become one. */
size_t view_top(const struct view *view, size_t row_count);

/* Returns the mark that a heading ends in, which is empty if all is complete. */
const char *view_incomplete_mark(bool complete);

/* Returns the title of the experiment as a whole. That is its name, or the labels of all jobs where the
 * name is only the first job's. The caller frees it. */
char *view_title(const struct experiment_result *result);

/* The run's label. If any is long, it lacks the words that all start or end with. The caller
 * frees it. */
char *view_short_label(const struct experiment_result *result, const struct run_result *run);

/* Why the device's peak is not all that the run needs, and must not read as a saving; or NULL. */
const char *view_shortfall(const struct run_result *run, const struct device_summary *device);

/* Whether people get the short form, since they have not asked for any number of rows. */
bool view_is_brief(const struct view *view);

/* Appends a phase as a sentence names it, such as "in the backward pass". The phase of the forward pass also
 * has the rest of the loop, but live activations show that a moment lies in that pass or its loss. */
void view_write_in_phase(struct buffer *out, const char *phase, bool has_activations);

/* Whether a part is so small that its share would read 0.0%. */
bool view_is_negligible(int64_t part, int64_t whole);

/* Appends the window in words, as in ", during step 2". Appends nothing if `window` is NULL or the whole
 * run. */
void view_write_window(struct buffer *out, const struct window_request *window);

/* Adds the heading "EXPERIMENT: RUN, DEVICE". `device` may be NULL. */
void view_run_heading(const struct view *view, const struct run_result *run, const char *device);

/* Returns whether the device gets no rows, but only the line of view_mention_minor_devices. Scripts get
 * every device. */
bool view_hides(const struct view *view, const struct experiment_result *result,
                const struct device_summary *device);

/* Ends the paragraph, and says how small each hidden device was. */
void view_mention_minor_devices(const struct view *view, const struct experiment_result *result);

/* Opens the document of a gate with its verdict, after any overview. Ends it with a sentence for each error
 * and each warning among its findings, since those bear on the verdict. */
void view_add_verdict(const struct view *view, bool is_incomplete);

/* Returns what must be said beside the figures of runs that are incomplete or could not be read, or NULL
 * if there are no such runs. The caller frees it. */
char *view_caveat(const struct experiment_result *result);

#endif
