/* page.h - writes one experiment as an HTML file in which its figure can be zoomed and asked about.
 * The figure gives the axes and the colours, and each run's page_data the curves. */
#ifndef TRACEPEAK_PAGE_PAGE_H
#define TRACEPEAK_PAGE_PAGE_H

#include "base/buffer.h"
#include "chart/figure.h"
#include "formats/options.h"
#include "jobs/experiment_result.h"
#include "report/document.h"

/* What `explain` says of a device's first failed request. */
struct page_failure {
    size_t run;    /* its place among those that are shown */
    size_t device; /* its place in that run's summary */
    struct document explanation;
};

typedef ARRAY(struct page_failure) page_failure_list;

/* All is borrowed. */
struct page {
    const struct experiment_result *result;
    const struct timeline *figure;  /* of lines, composed from that result */
    const struct document *summary; /* with the findings to show */
    page_failure_list failures;
    const char *index; /* the name of the file beside it that lists it, or NULL */

    /* For the commands that it suggests. */
    struct frame_skips skips;
    struct counter_choice counters;
};

/* Appends the whole file. */
void page_write(const struct page *page, struct buffer *out);

#endif
