/* args.h - what the command line asks for, once it is parsed.
 * Texts point into argv. What was not given is NULL, UNKNOWN, false or the default that --help names. */
#ifndef TRACEPEAK_CLI_ARGS_H
#define TRACEPEAK_CLI_ARGS_H

#include "base/alloc.h"
#include "base/names.h"
#include "blocks/owners.h"
#include "chart/picture.h"
#include "formats/options.h"
#include "gate/limits.h"
#include "jobs/fit_result.h"
#include "jobs/runs.h"
#include "memory/curves.h"
#include "memory/moment.h"
#include "model/window.h"
#include "report/formats.h"
#include "views/figures/plot_layout.h"

typedef ARRAY(char *) word_list;

enum reader { READER_FAST, READER_SAX };

struct input_args {
    const char *traces_folder;
    const char *devices;
    word_list counters;
    word_list labels;
    struct window_request window;
    struct cycle_choice cycle;
    bool ranks;
    int64_t threads; /* --jobs */
    enum reader reader;
};

struct output_args {
    enum report_format format;
    const char *table;
    const char *file;
    const char *folder;
    int64_t top;
    bool compress;
};

/* --image-format, which may also be left to the ending of -o. */
struct image_format_arg {
    bool given;
    enum image_format format;
};

struct chart_args {
    struct image_format_arg image;
    struct picture picture; /* its size and resolution; outputs_choose_picture adds the format */
    const char *title;
    const char *mark;
    enum axis_kind axis;
    enum plot_split split;
    bool reserved;
    bool segments;
    bool annotate;
};

struct time_args {
    const char *rules;
    const char *charts;
    word_list names;
    bool all;
    bool kernels;
};

struct record_args {
    const char *folder;
    int64_t steps; /* 0 if not given */
    bool exit;
};

struct args {
    word_list operands;    /* without the command */
    struct names given;    /* the long name of each option */
    finding_list warnings; /* on the command line itself */
    bool help;
    bool version;
    bool quiet;
    bool strict;
    struct input_args input;
    struct output_args output;
    struct chart_args chart;
    struct time_args time;
    struct record_args record;
    struct fit_request fit;

    enum grouping by;
    word_list skips;
    bool explain; /* of `compare` */
    struct moment at;
    bool blocks;
    const char *span;
    const char *reference;
    struct limits limits;
    bool relative;       /* of a picture; that of `compare` is in `limits` */
    double samples;      /* 0 if not given */
    int64_t around_peak; /* nanoseconds */
};

/* Returns the arguments of a call without options. The caller calls args_free. */
struct args args_defaults(void);

/* Returns the patterns of --skip, which it borrows. */
struct frame_skips args_skips(const struct args *args);

/* Returns the texts of --counter, which it borrows. */
struct counter_choice args_counters(const struct args *args);

void args_free(struct args *args);

#endif
