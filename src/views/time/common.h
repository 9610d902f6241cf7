/* common.h - what the views of `time` share. */
#ifndef TRACEPEAK_VIEWS_TIME_COMMON_H
#define TRACEPEAK_VIEWS_TIME_COMMON_H

#include "time/run_timing.h"
#include "time/timing.h"
#include "views/view.h"

/* All is borrowed. */
struct time_view_options {
    struct operator_filter filter;
    const char *table; /* the argument of --table, which is then the only one that people get; or NULL */
    bool has_rules;
    bool kernels; /* GPU time is named after kernels */
};

/* The run whose rows are being added. */
struct timed_run {
    const struct view *view;
    const struct time_view_options *options;
    const struct run_result *run;
    const struct timing *timing;
    const struct timing *reference; /* for the ratios; `timing` itself for a run that is a reference */
    bool displayed;                 /* false if people get the runs together instead */
};

#define RATIO_COLUMN                                                                                         \
    {                                                                                                        \
        .key = "ratio", .heading = "ratio", .type = COLUMN_RATIO                                             \
    }

/* The sentence "Biggest: ..." above a ranking. Empty when zeroed. */
struct biggest {
    size_t count; /* of all rows so far */
    struct buffer text;
};

/* Whether people get only the heads of the main tables, as they do unless --table or --top asks for more. */
bool time_view_is_brief(const struct view *view, const struct time_view_options *options);

/* As view_top, but fewer in a brief view. */
size_t time_view_top(const struct view *view, const struct time_view_options *options, size_t row_count);

/* Whether people get the table of that name. */
bool time_view_shows(const struct time_view_options *options, const char *table);

/* Whether they get this run's rows of it. */
bool timed_run_displays(const struct timed_run *timed, const struct table *table);

/* The reference's number for a name, or for a section, of this run's; NAME_NONE if it has none such. */
uint32_t timed_run_reference_name(const struct timed_run *timed, uint32_t name);
uint32_t timed_run_reference_section(const struct timed_run *timed, uint32_t section);

/* "cold" or "warm"; NULL for STATE_NONE. */
const char *time_view_state_name(enum timing_state state);

/* Nanoseconds for each call; UNKNOWN without a total or without calls. */
int64_t time_view_mean(int64_t total, int64_t count);

/* Give it every row of the ranking, in order. */
void biggest_add(struct biggest *biggest, const char *name, int64_t time, double share);

/* Adds the sentence, unless the ranking is so short that the sentence would only repeat it. */
void biggest_write(struct biggest *biggest, struct document *document);

void biggest_free(struct biggest *biggest);

#endif
