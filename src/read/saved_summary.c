#include "read/saved_summary.h"

#include "base/decimal.h"
#include "read/chrome/sax.h"

#include <inttypes.h>

#define ADVICE "save one with `tracepeak summary RUNS --format json`"

static bool take_size(yajl_val row, const char *key, int64_t *size)
{
    return decimal_integer(sax_text(sax_member(row, key)), size) && llabs(*size) < INT64_C(1) << 62;
}

static bool take_row(yajl_val row, saved_summary *saved)
{
    struct slice experiment = sax_text(sax_member(row, "experiment")), run = sax_text(sax_member(row, "run")),
                 name = sax_text(sax_member(row, "device"));
    yajl_val complete = sax_member(row, "complete");
    struct saved_device device = {.complete = !YAJL_IS_FALSE(complete)};
    if (!name.length || !take_size(row, "peak_bytes", &device.peak) ||
        !take_size(row, "baseline_bytes", &device.baseline))
        return false;
    device.experiment = alloc_text(experiment.data);
    device.run = alloc_text(run.data);
    device.device = alloc_text(name.data);
    *ARRAY_PUSH(*saved) = device;
    return true;
}

static bool take_document(yajl_val document, saved_summary *saved, struct error *error)
{
    int64_t schema;
    yajl_val rows = sax_member(document, "devices");
    if (!decimal_integer(sax_text(sax_member(document, "schema")), &schema) || schema < 1)
        return error_set_joined(error, "it is not a saved summary; " ADVICE);
    if (schema > SAVED_SCHEMA)
        return error_set_joined(
            error, "it has schema %" PRId64 ", and this version reads up to %d; use a newer tracepeak",
            schema, SAVED_SCHEMA);
    if (!YAJL_IS_ARRAY(rows) || !rows->u.array.len)
        return error_set_joined(error, "it has no rows of devices; " ADVICE);
    for (size_t i = 0; i < rows->u.array.len; i++)
        if (!take_row(rows->u.array.values[i], saved))
            return error_set_joined(
                error, "row %zu of its devices lacks device, baseline_bytes or peak_bytes; " ADVICE, i + 1);
    return true;
}

bool saved_parse(struct slice text, saved_summary *saved, struct error *error)
{
    yajl_val document = sax_tree(text_trim(text));
    bool ok = document ? take_document(document, saved, error)
                       : error_set_joined(error, "it is not valid JSON; " ADVICE);
    yajl_tree_free(document);
    return ok;
}

void saved_free(saved_summary *saved)
{
    ARRAY_EACH (device, *saved) {
        free(device->experiment);
        free(device->run);
        free(device->device);
    }
    free(saved->items);
}
