/* gallery.h - the pictures or pages of `plot`, one for each experiment: reads its runs, composes its figure,
 * and has it drawn and written. Curves are kept only until their figure is with a painter or in its page, so
 * memory stays flat in the number of experiments. */
#ifndef TRACEPEAK_CLI_GALLERY_H
#define TRACEPEAK_CLI_GALLERY_H

#include "base/finding.h"
#include "base/outfile.h"
#include "chart/picture.h"
#include "cli/runner.h"
#include "page/index.h"
#include "views/figures/plot_layout.h"

/* One experiment's picture. */
struct gallery_item {
    char *path;
    struct outfile *file; /* while it is being made */
    bool written;
    finding_list notes;   /* on what it shows */
    finding_list failure; /* why it was not written, if it was tried */
};

struct gallery {
    struct runner *runner;
    const struct plot_options *options;
    struct picture picture;
    ARRAY(struct gallery_item) items; /* in the order of the runner's results */
    struct progress progress;

    /* Only for a batch of pages. */
    char *index_path;
    struct page_index index;
};

/* Takes the place of runner_read_all. The pictures go to -o, or else into `folder`. An experiment whose
 * picture cannot be opened is not read, and gets an error in the document. It borrows `runner` and `options`.
 */
void gallery_draw(struct gallery *gallery, struct runner *runner, const struct plot_options *options,
                  struct picture picture, const char *folder);

/* Tells the user what became of the picture of an experiment that runner_next gave. */
void gallery_report(const struct gallery *gallery, const struct experiment_result *result);

/* Call after the last gallery_report. It writes the index of a batch of pages. */
void gallery_finish(struct gallery *gallery);

void gallery_free(struct gallery *gallery);

#endif
