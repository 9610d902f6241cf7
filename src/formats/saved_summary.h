/* saved_summary.h - reads the output of `summary --format json` back, as the reference of a comparison.
 * The document is parsed as a tree, so memory is several times its length. */
#ifndef TRACEPEAK_FORMATS_SAVED_SUMMARY_H
#define TRACEPEAK_FORMATS_SAVED_SUMMARY_H

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

/* The newest schema that this version reads. Every earlier one must stay readable. */
enum { SAVED_SCHEMA = 1 };

/* One row of the table of devices: one device of one run. */
struct saved_device {
    char *experiment; /* empty if the row has none */
    char *run;        /* likewise */
    char *device;     /* such as "cuda:0"; never empty */
    int64_t baseline; /* bytes; the difference of any two sizes fits in 64 bits */
    int64_t peak;     /* likewise */
    bool complete;    /* true unless the row says that the trace was not read whole */
    int64_t failures; /* requests that ran out of memory; 0 if the row does not say */

    /* Each of the next three is UNKNOWN if the row does not say. */
    int64_t peak_reserved;
    int64_t first_reserved;
    int64_t rank;

    /* Version 1.0 wrote none of these. */
    int64_t cycles;     /* UNKNOWN if the row does not say */
    int64_t world_size; /* likewise */
    char *job;          /* empty likewise */
    char *worker;       /* likewise, as for a file that stands by itself */
    char *product;      /* likewise */
    bool is_rerun;

    /* Version 1.1 wrote none of these. */
    char *window;           /* as window_write_request gives it; empty for the whole run */
    int64_t cycle;          /* the one that --cycle took from several; else UNKNOWN */
    int64_t other_failures; /* of the run, beside those of its rows */
    int64_t recorded_steps; /* 0 unless the run is a recording */
    unsigned lacks;         /* of the run; see model/lacks.h */
};

/* The rows are in the order of the file. The list owns its texts, and is empty when zeroed. */
typedef ARRAY(struct saved_device) saved_summary;

/* Appends the rows of the document in `text`, of which there is then at least one. Returns false and fills
 * `error`, which does not name the file, if it is no saved summary or has a newer schema. Call saved_free
 * even then. */
bool saved_parse(struct slice text, saved_summary *saved, struct error *error);

/* Frees what the summary holds. It must be zeroed before it is used again. */
void saved_free(saved_summary *saved);

#endif
