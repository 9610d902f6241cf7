/* folder.h - lists the files in one folder that are named like traces. Listing opens none of them. */
#ifndef TRACEPEAK_JOBS_FOLDER_H
#define TRACEPEAK_JOBS_FOLDER_H

#include "base/alloc.h"
#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

enum folder_filter { FOLDER_TRACES, FOLDER_TRACES_AND_LOGS };

struct folder_entry {
    char *file;   /* its name in the folder */
    char *stem;   /* the same without a trace's endings, which is the name of its experiment */
    char *worker; /* NULL unless the file is named WORKER.TIME.pt.trace.json */
};

/* The entries are in the natural order of their stems. */
typedef ARRAY(struct folder_entry) folder_entry_list;

/* A listing owns its texts, and is empty when zeroed. */
struct folder_listing {
    folder_entry_list entries;
    folder_entry_list pickles; /* passed over too, but see folder_use_pickles */
    ARRAY(char *) subfolders;  /* their names, in natural order */
    int64_t other_count; /* further files that the filter passed over, and pipes and devices of any name */
    bool has_special;    /* some of the other files are pipes or devices */
    char *first_other;   /* the first other file in the order of bytes; NULL if there are none */
};

/* Fills an empty listing, and ignores hidden files. Returns false and fills `error`, with the listing still
 * empty, if the folder cannot be listed. */
bool folder_list(const char *path, enum folder_filter filter, struct folder_listing *listing,
                 struct error *error);

/* Whether any of the listing's pickles may be a snapshot, as far as its start tells. */
bool folder_has_snapshot(const char *folder, const struct folder_listing *listing);

/* Whether any of the listing's entries may be a trace or a log. It reads them until it finds one. */
bool folder_has_trace(const char *folder, const struct folder_listing *listing);

/* Makes the pickles the listing's entries, and passes over those that it had. */
void folder_use_pickles(struct folder_listing *listing);

/* Frees what the listing owns, but not the struct itself. */
void folder_free(struct folder_listing *listing);

#endif
