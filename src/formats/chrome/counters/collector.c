#include "formats/chrome/counters/collector.h"

#include "base/order.h"
#include "base/short_list.h"
#include "base/text_match.h"
#include "base/unknown.h"
#include "formats/chrome/counters/samples.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED = 12 };

/* Before the number of a second series of one name. */
#define ORDINAL_MARK " #"

/* A series that becomes a device. */
struct used_series {
    struct counter_series series;
    uint32_t number; /* the collector's */
};

typedef ARRAY(struct used_series) used_series_list;

/* What becomes of one of the collector's series. */
struct destination {
    bool is_used;
    uint16_t device;
    int64_t level; /* UNKNOWN before its first sample */
};

void collector_take(struct collector *collector, struct batch *batch)
{
    record_list *samples = &batch->lists[BATCH_SAMPLES];
    ARRAY_EACH (sample, *samples) {
        struct slice series = names_slice(&batch->series, (uint32_t)sample->memory.address);
        sample->memory.address = names_add(&collector->series, series);
    }
    store_add(&collector->samples, samples->items, samples->count);
    for (uint32_t i = 0; i < names_count(&batch->listed_counters); i++)
        if (names_count(&collector->listed) < MOST_LISTED_COUNTERS)
            names_add(&collector->listed, names_slice(&batch->listed_counters, i));
}

/* Which series count */

/* An export has given its devices their numbers already. */
static bool is_device_of(const char *device, const char *choice)
{
    char name[DEVICE_NAME_SIZE];
    samples_write_device_name(choice, name);
    if (!slice_starts(slice_of(device), name))
        return false;
    const char *rest = device + strlen(name);
    return *rest == '\0' || slice_starts(slice_of(rest), ORDINAL_MARK);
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

static void add_series_if_chosen(const struct collector *collector, const struct counter_choice *choice,
                                 bool exported, used_series_list *used)
{
    for (uint32_t i = 0; i < names_count(&collector->series); i++) {
        struct counter_series series = samples_series(&collector->series, i);
        if (series.is_exported == exported && is_chosen(series.device, choice))
            *ARRAY_PUSH(*used) = (struct used_series){.series = series, .number = i};
    }
}

static bool has_exported_series(const struct collector *collector)
{
    for (uint32_t i = 0; i < names_count(&collector->series); i++)
        if (samples_series(&collector->series, i).is_exported)
            return true;
    return false;
}

/* An exported window has its source's events too, but only its own counters say how it starts. The caller
 * frees the items. */
static used_series_list list_series(const struct collector *collector, const struct counter_choice *choice,
                                    struct builder *builder)
{
    used_series_list used = {0};
    bool is_export = has_exported_series(collector);
    add_series_if_chosen(collector, choice, is_export, &used);
    for (size_t i = 0; i < choice->count && is_export; i++) {
        if (has_device_of(&used, choice->texts[i]))
            continue;
        add_series_if_chosen(collector, &(struct counter_choice){.texts = &choice->texts[i], .count = 1},
                             false, &used);
        builder_add_damage(builder, DAMAGE_SUSPECTED, "it was exported for other counters",
                           "a further one lacks the level at which the window starts");
    }
    ARRAY_SORT(used, compare_series);
    return used;
}

static bool check_choice(const struct collector *collector, const used_series_list *used,
                         const struct counter_choice *choice, struct error *error)
{
    for (size_t i = 0; i < choice->count; i++) {
        if (has_device_of(used, choice->texts[i]))
            continue;
        struct short_list names = {.most = MOST_NAMED};
        short_list_add_words(&names, &collector->listed);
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

/* Devices */

static bool is_named_like(const used_series_list *used, size_t place, size_t other)
{
    return other < used->count &&
           strcmp(used->items[place].series.device, used->items[other].series.device) == 0;
}

static void describe_place(const char *device, const struct counter_series *series, struct short_list *places)
{
    char *text = alloc_printf("'%s' is pid %s%s%s", device, series->process, *series->instance ? "/" : "",
                              series->instance);
    short_list_add(places, text);
    free(text);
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
                snprintf(name, sizeof name, "%s" ORDINAL_MARK "%zu", one->series.device, ordinal);
            } while (names_find(&own_names, slice_of(name)) != NAME_NONE);
        } else {
            ordinal = 1;
            snprintf(name, sizeof name, "%s", one->series.device);
        }
        if (ordinal > 1 || is_named_like(used, i, i + 1))
            describe_place(name, &one->series, &places);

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
static void add_samples(struct collector *collector, struct destination *destinations, uint32_t thread,
                        bool zero_is_unknown, struct builder *builder)
{
    store_seal(&collector->samples);
    struct cursor *cursor = store_open_cursor(&collector->samples);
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

static bool add_series(struct collector *collector, const used_series_list *used, bool zero_is_unknown,
                       struct builder *builder, struct error *error)
{
    struct destination *destinations = alloc_zeroed(names_count(&collector->series), sizeof *destinations);
    bool added = add_devices(used, destinations, builder, error);
    if (added && used->count > 0) {
        /* The devices keep the processes apart, so the trace is not to be split by them. */
        struct thread_name name = {.process = slice_of(used->items[0].series.process),
                                   .thread = slice_of("0")};
        add_samples(collector, destinations, builder_add_thread(builder, name), zero_is_unknown, builder);
    }
    free(destinations);
    return added && store_check(&collector->samples, error);
}

bool collector_finish(struct collector *collector, const struct counter_choice *choice, bool zero_is_unknown,
                      struct builder *builder, struct error *error)
{
    for (uint32_t i = 0; i < names_count(&collector->listed); i++)
        builder_list_counter(builder, names_slice(&collector->listed, i));

    used_series_list used = list_series(collector, choice, builder);
    bool added = check_choice(collector, &used, choice, error) &&
                 add_series(collector, &used, zero_is_unknown, builder, error);
    free(used.items);
    return added;
}

void collector_free(struct collector *collector)
{
    store_free(&collector->samples);
    names_free(&collector->series);
    names_free(&collector->listed);
}
