/* options.h - what a reader of any format is asked for. Plain data. */
#ifndef TRACEPEAK_FORMATS_OPTIONS_H
#define TRACEPEAK_FORMATS_OPTIONS_H

#include "formats/chrome/scan/scan.h"
#include "model/wants.h"

#include <stddef.h>

/* The counters that the user chose, each as NAME:KEY. They replace all other memory. The texts are
 * borrowed. */
struct counter_choice {
    char *const *texts;
    size_t count;
};

/* Only the first three affect the result. The other options affect speed, and a reader ignores those
 * that it has no use for. */
struct read_options {
    unsigned wants; /* bits of `enum want` */
    struct counter_choice counters;
    const char *devices; /* the argument of --device, or NULL; a reader still gives all devices */
    scan_function *scan; /* the fast way through a JSON event; NULL sends every event through yajl */
    size_t threads;      /* the most that may read at once */
    size_t chunk_bytes;  /* the size of one read; 0 for the default */
    size_t range_bytes;  /* the text that makes one batch; 0 for the default */
};

#endif
