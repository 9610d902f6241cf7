#include "cli/options.h"

#include "base/text.h"
#include "base/units.h"

#include <stddef.h>

static bool parse_text(const struct option_row *row, char *text, void *target)
{
    (void)row;
    *(char **)target = text;
    return *text;
}

static bool parse_another(const struct option_row *row, char *text, void *target)
{
    return parse_text(row, text, ARRAY_PUSH(*(word_list *)target));
}

static bool parse_choice(const struct option_row *row, char *text, void *target)
{
    int place = 0;
    for (const char *choice = row->value; *choice; place++) {
        size_t length = strcspn(choice, "|");
        if (slice_is((struct slice){choice, length}, text)) {
            *(int *)target = place;
            return true;
        }
        choice += length + (choice[length] == '|');
    }
    return false;
}

static bool parse_count(const struct option_row *row, char *text, void *target)
{
    (void)row;
    return decimal_integer(slice_of(text), target) && *(int64_t *)target >= 0;
}

static bool parse_jobs(const struct option_row *row, char *text, void *target)
{
    return parse_count(row, text, target) && *(int64_t *)target >= 1;
}

static bool parse_dpi(const struct option_row *row, char *text, void *target)
{
    return parse_count(row, text, target) && *(int64_t *)target >= 20 && *(int64_t *)target <= 1200;
}

static bool parse_real(struct slice text, double *value)
{
    int64_t millionths = 0;
    bool ok = decimal_scaled(text, 6, &millionths) && millionths > 0;
    *value = (double)millionths / 1e6;
    return ok;
}

static bool parse_samples(const struct option_row *row, char *text, void *target)
{
    (void)row;
    return parse_real(slice_of(text), target);
}

static bool parse_size(const struct option_row *row, char *text, void *target)
{
    (void)row;
    struct picture *picture = target;
    const char *cross = strpbrk(text, "xX,");
    return cross && parse_real(slice_between(text, cross), &picture->width) &&
           parse_real(slice_of(cross + 1), &picture->height) && picture->width >= 4 &&
           picture->height >= 2.5 && MAXIMUM(picture->width, picture->height) <= 60;
}

static bool parse_time(const struct option_row *row, char *text, void *target)
{
    (void)row;
    return units_parse_time(text, target);
}

static bool parse_bytes(const struct option_row *row, char *text, void *target)
{
    (void)row;
    return units_parse_bytes(text, target);
}

static bool parse_moment(const struct option_row *row, char *text, void *target)
{
    static const char *const names[] = {[AT_PEAK] = "peak", [AT_END] = "end", [AT_FAILURE] = "oom"};
    struct moment *moment = target;
    for (moment->kind = AT_PEAK; moment->kind < AT_TIME; moment->kind++)
        if (strcmp(text, names[moment->kind]) == 0)
            return true;
    return parse_time(row, text, &moment->time);
}

static bool parse_increase(const struct option_row *row, char *text, void *target)
{
    struct limits *limits = target;
    limits->increase_bytes = limits->increase_millionths = UNKNOWN;
    if (text_ends(text, "%"))
        return decimal_scaled((struct slice){text, strlen(text) - 1}, 6, &limits->increase_millionths) &&
               limits->increase_millionths >= 0;
    /* A bare 5 could as well mean 5%. */
    bool bare = !text[strspn(text, "0123456789.")] && strcmp(text, "0") != 0;
    return !bare && parse_bytes(row, text, &limits->increase_bytes);
}

const char *options_expected(const struct option_row *row)
{
    static const struct {
        option_parser *parse;
        const char *expected;
    } kinds[] = {
        {parse_count, "a whole number, 0 or more"},
        {parse_jobs, "a whole number, 1 or more"},
        {parse_dpi, "a whole number from 20 to 1200"},
        {parse_samples, "a number above 0"},
        {parse_size, "WIDTHxHEIGHT in inches, from 4x2.5 to 60x60"},
        {parse_time, "a time with its unit, such as 1.5s or 200ms"},
        {parse_bytes, "a size such as 70GiB or 512MiB"},
        {parse_moment, "peak, end, oom, or a time such as 1.5s"},
        {parse_increase, "a percentage such as 2%, or a size such as 100MiB"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].parse == row->parse)
            return kinds[i].expected;
    return row->value;
}

#define AT(field) offsetof(struct args, field)
#define FOR_CHARTS (FOR_PLOT | FOR_EXPLAIN | FOR_TIME)

const struct option_row option_rows[] = {
    {"output", 'o', FOR_PLOT | FOR_EXPLAIN, "FILE", parse_text, AT(output.file),
     "write the picture to FILE (.png, .svg or .pdf)"},
    {"output", 'o', FOR_EXPORT, "FILE", parse_text, AT(output.file),
     "write to FILE (.csv or .json, each also .gz)"},
    {"output-dir", 0, FOR_PLOT, "DIR", parse_text, AT(output.folder),
     "write EXPERIMENT.png into DIR (default: output)"},
    {"output-dir", 0, FOR_EXPORT, "DIR", parse_text, AT(output.folder), "write a file for each run into DIR"},
    {"compress", 0, FOR_EXPORT, NULL, NULL, AT(output.compress), "gzip the files of --output-dir"},
    {"around-peak", 0, FOR_EXPORT, "TIME", parse_time, AT(around_peak),
     "keep every event from TIME before the peak to TIME after"},
    {"split", 0, FOR_PLOT, "device|run", parse_choice, AT(chart.split),
     "give each device or run its own axis and scale"},
    {"reserved", 0, FOR_PLOT, NULL, NULL, AT(chart.reserved), "also draw what the allocator has reserved"},
    {"relative", 0, FOR_PLOT, NULL, NULL, AT(relative), "subtract each device's baseline"},
    {"x", 0, FOR_PLOT, "time|step|events", parse_choice, AT(chart.axis),
     "line runs up by time (default), step or allocation count"},
    {"mark", 0, FOR_PLOT, "PATTERN", parse_text, AT(chart.mark),
     "shade and name the first run's matching spans"},
    {"at", 0, FOR_EXPLAIN, "peak|end|oom|TIME", parse_moment, AT(at),
     "the moment to explain (default: peak)"},
    {"by", 0, FOR_EXPLAIN | FOR_STEPS, "op|outer-op|phase|module|frame|stack", parse_choice, AT(by),
     "who owns a block (default: frame, or op without stacks)"},
    {"blocks", 0, FOR_EXPLAIN, NULL, NULL, AT(blocks),
     "list single blocks with age, operator and input shapes"},
    {"span", 0, FOR_STEPS, "PATTERN", parse_text, AT(span), "use the matching host spans in place of steps"},
    {"span", 0, FOR_COMPARE, "PATTERN", parse_text, AT(span), "also compare each matching span name"},
    {"reference", 0, FOR_COMPARE, "FILE", parse_text, AT(reference),
     "compare against a saved `summary --format json`"},
    {"max-increase", 0, FOR_COMPARE, "LIMIT", parse_increase, AT(limits),
     "fail if a peak grew by more than 2%, 100MiB, ..."},
    {"max-peak", 0, FOR_COMPARE, "SIZE", parse_bytes, AT(limits.peak), "fail if a peak is above SIZE"},
    {"ignore-below", 0, FOR_COMPARE, "SIZE", parse_bytes, AT(limits.ignore_below),
     "never fail an increase under SIZE (default: 1MiB)"},
    {"relative", 0, FOR_COMPARE, NULL, NULL, AT(relative), "apply the limits to the rise above the baseline"},
    {"samples", 0, FOR_COMPARE, "N", parse_samples, AT(samples),
     "samples per step (or per run), to report throughput"},
    {"rules", 0, FOR_TIME, "FILE", parse_text, AT(time.rules),
     "name categories and sections by lines PATTERN = LABEL"},
    {"name", 0, FOR_TIME, "PATTERN", parse_another, AT(time.names),
     "keep only matching operators; repeatable"},
    {"kernels", 0, FOR_TIME, NULL, NULL, AT(time.kernels), "name GPU time after kernels, not operators"},
    {"all", 0, FOR_TIME, NULL, NULL, AT(time.all), "list every record of a timings log, not just the last"},
    {"charts", 0, FOR_TIME, "DIR", parse_text, AT(time.charts), "draw bars and pies into DIR"},
    {"image-format", 0, FOR_PLOT | FOR_TIME, "png|svg|pdf", parse_choice, AT(chart.format),
     "the format of pictures in a folder (default: png)"},
    {"size", 0, FOR_CHARTS, "WxH", parse_size, AT(chart.picture),
     "in inches (default: 12 wide, and as high as needed)"},
    {"dpi", 0, FOR_CHARTS, "N", parse_dpi, AT(chart.dpi), "pixels per inch (default: 150)"},
    {"title", 0, FOR_CHARTS, "TEXT", parse_text, AT(chart.title),
     "the picture's title (default: the experiment)"},

    {"format", 0, FOR_ALL & ~FOR_EXPLAIN & ~FOR_EXPORT, "text|markdown|csv|json", parse_choice,
     AT(output.format), "how to print tables (default: text)"},
    {"format", 0, FOR_EXPLAIN, "text|markdown|csv|json|folded", parse_choice, AT(output.format),
     "how to print tables; folded is for flame graphs"},
    {"format", 0, FOR_EXPORT, "text|markdown|csv|json", parse_choice, AT(output.format),
     "csv for events, json for a trace; others change nothing"},
    {"table", 0, FOR_ALL, "NAME", parse_text, AT(output.table),
     "the table that CSV prints (default: the first)"},
    {"top", 0, FOR_ALL, "N", parse_count, AT(output.top),
     "rows of a ranked table; 0 for all (default: 15 in text)"},
    {"device", 0, FOR_ALL, "LIST", parse_text, AT(input.devices),
     "only these devices: cpu, gpu, cuda, cuda:1, ..."},
    {"from", 0, FOR_ALL, "TIME", parse_time, AT(input.window.from), "only from this time on, such as 200ms"},
    {"to", 0, FOR_ALL, "TIME", parse_time, AT(input.window.to), "only up to this time, such as 1.5s"},
    {"step", 0, FOR_ALL, "N", parse_count, AT(input.window.step), "only the span ProfilerStep#N"},
    {"within", 0, FOR_ALL, "PATTERN", parse_text, AT(input.window.within),
     "only the first host span that matches"},
    {"label", 0, FOR_ALL, "TEXT", parse_another, AT(input.labels),
     "a run's label; give it once for each run"},
    {"traces-dir", 0, FOR_ALL, "DIR", parse_text, AT(input.traces_folder),
     "also look for folders here (default: traces)"},
    {"jobs", 'j', FOR_ALL, "N", parse_jobs, AT(input.jobs),
     "threads or workers (default: the cores, up to 8)"},
    {"reader", 0, FOR_ALL, "fast|sax", parse_choice, AT(input.reader), "sax sends every event through yajl"},
    {"strict", 0, FOR_ALL, NULL, NULL, AT(strict), "refuse a trace with any damage"},
    {"quiet", 'q', FOR_ALL, NULL, NULL, AT(quiet), "no progress and no notes; warnings stay"},
    {"help", 'h', FOR_ALL, NULL, NULL, AT(help), "show this help"},
    {"version", 'V', FOR_ALL, NULL, NULL, AT(version), "show the version, libraries and instruction set"},
    {0},
};

struct args options_defaults(void)
{
    return (struct args){
        .input = {.traces_folder = "traces", .window = {UNKNOWN, UNKNOWN, UNKNOWN, NULL}, .jobs = UNKNOWN},
        .output = {.format = FORMAT_DEFAULT, .top = UNKNOWN},
        .chart = {.format = -1, .picture = {.width = 12}, .dpi = 150, .split = SPLIT_NONE},
        .by = BY_DEFAULT,
        .limits = {UNKNOWN, UNKNOWN, UNKNOWN, MIB, false},
        .around_peak = UNKNOWN,
    };
}

void options_free(struct args *args)
{
    free(args->operands.items);
    free(args->input.labels.items);
    free(args->time.names.items);
}
