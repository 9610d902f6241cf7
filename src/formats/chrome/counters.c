#include "formats/chrome/counters.h"

#include "base/alloc.h"
#include "base/decimal.h"
#include "base/order.h"
#include "base/short_list.h"
#include "base/text.h"
#include "base/text_match.h"
#include "base/units.h"
#include "base/unknown.h"
#include "formats/chrome/values.h"
#include "model/builder.h"
#include "json/members.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The counters of known producers */

#define PADDLE_EVENT                                                                                         \
    .name = "[memory]", .key = "current_allocated", .reserved_key = "current_reserved", .device_key = "place"

/* The first rule that matches an event is used. A rule for events that are not of type C must also be known
 * to counters_may_have_rule. */
static const struct counter_rule rules[] = {
    {.is_of_type_c = true,
     .category = COUNTERS_EXPORT_CATEGORY,
     .key = "allocated",
     .reserved_key = "reserved"},
    /* TensorFlow's timeline */
    {.is_of_type_c = true, .category = "Memory"},
    /* MXNet */
    {.is_of_type_c = true, .category = "Device Storage"},
    /* Ascend */
    {.is_of_type_c = true, .name = "APP/HBM", .key = "KB", .unit = KIB},
    {.is_of_type_c = true, .name = "Device/HBM", .key = "KB", .unit = KIB},
    /* Chrome's developer tools, in which each worker has a heap of its own */
    {.name = COUNTERS_DEVTOOLS_EVENT,
     .key = "data.jsHeapSizeUsed",
     .device = "jsHeapSizeUsed",
     .is_per_thread = true},
    /* Paddle. In its categories for reserved memory, the change is that of the reserved level. */
    {PADDLE_EVENT, .category = "Allocate", .change_key = "increase_bytes"},
    {PADDLE_EVENT, .category = "Free", .change_key = "increase_bytes"},
    {PADDLE_EVENT},
};

const struct counter_rule *const counters_export_rule = &rules[0];

static bool rule_matches(const struct counter_rule *rule, const struct fields *fields)
{
    if (rule->is_of_type_c && fields_type(fields) != 'C')
        return false;
    if (rule->category && !slice_is(fields_get(fields, FIELD_CAT), rule->category))
        return false;
    return !rule->name || slice_is(fields_get(fields, FIELD_NAME), rule->name);
}

const struct counter_rule *counters_find_rule(const struct fields *fields)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rule_matches(&rules[i], fields))
            return &rules[i];
    return NULL;
}

/* Finding the samples in an event */

/* This limits how many of a file's counters are remembered as choices for --counter. A message names far
 * fewer. */
enum { MOST_LISTED_COUNTERS = 256 };

/* One level over time. The texts are borrowed, and each has a NUL after it. */
struct counter_series {
    const char *device;   /* the name that it asks for, from device_write_counter_name */
    const char *process;  /* the "pid" */
    const char *instance; /* what tells it from others of its process: a "tid" or an "id"; may be empty */
    bool is_exported;     /* it is one of an export's own */
};

/* The first byte of a series in a table. Its three texts follow, with a NUL between them. */
enum { TAG_EXPORTED = 'e', TAG_OTHER = 'o' };

/* An event in which samples are looked for. */
struct candidate {
    struct batch *batch;
    const struct fields *fields;
    struct slice text;
    uint64_t offset;

    /* Its members as they are written, once `has_members`; empty if absent. */
    bool has_members;
    struct slice args;
    struct slice process;
    struct slice thread;
    struct slice id;

    struct buffer space; /* for one text with escapes */
};

/* The result is valid until the next call. */
static struct slice text_of(struct candidate *event, struct slice value)
{
    return json_scalar_text(value, &event->space);
}

static struct slice *member_named(struct candidate *event, struct slice key)
{
    if (slice_is(key, "args"))
        return &event->args;
    if (slice_is(key, "pid"))
        return &event->process;
    if (slice_is(key, "tid"))
        return &event->thread;
    return slice_is(key, "id") ? &event->id : NULL;
}

static void find_members(struct candidate *event)
{
    if (event->has_members)
        return;
    for (struct json_member member = {0}; json_next_member(event->text, &member);) {
        struct slice *kept = member_named(event, text_of(event, member.key));
        if (kept && kept->length == 0)
            *kept = member.value;
    }
    event->has_members = true;
}

/* A key can itself hold dots, as TensorFlow's names do, so each part is tried with those that follow it. */
static struct slice find_member(struct candidate *event, struct slice object, struct slice key)
{
    for (struct json_member member = {0}; json_next_member(object, &member);) {
        struct slice name = text_of(event, member.key);
        if (name.length > key.length || memcmp(name.data, key.data, name.length) != 0)
            continue;
        if (name.length == key.length)
            return member.value;
        if (key.data[name.length] != '.')
            continue;
        struct slice inner = find_member(event, member.value, slice_after(key, name.length + 1));
        if (inner.length > 0)
            return inner;
    }
    return slice_of("");
}

/* The value as it is written; empty if there is none. */
static struct slice find_argument(struct candidate *event, struct slice key)
{
    find_members(event);
    return find_member(event, event->args, key);
}

/* Reads a number in that unit, and rounds it to the nearest byte. */
static bool read_bytes(struct candidate *event, struct slice value, int64_t unit, int64_t *bytes)
{
    enum { DECIMALS = 6, SCALE = 1000000 };
    if (unit == 0)
        return decimal_scaled(text_of(event, value), 0, bytes) && llabs(*bytes) <= BUILDER_LARGEST_SIZE;
    int64_t scaled;
    if (!decimal_scaled(text_of(event, value), DECIMALS, &scaled))
        return false;
    *bytes = scaled / SCALE * unit + (scaled % SCALE * unit + SCALE / 2) / SCALE;
    return true;
}

/* The series with that number in a table such as a batch's `series`. It is valid until the table grows. */
static struct counter_series series_at(const struct names *table, uint32_t number)
{
    const char *key = names_text(table, number);
    struct counter_series series = {.is_exported = key[0] == TAG_EXPORTED, .device = key + 1};
    series.process = series.device + strlen(series.device) + 1;
    series.instance = series.process + strlen(series.process) + 1;
    return series;
}

static uint32_t intern_series(struct candidate *event, const struct counter_rule *rule, const char *device)
{
    struct buffer *key = &event->batch->scratch;
    key->length = 0;
    buffer_add_byte(key, rule == counters_export_rule ? TAG_EXPORTED : TAG_OTHER);
    buffer_append(key, device, strlen(device) + 1);
    buffer_add_slice(key, text_of(event, event->process));
    buffer_add_byte(key, '\0');
    buffer_add_slice(key, text_of(event, rule->is_per_thread ? event->thread : event->id));
    return names_add(&event->batch->series, buffer_slice(key));
}

/* Writes the name of the device that a NAME:KEY of --counter gives, into DEVICE_NAME_SIZE bytes. */
static void write_device_name(const char *choice, char *name)
{
    /* A key that only repeats the name is left out, so that it is the device of TensorFlow's rule. */
    struct slice whole = slice_of(choice);
    struct slice half = {.data = choice, .length = whole.length / 2};
    bool repeats = choice[half.length] == ':' && slice_equals(half, slice_after(whole, half.length + 1));
    device_write_counter_name(repeats ? half : whole, name);
}

/* Returns false if the event lacks the key. The counter then keeps its last value, as in any viewer. */
static bool add_sample(struct candidate *event, const struct counter_rule *rule, const char *device)
{
    struct slice key = rule->key ? slice_of(rule->key) : fields_get(event->fields, FIELD_NAME);
    struct slice level = find_argument(event, key);
    if (level.length == 0)
        return false;
    struct record sample = {.kind = RECORD_MEMORY, .memory.reserved = UNKNOWN};
    if (!read_bytes(event, level, rule->unit, &sample.memory.total) ||
        !values_parse_time(fields_get(event->fields, FIELD_TS), &sample.time)) {
        incidents_add(&event->batch->counts.lost_samples, 1, event->offset);
        return true;
    }
    int64_t reserved;
    if (rule->reserved_key &&
        read_bytes(event, find_argument(event, slice_of(rule->reserved_key)), 0, &reserved))
        sample.memory.reserved = reserved;
    int64_t change;
    if (rule->change_key && read_bytes(event, find_argument(event, slice_of(rule->change_key)), 0, &change))
        sample.memory.bytes = change;
    if (sample.time == 0)
        incidents_add(&event->batch->counts.untimed_samples, 1, event->offset);

    sample.memory.address = intern_series(event, rule, device);
    batch_add_record(event->batch, BATCH_SAMPLES, &sample);
    return true;
}

static bool add_known_sample(struct candidate *event, const struct counter_rule *rule)
{
    struct slice wanted = fields_get(event->fields, FIELD_NAME);
    if (rule->device)
        wanted = slice_of(rule->device);
    if (rule->device_key)
        wanted = text_of(event, find_argument(event, slice_of(rule->device_key)));
    char device[DEVICE_NAME_SIZE];
    /* An export's names have their hash and their number already. */
    if (rule == counters_export_rule && wanted.length > 0 && wanted.length < sizeof device)
        snprintf(device, sizeof device, "%.*s", (int)wanted.length, wanted.data);
    else
        device_write_counter_name(wanted, device);
    return add_sample(event, rule, device);
}

/* The KEY of a NAME:KEY that has the event's name; else NULL. Both parts can hold colons. */
static const char *chosen_key(const char *choice, const struct fields *fields)
{
    struct slice name = fields_get(fields, FIELD_NAME);
    if (strlen(choice) <= name.length || choice[name.length] != ':')
        return NULL;
    return memcmp(choice, name.data, name.length) == 0 ? choice + name.length + 1 : NULL;
}

static void add_chosen_samples(struct candidate *event, const struct counter_choice *choice)
{
    for (size_t i = 0; i < choice->count; i++) {
        struct counter_rule rule = {
            .key = chosen_key(choice->texts[i], event->fields),
            .is_per_thread = fields_type(event->fields) != 'C',
        };
        if (!rule.key)
            continue;
        char device[DEVICE_NAME_SIZE];
        write_device_name(choice->texts[i], device);
        add_sample(event, &rule, device);
    }
}

/* Lists the event's keys as choices for --counter. Only the first event of each name in a batch is looked
 * at. */
static void list_keys(struct candidate *event)
{
    struct batch *batch = event->batch;
    struct slice name = fields_get(event->fields, FIELD_NAME);
    uint32_t count = names_count(&batch->listed_events);
    if (count == MOST_LISTED_COUNTERS || names_add(&batch->listed_events, name) < count)
        return;
    find_members(event);
    for (struct json_member member = {0}; json_next_member(event->args, &member);) {
        batch->scratch.length = 0;
        text_repair(&batch->scratch, name);
        buffer_add(&batch->scratch, ":");
        text_repair(&batch->scratch, text_of(event, member.key));
        names_add(&batch->listed_counters, buffer_slice(&batch->scratch));
    }
}

bool counters_read_event(struct batch *batch, const struct read_options *options, const struct fields *fields,
                         struct slice text, uint64_t offset)
{
    struct candidate event = {.batch = batch, .fields = fields, .text = text, .offset = offset};
    const struct counter_rule *rule = counters_may_have_rule(fields) ? counters_find_rule(fields) : NULL;
    bool is_known = false;
    /* Paddle's events must be told from damaged ones of PyTorch's, whatever is wanted. */
    if (rule && fields_name_memory(fields))
        is_known = find_argument(&event, slice_of(rule->key)).length > 0;

    if (options->wants & WANT_MEMORY) {
        if (rule && (options->counters.count == 0 || rule == counters_export_rule))
            is_known = add_known_sample(&event, rule);
        add_chosen_samples(&event, &options->counters);
        if (fields_type(fields) == 'C' && rule != counters_export_rule)
            list_keys(&event);
    }
    buffer_free(&event.space);
    return is_known;
}

void counters_note_damaged_event(struct batch *batch, const struct counter_choice *choice,
                                 const struct fields *fields, uint64_t offset)
{
    bool may_be_sample = counters_may_have_rule(fields) || fields_type(fields) == '\0';
    for (size_t i = 0; i < choice->count; i++)
        if (chosen_key(choice->texts[i], fields))
            may_be_sample = true;
    if (may_be_sample)
        incidents_add(&batch->counts.lost_samples, 1, offset);
}

/* Collecting a file's samples */

enum { MOST_NAMED = 12 };

/* A second series of the same name gets this prefix and its number, as in "heap #2". */
#define ORDINAL_PREFIX " #"

/* A series that becomes a device. */
struct used_series {
    struct counter_series series;
    uint32_t number; /* among the collected series */
};

typedef ARRAY(struct used_series) used_series_list;

/* The device that one collected series goes to. */
struct destination {
    bool is_used;
    uint16_t device;
    int64_t level; /* UNKNOWN before its first sample */
};

void counters_collect(struct counter_samples *collected, struct batch *batch)
{
    record_list *samples = &batch->lists[BATCH_SAMPLES];
    ARRAY_EACH (sample, *samples) {
        struct slice series = names_slice(&batch->series, (uint32_t)sample->memory.address);
        sample->memory.address = names_add(&collected->series, series);
    }
    store_add(&collected->samples, samples->items, samples->count);
    for (uint32_t i = 0; i < names_count(&batch->listed_counters); i++)
        if (names_count(&collected->listed) < MOST_LISTED_COUNTERS)
            names_add(&collected->listed, names_slice(&batch->listed_counters, i));
}

/* Choosing the series that are memory */

/* An export has given its devices their numbers already. */
static bool is_device_of(const char *device, const char *choice)
{
    char name[DEVICE_NAME_SIZE];
    write_device_name(choice, name);
    if (!slice_starts(slice_of(device), name))
        return false;
    const char *rest = device + strlen(name);
    return *rest == '\0' || slice_starts(slice_of(rest), ORDINAL_PREFIX);
}

static bool is_chosen(const char *device, const struct counter_choice *choice)
{
    for (size_t i = 0; i < choice->count; i++)
        if (is_device_of(device, choice->texts[i]))
            return true;
    return choice->count == 0;
}

static int compare_series(const void *a, const void *b)
{
    const struct counter_series *first = &((const struct used_series *)a)->series;
    const struct counter_series *second = &((const struct used_series *)b)->series;
    if (strcmp(first->device, second->device) != 0)
        return text_compare_natural(first->device, second->device);
    if (strcmp(first->process, second->process) != 0)
        return text_compare_natural(first->process, second->process);
    return text_compare_natural(first->instance, second->instance);
}

static bool has_device_of(const used_series_list *used, const char *choice)
{
    ARRAY_EACH (one, *used)
        if (is_device_of(one->series.device, choice))
            return true;
    return false;
}

static void add_series_if_chosen(const struct counter_samples *collected, const struct counter_choice *choice,
                                 bool exported, used_series_list *used)
{
    for (uint32_t i = 0; i < names_count(&collected->series); i++) {
        struct counter_series series = series_at(&collected->series, i);
        if (series.is_exported == exported && is_chosen(series.device, choice))
            *ARRAY_PUSH(*used) = (struct used_series){.series = series, .number = i};
    }
}

/* An exported window has its source's events too, but only its own counters say how it starts. The caller
 * frees the items. */
static used_series_list list_series(const struct counter_samples *collected,
                                    const struct counter_choice *choice, struct builder *builder)
{
    used_series_list used = {0};
    bool is_export = false;
    for (uint32_t i = 0; i < names_count(&collected->series) && !is_export; i++)
        is_export = series_at(&collected->series, i).is_exported;
    add_series_if_chosen(collected, choice, is_export, &used);
    for (size_t i = 0; i < choice->count && is_export; i++) {
        if (has_device_of(&used, choice->texts[i]))
            continue;
        add_series_if_chosen(collected, &(struct counter_choice){.texts = &choice->texts[i], .count = 1},
                             false, &used);
        builder_add_damage(builder, DAMAGE_SUSPECTED, "it was exported for other counters",
                           "a further one lacks the level at which the window starts");
    }
    ARRAY_SORT(used, compare_series);
    return used;
}

static bool check_choice(const struct counter_samples *collected, const used_series_list *used,
                         const struct counter_choice *choice, struct error *error)
{
    for (size_t i = 0; i < choice->count; i++) {
        if (has_device_of(used, choice->texts[i]))
            continue;
        struct short_list names = {.most = MOST_NAMED};
        short_list_add_words(&names, &collected->listed);
        error_set(error, "no event has a number for --counter '%s'", choice->texts[i]);
        if (names.count > 0)
            error_advise(error, "its counters are %s", short_list_finish(&names));
        else
            error_advise(error, "give an event's name and a key of its args, or leave the option out");
        short_list_free(&names);
        return false;
    }
    return true;
}

/* Making a device of each series */

static bool is_named_like(const used_series_list *used, size_t place, size_t other)
{
    return other < used->count &&
           strcmp(used->items[place].series.device, used->items[other].series.device) == 0;
}

/* Series of one name are numbered, since their processes and threads are others in the next run. */
static bool add_devices(const used_series_list *used, struct destination *destinations,
                        struct builder *builder, struct error *error)
{
    struct short_list places = {.most = MOST_NAMED};
    /* A counter's own name may look like a numbered one. */
    struct names own_names = {0};
    ARRAY_EACH (one, *used)
        names_add(&own_names, slice_of(one->series.device));
    size_t ordinal = 0;
    bool added = true;
    for (size_t i = 0; i < used->count && added; i++) {
        const struct used_series *one = &used->items[i];
        char name[DEVICE_NAME_SIZE];
        if (i > 0 && is_named_like(used, i, i - 1)) {
            do {
                ordinal++;
                snprintf(name, sizeof name, "%s" ORDINAL_PREFIX "%zu", one->series.device, ordinal);
            } while (names_find(&own_names, slice_of(name)) != NAME_NONE);
        } else {
            ordinal = 1;
            snprintf(name, sizeof name, "%s", one->series.device);
        }
        if (ordinal > 1 || is_named_like(used, i, i + 1)) {
            const char *instance = one->series.instance;
            char *place =
                alloc_printf("'%s' is pid %s%s%s", name, one->series.process, *instance ? "/" : "", instance);
            short_list_add(&places, place);
            free(place);
        }

        destinations[one->number] = (struct destination){.is_used = true, .level = UNKNOWN};
        added = builder_add_counter(builder, name, &destinations[one->number].device, error);
    }
    if (places.count > 0)
        builder_add_note(builder, "several processes or threads have a counter of one name",
                         short_list_finish(&places));
    short_list_free(&places);
    names_free(&own_names);
    return added;
}

/* A first sample changes nothing unless it says so, and is then its device's baseline. */
static void add_samples(struct counter_samples *collected, struct destination *destinations, uint32_t thread,
                        bool zero_is_unknown, struct builder *builder)
{
    store_seal(&collected->samples);
    struct cursor *cursor = store_open_cursor(&collected->samples);
    for (const struct record *sample; (sample = cursor_next(cursor));) {
        struct destination *destination = &destinations[sample->memory.address];
        if (!destination->is_used || (sample->time == 0 && zero_is_unknown))
            continue;
        struct record event = *sample;
        event.device = destination->device;
        event.thread = thread;
        event.memory.address = 0;
        if (destination->level != UNKNOWN)
            event.memory.bytes = event.memory.total - destination->level;
        destination->level = event.memory.total;
        builder_add_record(builder, &event);
    }
    cursor_close(cursor);
}

static bool add_series(struct counter_samples *collected, const used_series_list *used, bool zero_is_unknown,
                       struct builder *builder, struct error *error)
{
    struct destination *destinations = alloc_zeroed(names_count(&collected->series), sizeof *destinations);
    bool added = add_devices(used, destinations, builder, error);
    if (added && used->count > 0) {
        /* The devices keep the processes apart, so the trace is not to be split by them. */
        struct thread_name name = {.process = slice_of(used->items[0].series.process),
                                   .thread = slice_of("0")};
        add_samples(collected, destinations, builder_add_thread(builder, name), zero_is_unknown, builder);
    }
    free(destinations);
    return added && store_check(&collected->samples, error);
}

bool counters_finish(struct counter_samples *collected, const struct counter_choice *choice,
                     bool zero_is_unknown, struct builder *builder, struct error *error)
{
    for (uint32_t i = 0; i < names_count(&collected->listed); i++)
        builder_list_counter(builder, names_slice(&collected->listed, i));

    used_series_list used = list_series(collected, choice, builder);
    bool added = check_choice(collected, &used, choice, error) &&
                 add_series(collected, &used, zero_is_unknown, builder, error);
    free(used.items);
    return added;
}

void counters_free(struct counter_samples *collected)
{
    store_free(&collected->samples);
    names_free(&collected->series);
    names_free(&collected->listed);
}
