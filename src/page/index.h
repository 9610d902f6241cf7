/* index.h - the page that lists a batch's experiments, with the largest change in peak first. It has no
 * script. Each row is written when its experiment is added, so the results can then be freed. Empty when
 * zeroed. */
#ifndef TRACEPEAK_PAGE_INDEX_H
#define TRACEPEAK_PAGE_INDEX_H

#include "base/alloc.h"
#include "base/buffer.h"
#include "jobs/experiment_result.h"

struct index_row {
    char *markup;
    double change; /* the size of its largest, as a part of the reference; infinite if it has no page */
    size_t place;
};

struct page_index {
    ARRAY(struct index_row) rows;
};

/* Adds a row for an experiment, whose runs need their curves. `file` is the name of its page, beside the
 * index. */
void index_add(struct page_index *index, const struct experiment_result *result, const char *file);

/* Adds a row for an experiment that has no page. */
void index_add_failed(struct page_index *index, const struct experiment_result *result);

/* Appends the whole file. */
void index_write(struct page_index *index, const char *title, struct buffer *out);

void index_free(struct page_index *index);

#endif
