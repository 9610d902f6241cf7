#include "formats/chrome/counters/samples.h"

#include "base/decimal.h"
#include "base/text.h"
#include "base/unknown.h"
#include "formats/chrome/values.h"
#include "model/builder.h"
#include "json/tree.h"

#include <stdlib.h>
#include <string.h>

/* The first byte of a series in a table. Its three texts follow, with a NUL between them. */
enum { MARK_OF_EXPORTED = 'e', MARK_OF_OTHERS = 'o' };

/* An event in which samples are looked for. */
struct candidate {
    struct batch *batch;
    const struct fields *fields;
    struct slice text;
    uint64_t offset;
    yajl_val tree; /* NULL until it is needed */
};

static yajl_val tree_of(struct candidate *event)
{
    if (!event->tree)
        event->tree = json_tree_parse(event->text);
    return event->tree;
}

/* A key can itself hold dots, as TensorFlow's names do, so each part is tried with those that follow it. */
static yajl_val find_member(yajl_val object, struct slice key)
{
    if (!YAJL_IS_OBJECT(object))
        return NULL;
    for (size_t i = 0; i < object->u.object.len; i++) {
        const char *name = object->u.object.keys[i];
        if (slice_is(key, name))
            return object->u.object.values[i];
        if (!slice_starts(key, name) || key.data[strlen(name)] != '.')
            continue;
        yajl_val inner = find_member(object->u.object.values[i], slice_after(key, strlen(name) + 1));
        if (inner)
            return inner;
    }
    return NULL;
}

static yajl_val find_argument(struct candidate *event, struct slice key)
{
    return find_member(json_tree_member(tree_of(event), "args"), key);
}

/* To the nearest byte. */
static bool read_bytes(yajl_val value, int64_t unit, int64_t *bytes)
{
    enum { DECIMALS = 6, SCALE = 1000000 };
    if (unit == 0)
        return decimal_scaled(json_tree_text(value), 0, bytes) && llabs(*bytes) <= BUILDER_LARGEST_SIZE;
    int64_t scaled;
    if (!decimal_scaled(json_tree_text(value), DECIMALS, &scaled))
        return false;
    *bytes = scaled / SCALE * unit + (scaled % SCALE * unit + SCALE / 2) / SCALE;
    return true;
}

/* Series */

struct counter_series samples_series(const struct names *table, uint32_t number)
{
    const char *key = names_text(table, number);
    struct counter_series series = {.is_exported = key[0] == MARK_OF_EXPORTED, .device = key + 1};
    series.process = series.device + strlen(series.device) + 1;
    series.instance = series.process + strlen(series.process) + 1;
    return series;
}

static uint32_t add_series(struct batch *batch, struct counter_series series)
{
    struct buffer *key = &batch->scratch;
    key->length = 0;
    buffer_add_byte(key, series.is_exported ? MARK_OF_EXPORTED : MARK_OF_OTHERS);
    buffer_append(key, series.device, strlen(series.device) + 1);
    buffer_append(key, series.process, strlen(series.process) + 1);
    buffer_add(key, series.instance);
    return names_add(&batch->series, buffer_slice(key));
}

void samples_write_device_name(const char *choice, char *name)
{
    /* A key that only repeats the name is left out, so that it is the device of TensorFlow's rule. */
    struct slice whole = slice_of(choice);
    struct slice half = {.data = choice, .length = whole.length / 2};
    bool repeats = choice[half.length] == ':' && slice_equals(half, slice_after(whole, half.length + 1));
    device_write_counter_name(repeats ? half : whole, name);
}

/* Samples */

/* Returns false if the event lacks the key. The counter then keeps its last value, as in any viewer. */
static bool take_sample(struct candidate *event, const struct counter_rule *rule, const char *device)
{
    struct slice key = rule->key ? slice_of(rule->key) : fields_get(event->fields, FIELD_NAME);
    yajl_val level = find_argument(event, key);
    if (!level)
        return false;
    struct record sample = {.kind = RECORD_MEMORY, .memory.reserved = UNKNOWN};
    if (!read_bytes(level, rule->unit, &sample.memory.total) ||
        !values_parse_time(fields_get(event->fields, FIELD_TS), &sample.time)) {
        incidents_add(&event->batch->counts.lost_samples, 1, event->offset);
        return true;
    }
    int64_t reserved;
    if (rule->reserved_key && read_bytes(find_argument(event, slice_of(rule->reserved_key)), 0, &reserved))
        sample.memory.reserved = reserved;
    int64_t change;
    if (rule->change_key && read_bytes(find_argument(event, slice_of(rule->change_key)), 0, &change))
        sample.memory.bytes = change;
    if (sample.time == 0)
        incidents_add(&event->batch->counts.untimed_samples, 1, event->offset);

    struct counter_series series = {
        .device = device,
        .process = json_tree_member_text(event->tree, "pid").data,
        .instance = json_tree_member_text(event->tree, rule->is_per_thread ? "tid" : "id").data,
        .is_exported = rule == producers_export_rule,
    };
    sample.memory.address = add_series(event->batch, series);
    batch_add_record(event->batch, BATCH_SAMPLES, &sample);
    return true;
}

static bool take_known(struct candidate *event, const struct counter_rule *rule)
{
    struct slice wanted = fields_get(event->fields, FIELD_NAME);
    if (rule->device)
        wanted = slice_of(rule->device);
    if (rule->device_key)
        wanted = json_tree_text(find_argument(event, slice_of(rule->device_key)));
    char device[DEVICE_NAME_SIZE];
    /* An export's names have their hash and their number already. */
    if (rule == producers_export_rule && wanted.length > 0 && wanted.length < sizeof device)
        text_copy_fitting(device, sizeof device, json_tree_member_text(tree_of(event), "name").data);
    else
        device_write_counter_name(wanted, device);
    return take_sample(event, rule, device);
}

/* The KEY of a NAME:KEY that has the event's name; else NULL. Both parts can hold colons. */
static const char *chosen_key(const char *choice, const struct fields *fields)
{
    struct slice name = fields_get(fields, FIELD_NAME);
    if (strlen(choice) <= name.length || choice[name.length] != ':')
        return NULL;
    return memcmp(choice, name.data, name.length) == 0 ? choice + name.length + 1 : NULL;
}

static void take_chosen(struct candidate *event, const struct counter_choice *choice)
{
    for (size_t i = 0; i < choice->count; i++) {
        struct counter_rule rule = {
            .key = chosen_key(choice->texts[i], event->fields),
            .is_per_thread = fields_type(event->fields) != 'C',
        };
        if (!rule.key)
            continue;
        char device[DEVICE_NAME_SIZE];
        samples_write_device_name(choice->texts[i], device);
        take_sample(event, &rule, device);
    }
}

/* Only the first event of each name in a batch is looked at. */
static void list_keys(struct candidate *event)
{
    struct batch *batch = event->batch;
    struct slice name = fields_get(event->fields, FIELD_NAME);
    uint32_t count = names_count(&batch->listed_events);
    if (count == MOST_LISTED_COUNTERS || names_add(&batch->listed_events, name) < count)
        return;
    yajl_val args = json_tree_member(tree_of(event), "args");
    if (!YAJL_IS_OBJECT(args))
        return;
    for (size_t i = 0; i < args->u.object.len; i++) {
        batch->scratch.length = 0;
        text_repair(&batch->scratch, name);
        buffer_add(&batch->scratch, ":");
        text_repair(&batch->scratch, slice_of(args->u.object.keys[i]));
        names_add(&batch->listed_counters, buffer_slice(&batch->scratch));
    }
}

bool samples_take(struct batch *batch, const struct read_options *options, const struct fields *fields,
                  struct slice text, uint64_t offset)
{
    struct candidate event = {.batch = batch, .fields = fields, .text = text, .offset = offset};
    const struct counter_rule *rule = producers_may_have_rule(fields) ? producers_find_rule(fields) : NULL;
    bool is_known = false;
    /* Paddle's events must be told from damaged ones of PyTorch's, whatever is wanted. */
    if (rule && fields_name_memory(fields))
        is_known = find_argument(&event, slice_of(rule->key)) != NULL;

    if (options->wants & WANT_MEMORY) {
        if (rule && (options->counters.count == 0 || rule == producers_export_rule))
            is_known = take_known(&event, rule);
        take_chosen(&event, &options->counters);
        if (fields_type(fields) == 'C' && rule != producers_export_rule)
            list_keys(&event);
    }
    yajl_tree_free(event.tree);
    return is_known;
}

void samples_count_damaged(struct batch *batch, const struct counter_choice *choice,
                           const struct fields *fields, uint64_t offset)
{
    bool may_be_sample = producers_may_have_rule(fields) || fields_type(fields) == '\0';
    for (size_t i = 0; i < choice->count; i++)
        if (chosen_key(choice->texts[i], fields))
            may_be_sample = true;
    if (may_be_sample)
        incidents_add(&batch->counts.lost_samples, 1, offset);
}
