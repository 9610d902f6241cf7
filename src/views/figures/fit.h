/* fit.h - the picture of `fit`: the peak against the size, and the predicted timeline above the recorded one.
 */
#ifndef TRACEPEAK_VIEWS_FIGURES_FIT_H
#define TRACEPEAK_VIEWS_FIGURES_FIT_H

#include "chart/figure.h"
#include "chart/picture.h"
#include "jobs/fit_result.h"

/* Empty when zeroed. It must not move, since the figure points to its layers. */
struct fit_figure {
    struct timeline timeline;
    struct layers by_size;
    struct layers predicted;
    struct layers recorded;
};

/* Fills the empty `figure`, for which it runs the answer's predictor at further sizes. `title` may be NULL.
 */
void fit_figure_compose(const struct experiment_result *result, struct fit_result *fit, const char *title,
                        struct picture picture, struct fit_figure *figure);

void fit_figure_free(struct fit_figure *figure);

#endif
