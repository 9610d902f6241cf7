/* experiment_page.h - the page of `plot`: its figure, with the summary and all that there is to say of the
 * runs. */
#ifndef TRACEPEAK_VIEWS_EXPERIMENT_PAGE_H
#define TRACEPEAK_VIEWS_EXPERIMENT_PAGE_H

#include "base/buffer.h"
#include "chart/figure.h"
#include "views/figures/plot_layout.h"

/* Appends the whole file. The figure is the one that plot_figure_compose made of the result, whose runs need
 * their page_data, and their explanation at AT_FAILURE if they ran out of memory. `index` is the name of the
 * file beside it that lists it, or NULL. */
void experiment_page_write(const struct experiment_result *result, const struct timeline *figure,
                           const struct plot_options *options, const char *index, struct buffer *out);

#endif
