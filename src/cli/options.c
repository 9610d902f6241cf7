#include "cli/options.h"

#include "base/decimal.h"
#include "base/text_match.h"
#include "base/units.h"
#include "base/unknown.h"
#include "cli/args.h"
#include "cli/command.h"

/* The kinds of value. The parser of each shows the type of the field that it sets. */

enum { MILLIONTHS = 6 };

static bool parse_text(const struct value_kind *kind, char *text, void *field)
{
    (void)kind;
    const char **target = field;
    *target = text;
    return text[0] != '\0';
}

static const struct value_kind value_text = {.parse = parse_text};

/* A title may be empty. */
static bool parse_title(const struct value_kind *kind, char *text, void *field)
{
    parse_text(kind, text, field);
    return true;
}

static const struct value_kind value_title = {.parse = parse_title};

static bool parse_texts(const struct value_kind *kind, char *text, void *field)
{
    (void)kind;
    word_list *texts = field;
    *ARRAY_PUSH(*texts) = text;
    return text[0] != '\0';
}

static const struct value_kind value_texts = {.parse = parse_texts, .repeatable = true};

static bool parse_counters(const struct value_kind *kind, char *text, void *field)
{
    const char *colon = strrchr(text, ':');
    if (!colon || colon == text || colon[1] == '\0')
        return false;
    /* A repeated counter is dropped, since each of its samples would count twice. */
    const word_list *earlier = field;
    ARRAY_EACH (other, *earlier)
        if (strcmp(*other, text) == 0)
            return true;
    return parse_texts(kind, text, field);
}

static const struct value_kind value_counters = {
    .parse = parse_counters,
    .repeatable = true,
    .expected = "an event's name and a key of its args, such as process:rss",
};

static bool read_integer(const char *text, int64_t least, int64_t most, int64_t *value)
{
    if (!decimal_integer(slice_of(text), value))
        return false;
    return *value >= least && *value <= most;
}

static bool parse_count(const struct value_kind *kind, char *text, void *field)
{
    (void)kind;
    int64_t *count = field;
    return read_integer(text, 0, INT64_MAX, count);
}

static const struct value_kind value_count = {.parse = parse_count, .expected = "a whole number, 0 or more"};

static bool parse_positive(const struct value_kind *kind, char *text, void *field)
{
    (void)kind;
    int64_t *count = field;
    return read_integer(text, 1, INT64_MAX, count);
}

static const struct value_kind value_positive = {.parse = parse_positive,
                                                 .expected = "a whole number, 1 or more"};

static bool parse_sizes(const struct value_kind *kind, char *text, void *field)
{
    (void)kind;
    size_list *sizes = field;
    sizes->count = 0;
    for (const char *rest = text;; rest++) {
        struct slice number = {.data = rest, .length = strcspn(rest, ",")};
        int64_t size;
        if (!decimal_integer(text_trim(number), &size) || size < 1 || size > MOST_GIVEN_SIZE)
            return false;
        *ARRAY_PUSH(*sizes) = size;
        rest += number.length;
        if (*rest == '\0')
            return true;
    }
}

static const struct value_kind value_sizes = {.parse = parse_sizes,
                                              .expected = "whole numbers from 1, with commas between them"};

static bool parse_dpi(const struct value_kind *kind, char *text, void *field)
{
    enum { LOWEST_DPI = 20, HIGHEST_DPI = 1200 };
    (void)kind;
    int *dpi = field;
    int64_t value;
    if (!read_integer(text, LOWEST_DPI, HIGHEST_DPI, &value))
        return false;
    *dpi = (int)value;
    return true;
}

static const struct value_kind value_dpi = {.parse = parse_dpi, .expected = "a whole number from 20 to 1200"};

/* strtod would also take "nan", "inf" and hexadecimal. */
static bool read_positive_real(struct slice text, double *value)
{
    int64_t millionths;
    if (!decimal_scaled(text, MILLIONTHS, &millionths))
        return false;
    *value = (double)millionths / 1e6;
    return millionths > 0;
}

static bool parse_samples(const struct value_kind *kind, char *text, void *field)
{
    (void)kind;
    double *samples = field;
    return read_positive_real(slice_of(text), samples);
}

static const struct value_kind value_samples = {.parse = parse_samples, .expected = "a number above 0"};

/* These sizes are in inches. */
#define LEAST_WIDTH 3.0
#define LEAST_HEIGHT 2.0
#define LONGEST_SIDE 60.0

static bool parse_size(const struct value_kind *kind, char *text, void *field)
{
    (void)kind;
    struct picture *picture = field;
    const char *cross = strpbrk(text, "xX,");
    picture->height = 0;
    if (!read_positive_real(cross ? slice_between(text, cross) : slice_of(text), &picture->width))
        return false;
    if (cross &&
        (!read_positive_real(slice_of(cross + 1), &picture->height) || picture->height < LEAST_HEIGHT))
        return false;
    return picture->width >= LEAST_WIDTH && picture->width <= LONGEST_SIDE && picture->height <= LONGEST_SIDE;
}

static const struct value_kind value_size = {
    .parse = parse_size,
    .expected = "WIDTHxHEIGHT or WIDTH in inches, from 3x2 to 60x60",
};

static bool parse_time(const struct value_kind *kind, char *text, void *field)
{
    (void)kind;
    int64_t *nanoseconds = field;
    return units_parse_time(text, nanoseconds);
}

static const struct value_kind value_time = {
    .parse = parse_time,
    .expected = "a time with its unit, such as 1.5s or 200ms",
};

static bool parse_bytes(const struct value_kind *kind, char *text, void *field)
{
    (void)kind;
    int64_t *bytes = field;
    return units_parse_bytes(text, bytes);
}

static const struct value_kind value_bytes = {.parse = parse_bytes,
                                              .expected = "a size such as 70GiB or 512MiB"};

static bool parse_cycle(const struct value_kind *kind, char *text, void *field)
{
    (void)kind;
    struct cycle_choice *choice = field;
    if (strcmp(text, "first") == 0) {
        choice->kind = CYCLE_FIRST;
        return true;
    }
    if (strcmp(text, "last") == 0) {
        choice->kind = CYCLE_LAST;
        return true;
    }
    choice->kind = CYCLE_NUMBERED;
    return read_integer(text, 1, INT64_MAX, &choice->number);
}

static const struct value_kind value_cycle = {.parse = parse_cycle,
                                              .expected = "first, last or a number from 1"};

static bool parse_moment(const struct value_kind *kind, char *text, void *field)
{
    (void)kind;
    struct moment *moment = field;
    if (strcmp(text, "peak") == 0)
        moment->kind = AT_PEAK;
    else if (strcmp(text, "end") == 0)
        moment->kind = AT_END;
    else if (strcmp(text, "oom") == 0)
        moment->kind = AT_FAILURE;
    else if (units_parse_time(text, &moment->time))
        moment->kind = AT_TIME;
    else
        return false;
    return true;
}

static const struct value_kind value_moment = {
    .parse = parse_moment,
    .expected = "peak, end, oom, or a time such as 1.5s",
};

static bool parse_increase(const struct value_kind *kind, char *text, void *field)
{
    (void)kind;
    struct increase_limit *limit = field;
    *limit = (struct increase_limit){.bytes = UNKNOWN, .millionths = UNKNOWN};
    if (text_ends(text, "%")) {
        struct slice number = {.data = text, .length = strlen(text) - 1};
        if (!decimal_scaled(number, MILLIONTHS, &limit->millionths))
            return false;
        return limit->millionths >= 0;
    }
    /* A bare 5 could as well mean 5% as 5 bytes. Only for 0 is that the same. */
    bool has_unit = text[strspn(text, "0123456789.")] != '\0';
    if (!has_unit && strcmp(text, "0") != 0)
        return false;
    return units_parse_bytes(text, &limit->bytes);
}

static const struct value_kind value_increase = {
    .parse = parse_increase,
    .expected = "a percentage such as 2%, or a size such as 100MiB",
};

/* `field` is of any enum, all of which have the size of an int. */
static bool parse_choice(const struct value_kind *kind, char *text, void *field)
{
    for (const struct value_choice *choice = kind->choices; choice->word; choice++) {
        if (strcmp(choice->word, text) == 0) {
            memcpy(field, &choice->meaning, sizeof choice->meaning);
            return true;
        }
    }
    return false;
}

_Static_assert(sizeof(enum reader) == sizeof(int), "parse_choice writes an int");

static const struct value_choice splits[] = {
    {.word = "device", .meaning = SPLIT_DEVICE},
    {.word = "run", .meaning = SPLIT_RUN},
    {0},
};

static const struct value_kind value_split = {.parse = parse_choice, .choices = splits};

static const struct value_choice axes[] = {
    {.word = "time", .meaning = AXIS_TIME},
    {.word = "step", .meaning = AXIS_STEP},
    {.word = "events", .meaning = AXIS_EVENTS},
    {0},
};

static const struct value_kind value_axis = {.parse = parse_choice, .choices = axes};

static const struct value_choice groupings[] = {
    {.word = "role", .meaning = BY_ROLE},
    {.word = "op", .meaning = BY_OP},
    {.word = "outer-op", .meaning = BY_OUTER_OP},
    {.word = "phase", .meaning = BY_PHASE},
    {.word = "module", .meaning = BY_MODULE},
    {.word = "frame", .meaning = BY_FRAME},
    {.word = "stack", .meaning = BY_STACK},
    {.word = "layer", .meaning = BY_LAYER},
    {0},
};

static const struct value_kind value_grouping = {.parse = parse_choice, .choices = groupings};

static const struct value_choice readers[] = {
    {.word = "fast", .meaning = READER_FAST},
    {.word = "sax", .meaning = READER_SAX},
    {0},
};

static const struct value_kind value_reader = {.parse = parse_choice, .choices = readers};

#define FORMATS_OF_ALL_COMMANDS                                                                              \
    {.word = "text", .meaning = FORMAT_TEXT}, {.word = "markdown", .meaning = FORMAT_MARKDOWN},              \
        {.word = "csv", .meaning = FORMAT_CSV},                                                              \
    {                                                                                                        \
        .word = "json", .meaning = FORMAT_JSON                                                               \
    }

static const struct value_choice formats[] = {FORMATS_OF_ALL_COMMANDS, {0}};

static const struct value_kind value_format = {.parse = parse_choice, .choices = formats};

static const struct value_choice formats_and_folded[] = {
    FORMATS_OF_ALL_COMMANDS,
    {.word = "folded", .meaning = FORMAT_FOLDED},
    {0},
};

static const struct value_kind value_format_or_folded = {.parse = parse_choice,
                                                         .choices = formats_and_folded};

static const struct value_choice image_formats[] = {
    {.word = "png", .meaning = IMAGE_PNG},
    {.word = "svg", .meaning = IMAGE_SVG},
    {.word = "pdf", .meaning = IMAGE_PDF},
    {0},
};

static const struct value_choice image_formats_and_page[] = {
    {.word = "png", .meaning = IMAGE_PNG},
    {.word = "svg", .meaning = IMAGE_SVG},
    {.word = "pdf", .meaning = IMAGE_PDF},
    {.word = "html", .meaning = IMAGE_HTML},
    {0},
};

static bool parse_image_format(const struct value_kind *kind, char *text, void *field)
{
    struct image_format_arg *image = field;
    image->given = true;
    return parse_choice(kind, text, &image->format);
}

static const struct value_kind value_image_format = {.parse = parse_image_format, .choices = image_formats};
static const struct value_kind value_image_format_or_page = {.parse = parse_image_format,
                                                             .choices = image_formats_and_page};

/* The table */

#define FIELD(member) offsetof(struct args, member)
#define FOR_CHARTS (FOR_PLOT | FOR_EXPLAIN | FOR_FIT | FOR_TIME)

const struct option_row option_rows[] = {
    {.name = "output",
     .letter = 'o',
     .commands = FOR_RECORD,
     .kind = &value_text,
     .value_name = "FOLDER",
     .field = FIELD(record.folder),
     .help = "write the traces into FOLDER (default: a new one in traces)"},
    {.name = "steps",
     .commands = FOR_RECORD,
     .kind = &value_positive,
     .value_name = "N",
     .field = FIELD(record.steps),
     .help = "steps of the optimizer (default: 3), or else calls of the model (32)"},
    {.name = "exit",
     .commands = FOR_RECORD,
     .field = FIELD(record.exit),
     .help = "end the program once they are recorded"},
    {.name = "output",
     .letter = 'o',
     .commands = FOR_PLOT,
     .kind = &value_text,
     .value_name = "FILE",
     .field = FIELD(output.file),
     .help = "write FILE: a picture (.png, .svg, .pdf) or a page (.html)"},
    {.name = "output",
     .letter = 'o',
     .commands = FOR_EXPLAIN | FOR_FIT,
     .kind = &value_text,
     .value_name = "FILE",
     .field = FIELD(output.file),
     .help = "write the picture to FILE (.png, .svg or .pdf)"},
    {.name = "output",
     .letter = 'o',
     .commands = FOR_EXPORT,
     .kind = &value_text,
     .value_name = "FILE",
     .field = FIELD(output.file),
     .help = "write to FILE (.csv or .json, each also .gz)"},
    {.name = "output-dir",
     .commands = FOR_PLOT,
     .kind = &value_text,
     .value_name = "DIR",
     .field = FIELD(output.folder),
     .help = "write EXPERIMENT.png into DIR (default: output)"},
    {.name = "output-dir",
     .commands = FOR_EXPLAIN,
     .kind = &value_text,
     .value_name = "DIR",
     .field = FIELD(output.folder),
     .help = "write EXPERIMENT.png into DIR"},
    {.name = "output-dir",
     .commands = FOR_EXPORT,
     .kind = &value_text,
     .value_name = "DIR",
     .field = FIELD(output.folder),
     .help = "write a file for each run into DIR"},
    {.name = "compress",
     .commands = FOR_EXPORT,
     .field = FIELD(output.compress),
     .help = "gzip the files of --output-dir, or standard output"},
    {.name = "around-peak",
     .commands = FOR_EXPORT,
     .kind = &value_time,
     .value_name = "TIME",
     .field = FIELD(around_peak),
     .help = "keep every event from TIME before the peak to TIME after"},
    {.name = "split",
     .commands = FOR_PLOT,
     .kind = &value_split,
     .field = FIELD(chart.split),
     .help = "give each device or run its own axis and scale"},
    {.name = "reserved",
     .commands = FOR_PLOT,
     .field = FIELD(chart.reserved),
     .help = "also draw what the allocator has reserved"},
    {.name = "relative",
     .commands = FOR_PLOT | FOR_EXPLAIN,
     .field = FIELD(relative),
     .help = "draw each device less its baseline"},
    {.name = "x",
     .commands = FOR_PLOT | FOR_EXPLAIN,
     .kind = &value_axis,
     .field = FIELD(chart.axis),
     .help = "what lines the runs up (default: time, or step for runs of `record`)"},
    {.name = "mark",
     .commands = FOR_PLOT,
     .kind = &value_text,
     .value_name = "PATTERN",
     .field = FIELD(chart.mark),
     .help = "shade and name the first run's matching spans"},
    {.name = "annotate",
     .commands = FOR_PLOT,
     .field = FIELD(chart.annotate),
     .help = "show the phases, and name the highest spikes"},
    {.name = "segments",
     .commands = FOR_EXPLAIN,
     .field = FIELD(chart.segments),
     .help = "draw a snapshot's segments, blocks and gaps at the moment"},
    {.name = "explain",
     .commands = FOR_COMPARE,
     .field = FIELD(explain),
     .help = "under each failure, show the roles and owners that grew"},
    {.name = "at",
     .commands = FOR_EXPLAIN,
     .kind = &value_moment,
     .value_name = "peak|end|oom|TIME",
     .field = FIELD(at),
     .help = "the moment to explain (default: peak)"},
    {.name = "by",
     .commands = FOR_EXPLAIN | FOR_STEPS | FOR_COMPARE,
     .kind = &value_grouping,
     .field = FIELD(by),
     .help = "who owns a block (default: layer or frame, else op)"},
    {.name = "skip",
     .commands = FOR_PLOT | FOR_EXPLAIN | FOR_STEPS | FOR_COMPARE,
     .kind = &value_texts,
     .value_name = "PATTERN",
     .field = FIELD(skips),
     .help = "such frames own nothing, as 'transformers/*'; repeatable"},
    {.name = "blocks",
     .commands = FOR_EXPLAIN,
     .field = FIELD(blocks),
     .help = "list single blocks with age, operator and input shapes"},
    {.name = "span",
     .commands = FOR_STEPS,
     .kind = &value_text,
     .value_name = "PATTERN",
     .field = FIELD(span),
     .help = "use the matching host spans in place of steps"},
    {.name = "max-growth",
     .commands = FOR_STEPS,
     .kind = &value_bytes,
     .value_name = "SIZE",
     .field = FIELD(limits.growth),
     .help = "fail if memory grows by more than SIZE a step"},
    {.name = "reserved",
     .commands = FOR_STEPS,
     .field = FIELD(limits.reserved),
     .help = "follow reserved memory, not allocated"},
    {.name = "span",
     .commands = FOR_COMPARE,
     .kind = &value_text,
     .value_name = "PATTERN",
     .field = FIELD(span),
     .help = "also compare each matching span name"},
    {.name = "reference",
     .commands = FOR_COMPARE,
     .kind = &value_text,
     .value_name = "FILE",
     .field = FIELD(reference),
     .help = "compare against a saved `summary --format json`"},
    {.name = "max-increase",
     .commands = FOR_COMPARE,
     .kind = &value_increase,
     .value_name = "LIMIT",
     .field = FIELD(limits.increase),
     .help = "fail if a peak grew by more than 2%, 100MiB, ..."},
    {.name = "max-peak",
     .commands = FOR_COMPARE,
     .kind = &value_bytes,
     .value_name = "SIZE",
     .field = FIELD(limits.peak),
     .help = "fail if any run's peak is above SIZE"},
    {.name = "ignore-below",
     .commands = FOR_COMPARE,
     .kind = &value_bytes,
     .value_name = "SIZE",
     .field = FIELD(limits.ignore_below),
     .help = "never fail an increase under SIZE (default: 1MiB)"},
    {.name = "relative",
     .commands = FOR_COMPARE,
     .field = FIELD(limits.relative),
     .help = "apply the limits to the rise above the baseline"},
    {.name = "reserved",
     .commands = FOR_COMPARE,
     .field = FIELD(limits.reserved),
     .help = "compare and limit reserved memory, not allocated"},
    {.name = "allow-oom",
     .commands = FOR_COMPARE | FOR_STEPS,
     .field = FIELD(limits.allows_failures),
     .help = "do not fail a run for running out of memory"},
    {.name = "samples",
     .commands = FOR_COMPARE,
     .kind = &value_samples,
     .value_name = "N",
     .field = FIELD(samples),
     .help = "samples per step (or per run), to report throughput"},
    {.name = "budget",
     .commands = FOR_FIT,
     .kind = &value_bytes,
     .value_name = "SIZE",
     .field = FIELD(fit.budget),
     .help = "find the largest size that fits in SIZE (default: the recorded GPU)"},
    {.name = "predict",
     .commands = FOR_FIT,
     .kind = &value_sizes,
     .value_name = "N,...",
     .field = FIELD(fit.predict),
     .help = "predict the peak at these sizes"},
    {.name = "checkpoint",
     .commands = FOR_FIT,
     .kind = &value_text,
     .value_name = "CLASS",
     .field = FIELD(fit.checkpoint),
     .help = "predict checkpoint(..., use_reentrant=False) around each module of CLASS"},
    {.name = "sizes",
     .commands = FOR_FIT,
     .kind = &value_sizes,
     .value_name = "A,B",
     .field = FIELD(fit.sizes),
     .help = "each run's batch or length (default: the number in its label)"},
    {.name = "rules",
     .commands = FOR_TIME,
     .kind = &value_text,
     .value_name = "FILE",
     .field = FIELD(time.rules),
     .help = "name categories and sections by lines PATTERN = LABEL"},
    {.name = "name",
     .commands = FOR_TIME,
     .kind = &value_texts,
     .value_name = "PATTERN",
     .field = FIELD(time.names),
     .help = "keep only matching operators; repeatable"},
    {.name = "kernels",
     .commands = FOR_TIME,
     .field = FIELD(time.kernels),
     .help = "name GPU time after kernels, not operators"},
    {.name = "all",
     .commands = FOR_TIME,
     .field = FIELD(time.all),
     .help = "list every record of a timings log, not just the last"},
    {.name = "charts",
     .commands = FOR_TIME,
     .kind = &value_text,
     .value_name = "DIR",
     .field = FIELD(time.charts),
     .help = "draw bars and pies into DIR"},
    {.name = "image-format",
     .commands = FOR_PLOT,
     .kind = &value_image_format_or_page,
     .field = FIELD(chart.image),
     .help = "the format of files in a folder (default: png); html adds an index"},
    {.name = "image-format",
     .commands = FOR_EXPLAIN | FOR_TIME,
     .kind = &value_image_format,
     .field = FIELD(chart.image),
     .help = "the format of pictures in a folder (default: png)"},
    {.name = "size",
     .commands = FOR_CHARTS,
     .kind = &value_size,
     .value_name = "WxH",
     .field = FIELD(chart.picture),
     .help = "in inches; W alone is as high as needed (default: 12)"},
    {.name = "dpi",
     .commands = FOR_CHARTS,
     .kind = &value_dpi,
     .value_name = "N",
     .field = FIELD(chart.picture.dpi),
     .help = "pixels per inch (default: 150)"},
    {.name = "title",
     .commands = FOR_CHARTS,
     .kind = &value_title,
     .value_name = "TEXT",
     .field = FIELD(chart.title),
     .help = "the picture's title (default: the experiment); '' for no heading"},
    {.name = "format",
     .commands = FOR_READERS & ~(unsigned)(FOR_EXPLAIN | FOR_EXPORT),
     .shared = true,
     .kind = &value_format,
     .field = FIELD(output.format),
     .help = "how to print tables (default: text)"},
    {.name = "format",
     .commands = FOR_EXPLAIN,
     .shared = true,
     .kind = &value_format_or_folded,
     .field = FIELD(output.format),
     .help = "how to print tables; folded is for flame graphs"},
    {.name = "format",
     .commands = FOR_EXPORT,
     .shared = true,
     .kind = &value_format,
     .field = FIELD(output.format),
     .help = "csv for events, json for a trace"},
    {.name = "table",
     .commands = FOR_READERS,
     .shared = true,
     .kind = &value_text,
     .value_name = "NAME",
     .field = FIELD(output.table),
     .help = "the one table that CSV, or time's text, prints"},
    {.name = "top",
     .commands = FOR_READERS,
     .shared = true,
     .kind = &value_count,
     .value_name = "N",
     .field = FIELD(output.top),
     .help = "rows of a ranked table; 0 for all (default: up to 15 in text)"},
    {.name = "device",
     .commands = FOR_READERS,
     .shared = true,
     .kind = &value_text,
     .value_name = "LIST",
     .field = FIELD(input.devices),
     .help = "only these devices: cpu, shared, pinned, gpu, cuda:1, ..."},
    {.name = "counter",
     .commands = FOR_READERS & ~(unsigned)FOR_TIME,
     .shared = true,
     .kind = &value_counters,
     .value_name = "NAME:KEY",
     .field = FIELD(input.counters),
     .help = "read memory from args.KEY of events called NAME; repeatable"},
    {.name = "ranks",
     .commands = FOR_READERS,
     .shared = true,
     .field = FIELD(input.ranks),
     .help = "a folder's files, or the files given, are one job"},
    {.name = "cycle",
     .commands = FOR_READERS,
     .shared = true,
     .kind = &value_cycle,
     .value_name = "first|last|N",
     .field = FIELD(input.cycle),
     .help = "only this cycle of each worker, counted from 1"},
    {.name = "from",
     .commands = FOR_READERS,
     .shared = true,
     .kind = &value_time,
     .value_name = "TIME",
     .field = FIELD(input.window.from),
     .help = "only from this time on, such as 200ms"},
    {.name = "to",
     .commands = FOR_READERS,
     .shared = true,
     .kind = &value_time,
     .value_name = "TIME",
     .field = FIELD(input.window.to),
     .help = "only up to this time, such as 1.5s"},
    {.name = "step",
     .commands = FOR_READERS,
     .shared = true,
     .kind = &value_count,
     .value_name = "N",
     .field = FIELD(input.window.step),
     .help = "only the span ProfilerStep#N"},
    {.name = "within",
     .commands = FOR_READERS,
     .shared = true,
     .kind = &value_text,
     .value_name = "PATTERN",
     .field = FIELD(input.window.within),
     .help = "only the first host span that matches"},
    {.name = "label",
     .commands = FOR_READERS,
     .shared = true,
     .kind = &value_texts,
     .value_name = "TEXT",
     .field = FIELD(input.labels),
     .help = "a run's label; give it once for each run or folder"},
    {.name = "traces-dir",
     .commands = FOR_READERS,
     .shared = true,
     .kind = &value_text,
     .value_name = "DIR",
     .field = FIELD(input.traces_folder),
     .help = "also look for RUNS here (default: traces)"},
    {.name = "jobs",
     .letter = 'j',
     .commands = FOR_READERS,
     .shared = true,
     .kind = &value_positive,
     .value_name = "N",
     .field = FIELD(input.threads),
     .help = "threads or processes (default: the cores, up to 8)"},
    {.name = "reader",
     .commands = FOR_READERS,
     .shared = true,
     .kind = &value_reader,
     .field = FIELD(input.reader),
     .help = "sax sends every event through yajl"},
    {.name = "strict",
     .commands = FOR_READERS,
     .shared = true,
     .field = FIELD(strict),
     .help = "refuse a trace with any damage"},
    {.name = "quiet",
     .letter = 'q',
     .commands = FOR_READERS,
     .shared = true,
     .field = FIELD(quiet),
     .help = "no progress and no notes; warnings stay"},
    {.name = "help",
     .letter = 'h',
     .commands = FOR_ALL,
     .shared = true,
     .field = FIELD(help),
     .help = "show this help"},
    {.name = "version",
     .letter = 'V',
     .commands = FOR_ALL,
     .shared = true,
     .field = FIELD(version),
     .help = "show the version, libraries and instruction set"},
    {0},
};

const struct option_row *options_find(const char *name, unsigned commands)
{
    for (const struct option_row *row = option_rows; row->name; row++)
        if (strcmp(row->name, name) == 0 && (row->commands & commands))
            return row;
    return NULL;
}

void options_write_value_name(const struct option_row *row, struct buffer *out)
{
    if (row->value_name) {
        buffer_add(out, row->value_name);
        return;
    }
    for (const struct value_choice *choice = row->kind->choices; choice->word; choice++) {
        if (choice != row->kind->choices)
            buffer_add(out, "|");
        buffer_add(out, choice->word);
    }
}
