/* fit.h - the answer of `fit` in sentences, and its tables `predictions` and `fits`. */
#ifndef TRACEPEAK_VIEWS_FIT_H
#define TRACEPEAK_VIEWS_FIT_H

#include "jobs/fit_result.h"
#include "views/view.h"

struct fit_view {
    const struct view *view;
    const struct fit_request *request;
    bool has_headings; /* there are several experiments to tell apart */
    struct table *predictions;
    struct table *fits;
};

struct fit_view fit_view_open(const struct view *view, const struct fit_request *request, bool has_headings);

/* `picture` may be NULL. If nothing fits, it also adds a finding of SEVERITY_EXCEEDED. */
void fit_view_add(const struct fit_view *view, const struct fit_result *fit, const char *picture);

#endif
