/* saved_summary.h - reads the output of `summary --format json` back. Empty when zeroed. */
#ifndef TRACEPEAK_READ_SAVED_SUMMARY_H
#define TRACEPEAK_READ_SAVED_SUMMARY_H

#include "base/buffer.h"
#include "base/error.h"

#include <stdint.h>

/* The newest schema that this version reads. Every earlier one must stay readable. */
enum { SAVED_SCHEMA = 1 };

struct saved_device {
    char *experiment, *run, *device;
    int64_t baseline, peak;
    bool complete;
};

typedef ARRAY(struct saved_device) saved_summary;

/* The error does not name the file. There is at least one row if it succeeds. */
bool saved_parse(struct slice text, saved_summary *saved, struct error *error);
void saved_free(saved_summary *saved);

#endif
