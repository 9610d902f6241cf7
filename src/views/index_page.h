/* index_page.h - the page that lists a batch's experiments, judged and ranked as `compare` does it. It has no
 * script. Each row is written when its experiment is added, so the results can then be freed. A row also
 * holds the figures that rank it, so that one page can be written again without the traces of the others. */
#ifndef TRACEPEAK_VIEWS_INDEX_PAGE_H
#define TRACEPEAK_VIEWS_INDEX_PAGE_H

#include "base/alloc.h"
#include "base/buffer.h"
#include "jobs/experiment_result.h"
#include "views/overview.h"

struct index_row {
    struct overview_row worst; /* its only text is `experiment`, which is the address of its page */
    char *cells;
};

/* Empty when zeroed. */
struct page_index {
    char *opening; /* all that stood before the rows of an index that was read; otherwise NULL */
    char *closing; /* likewise, all that stood after them */
    ARRAY(struct index_row) rows;
};

/* Fills the empty `index` from what index_write wrote. Any other text leaves it without rows. */
void index_read(struct page_index *index, const char *text);

/* Here and below, `file` is the name of an experiment's page, beside the index. */
bool index_lists(const struct page_index *index, const char *file);

/* Sets the row of an experiment, whose runs need their curves. */
void index_set(struct page_index *index, const struct experiment_result *result,
               const struct window_request *window, const char *file);

/* Sets the row of an experiment whose page could not be made. */
void index_set_failed(struct page_index *index, const struct experiment_result *result, const char *file);

/* Appends the whole file. An index that was read keeps all that stood around its rows. */
void index_write(struct page_index *index, const char *title, struct buffer *out);

/* Leaves it empty. */
void index_free(struct page_index *index);

#endif
