#include "formats/chrome/export_info.h"

#include "base/decimal.h"
#include "base/text_match.h"
#include "base/unknown.h"
#include "model/builder.h"

#include <stdlib.h>

enum { EXPORT_SCHEMA = 1 };

/* Fails unless the member is a whole number, at most `largest` from 0. */
static bool read_integer(yajl_val object, const char *key, int64_t largest, int64_t *number)
{
    return decimal_integer(json_tree_member_text(object, key), number) && llabs(*number) <= largest;
}

static bool is_true(yajl_val object, const char *key)
{
    yajl_val flag = json_tree_member(object, key);
    return YAJL_IS_TRUE(flag);
}

/* {"number": 2, "start_ns": 1000, "end_ns": 5000, "continues": false} */
static bool read_cycle(struct export_info *info, yajl_val object)
{
    struct cycle cycle = {.extent.any = true, .continues = is_true(object, "continues")};
    if (!read_integer(object, "number", INT64_MAX, &cycle.number))
        return false;
    if (!read_integer(object, "start_ns", LATEST_TIME, &cycle.extent.start))
        return false;
    if (!read_integer(object, "end_ns", LATEST_TIME, &cycle.extent.end))
        return false;
    if (cycle.extent.end < cycle.extent.start)
        return false;
    if (info->cycles.count > 0 && cycle.extent.start < ARRAY_LAST(info->cycles).extent.end)
        return false;
    *ARRAY_PUSH(info->cycles) = cycle;
    return true;
}

/* {"device": "cuda:0", "pid": "7", "time_ns": 1000, "allocated": 512, "reserved": 2048, "sum": false} */
static bool read_opening(struct export_info *info, yajl_val object)
{
    struct opening_level opening = {.is_sum = is_true(object, "sum")};
    if (!device_parse_name(json_tree_member_text(object, "device").data, &opening.device))
        return false;
    if (!read_integer(object, "time_ns", LATEST_TIME, &opening.time))
        return false;
    if (!read_integer(object, "allocated", BUILDER_LARGEST_SIZE, &opening.allocated))
        return false;
    if (!read_integer(object, "reserved", BUILDER_LARGEST_SIZE, &opening.reserved))
        opening.reserved = UNKNOWN;
    opening.process = alloc_text(json_tree_member_text(object, "pid").data);
    *ARRAY_PUSH(info->openings) = opening;
    return true;
}

/* An unreadable item makes the export incomplete, since the levels would be wrong from there on. */
static void read_list(struct export_info *info, yajl_val list,
                      bool (*read_item)(struct export_info *, yajl_val))
{
    if (!YAJL_IS_ARRAY(list))
        return;
    for (size_t i = 0; i < list->u.array.len; i++)
        if (!read_item(info, list->u.array.values[i]))
            info->is_incomplete = true;
}

bool export_info_starts(struct slice text)
{
    static const char *const tokens[] = {"{", "\"" EXPORT_INFO_KEY "\"", ":", "{"};
    for (size_t i = 0; i < COUNT_OF(tokens); i++) {
        text = text_trim(text);
        if (!slice_starts(text, tokens[i]))
            return false;
        text = slice_after(text, strlen(tokens[i]));
    }
    return true;
}

void export_info_parse(struct export_info *info, yajl_val value)
{
    yajl_val complete = json_tree_member(value, "complete");
    info->is_incomplete = YAJL_IS_FALSE(complete);
    info->is_of_counters = is_true(value, "counters");
    info->lacks = lacks_parse(json_tree_member_text(value, "lacks"));
    info->has_cut_spans = read_integer(value, "cut_until_ns", LATEST_TIME, &info->cut_until);
    read_list(info, json_tree_member(value, "cycles"), read_cycle);
    read_list(info, json_tree_member(value, "openings"), read_opening);
}

static void write_cycle(struct json_writer *writer, const struct cycle *cycle)
{
    json_begin_object(writer);
    json_write_integer_member(writer, "number", cycle->number);
    json_write_integer_member(writer, "start_ns", cycle->extent.start);
    json_write_integer_member(writer, "end_ns", cycle->extent.end);
    json_write_flag_member(writer, "continues", cycle->continues);
    json_end_object(writer);
}

static void write_opening(struct json_writer *writer, const struct opening_level *opening)
{
    char name[DEVICE_NAME_SIZE];
    device_write_name(opening->device, name, sizeof name);
    json_begin_object(writer);
    json_write_text_member(writer, "device", name);
    json_write_text_member(writer, "pid", opening->process);
    json_write_integer_member(writer, "time_ns", opening->time);
    json_write_integer_member(writer, "allocated", opening->allocated);
    if (opening->reserved != UNKNOWN)
        json_write_integer_member(writer, "reserved", opening->reserved);
    json_write_flag_member(writer, "sum", opening->is_sum);
    json_end_object(writer);
}

void export_info_write(const struct export_info *info, struct json_writer *writer)
{
    json_break_line(writer, 0);
    json_write_text(writer, EXPORT_INFO_KEY);
    json_begin_object(writer);
    json_write_integer_member(writer, "schema", EXPORT_SCHEMA);
    json_write_flag_member(writer, "complete", !info->is_incomplete);
    if (info->is_of_counters)
        json_write_flag_member(writer, "counters", true);
    if (info->lacks) {
        struct buffer words = {0};
        lacks_write(info->lacks, &words);
        json_write_text_member(writer, "lacks", buffer_text(&words));
        buffer_free(&words);
    }
    if (info->has_cut_spans)
        json_write_integer_member(writer, "cut_until_ns", info->cut_until);
    if (info->cycles.count > 1) {
        json_write_text(writer, "cycles");
        json_begin_array(writer);
        ARRAY_EACH (cycle, info->cycles)
            write_cycle(writer, cycle);
        json_end_array(writer);
    }
    if (info->openings.count > 0) {
        json_write_text(writer, "openings");
        json_begin_array(writer);
        ARRAY_EACH (opening, info->openings)
            write_opening(writer, opening);
        json_end_array(writer);
    }
    json_end_object(writer);
}

void export_info_free(struct export_info *info)
{
    ARRAY_EACH (opening, info->openings)
        free(opening->process);
    free(info->openings.items);
    free(info->cycles.items);
    *info = (struct export_info){0};
}
