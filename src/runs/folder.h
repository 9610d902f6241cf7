/* folder.h - lists the traces in a folder. */
#ifndef TRACEPEAK_RUNS_FOLDER_H
#define TRACEPEAK_RUNS_FOLDER_H

#include "base/error.h"

struct folder_entry {
    char *file, *name; /* `name` is the experiment's */
    char *worker;      /* NULL unless the file is named WORKER.TIME.pt.trace.json */
};

typedef ARRAY(struct folder_entry) folder_listing;

/* The length of a file's name without a trace's endings; `known` tells whether it had one. */
size_t folder_stem_length(const char *file, bool logs, bool *known);
/* The files that may be traces, in natural order. `notes` may be NULL. */
bool folder_list(const char *path, bool logs, folder_listing *listing, finding_list *notes,
                 struct error *error);
void folder_free(folder_listing *listing);

#endif
