#include "formats/saved_summary.h"

#include "base/decimal.h"
#include "base/text_match.h"
#include "base/unknown.h"
#include "model/device.h"
#include "model/lacks.h"
#include "json/tree.h"

#include <inttypes.h>
#include <stdlib.h>

/* Sizes stay below this on either side of 0, so that their differences fit in 64 bits. */
#define SIZE_BOUND (INT64_C(1) << 62)

enum { FIRST_SCHEMA = 1 };

static void advise_saving(struct error *error)
{
    error_advise(error, "save one with `tracepeak summary RUNS --format json`");
}

static bool read_size(yajl_val row, const char *key, int64_t *size)
{
    if (!decimal_integer(json_tree_member_text(row, key), size))
        return false;
    return *size > -SIZE_BOUND && *size < SIZE_BOUND;
}

/* Returns UNKNOWN unless the row has a whole number under that key. */
static int64_t optional_number(yajl_val row, const char *key)
{
    int64_t number;
    return read_size(row, key, &number) ? number : UNKNOWN;
}

/* Returns 0 unless the row has a count under that key. Counts are capped, so that their sum cannot
 * overflow. */
static int64_t optional_count(yajl_val row, const char *key)
{
    int64_t count = optional_number(row, key);
    return MINIMUM(MAXIMUM(count, 0), INT32_MAX);
}

/* Older summaries have no "lacks" column, but two kinds of missing data show in their other columns. */
static unsigned find_lacks(yajl_val row)
{
    yajl_val lacks = json_tree_member(row, "lacks");
    if (lacks)
        return lacks_parse(json_tree_text(lacks));
    yajl_val duration = json_tree_member(row, "duration_ns");
    if (optional_number(row, "events") == 0 && YAJL_IS_NULL(duration))
        return LACK_HISTORY;
    yajl_val absolute = json_tree_member(row, "absolute");
    struct device_key key;
    bool is_gpu =
        device_parse_name(json_tree_member_text(row, "device").data, &key) && device_is_accelerator(key);
    return is_gpu && YAJL_IS_FALSE(absolute) ? LACK_GPU_TOTALS : 0;
}

static char *copy_text(yajl_val row, const char *key)
{
    return alloc_text(json_tree_member_text(row, key).data);
}

static bool read_row(yajl_val row, saved_summary *saved)
{
    struct saved_device device = {0};
    struct slice name = json_tree_member_text(row, "device");
    if (name.length == 0)
        return false;
    if (!read_size(row, "peak_bytes", &device.peak))
        return false;
    if (!read_size(row, "baseline_bytes", &device.baseline))
        return false;

    yajl_val complete = json_tree_member(row, "complete");
    device.complete = !YAJL_IS_FALSE(complete);
    device.failures = optional_count(row, "oom_events");
    device.peak_reserved = optional_number(row, "peak_reserved_bytes");
    device.first_reserved =
        unknown_difference(device.peak_reserved, optional_number(row, "reserved_rise_bytes"));
    device.rank = optional_number(row, "rank");
    device.cycles = optional_number(row, "cycles");
    device.world_size = optional_number(row, "world_size");
    device.job = copy_text(row, "job");
    device.worker = copy_text(row, "worker");
    device.product = copy_text(row, "device_name");
    yajl_val rerun = json_tree_member(row, "rerun");
    device.is_rerun = YAJL_IS_TRUE(rerun);
    device.window = copy_text(row, "window");
    device.cycle = optional_number(row, "cycle");
    device.other_failures = optional_count(row, "other_oom_events");
    device.recorded_steps = optional_count(row, "recorded_steps");
    device.lacks = find_lacks(row);
    device.experiment = copy_text(row, "experiment");
    device.run = copy_text(row, "run");
    device.device = alloc_text(name.data);
    *ARRAY_PUSH(*saved) = device;
    return true;
}

/* Version 1.0 saved no jobs. If an experiment starts with runs of different ranks, they form one job. */
static void join_ranks(saved_summary *saved, size_t first)
{
    const struct saved_device *leader = &saved->items[first];
    size_t end = first + 1;
    for (; end < saved->count; end++) {
        const struct saved_device *row = &saved->items[end];
        bool goes_on = row->rank > row[-1].rank || strcmp(row->run, row[-1].run) == 0;
        if (!goes_on || strcmp(row->experiment, leader->experiment) != 0)
            break;
    }
    if (leader->job[0] != '\0' || leader->rank == UNKNOWN || saved->items[end - 1].rank == leader->rank)
        return;
    for (struct saved_device *row = &saved->items[first]; row < &saved->items[end]; row++) {
        free(row->job);
        free(row->worker);
        row->job = alloc_text(row->experiment);
        row->worker = alloc_text(row->run);
    }
}

static bool check_schema(yajl_val document, struct error *error)
{
    int64_t schema;
    bool has_schema = decimal_integer(json_tree_member_text(document, "schema"), &schema);
    if (!has_schema || schema < FIRST_SCHEMA) {
        error_set(error, "it is not a saved summary");
        advise_saving(error);
        return false;
    }
    if (schema > SAVED_SCHEMA) {
        error_set(error, "it has schema %" PRId64 ", and this version reads up to %d", schema, SAVED_SCHEMA);
        error_advise(error, "use a newer tracepeak");
        return false;
    }
    return true;
}

static bool read_document(yajl_val document, saved_summary *saved, struct error *error)
{
    if (!check_schema(document, error))
        return false;

    /* The JSON of the other commands has a schema too, and so gets this far. */
    yajl_val rows = json_tree_member(document, "devices");
    if (!YAJL_IS_ARRAY(rows) || rows->u.array.len == 0) {
        error_set(error, "it has no rows of devices");
        advise_saving(error);
        return false;
    }
    for (size_t i = 0; i < rows->u.array.len; i++) {
        if (!read_row(rows->u.array.values[i], saved)) {
            error_set(error, "row %zu of its devices lacks device, baseline_bytes or peak_bytes", i + 1);
            advise_saving(error);
            return false;
        }
    }
    for (size_t i = 0; i < saved->count; i++)
        if (i == 0 || strcmp(saved->items[i].experiment, saved->items[i - 1].experiment) != 0)
            join_ranks(saved, i);
    return true;
}

bool saved_parse(struct slice text, saved_summary *saved, struct error *error)
{
    yajl_val document = json_tree_parse(text_trim(text));
    if (!document) {
        error_set(error, "it is not valid JSON");
        advise_saving(error);
        return false;
    }
    bool ok = read_document(document, saved, error);
    yajl_tree_free(document);
    return ok;
}

void saved_free(saved_summary *saved)
{
    ARRAY_EACH (device, *saved) {
        free(device->experiment);
        free(device->run);
        free(device->device);
        free(device->job);
        free(device->worker);
        free(device->product);
        free(device->window);
    }
    free(saved->items);
}
