#include "formats/chrome/header.h"

#include "base/decimal.h"
#include "base/privacy.h"
#include "base/text.h"
#include "base/text_match.h"
#include "base/unknown.h"
#include "formats/chrome/values.h"
#include "json/lookahead.h"
#include "json/parser.h"
#include "json/tree.h"

#include <stdlib.h>
#include <string.h>

#define DEVICES_KEY "deviceProperties"     /* [{"id": 0, "name": "A100", "totalGlobalMem": 85899345920}] */
#define JOB_KEY "distributedInfo"          /* {"backend": "nccl", "rank": 3, "world_size": 8} */
#define RECORDING_KEY "tracepeakRecording" /* {"schema": 1, "whole": true, "steps": 3} */
#define CLOCK_KEY "baseTimeNanoseconds"
#define HOST_KEY "host_name"
#define PATH_KEY "traceName"

enum { MOST_EXPORT_BYTES = 1 << 20 };

bool header_knows(struct slice key)
{
    return slice_is(key, DEVICES_KEY) || slice_is(key, JOB_KEY) || slice_is(key, EXPORT_INFO_KEY) ||
           slice_is(key, CLOCK_KEY) || slice_is(key, RECORDING_KEY);
}

bool header_starts_recorded_steps(struct slice text)
{
    static const char start[] = "{\"" RECORDING_KEY "\": {\"schema\": 1, \"whole\": true, \"steps\": ";
    return slice_starts(text, start) && !slice_starts(slice_after(text, strlen(start)), "0");
}

static void keep_member(struct header *header, struct slice key, struct slice valid)
{
    if (header->export_bytes + valid.length > MOST_EXPORT_BYTES)
        return;
    struct buffer *members = &header->members;
    size_t length_before = members->length;
    text_repair(members, key);
    buffer_append(members, "", 1);
    values_append_compact(members, valid);
    buffer_append(members, "", 1);

    /* In an export, two quotes, a colon, a comma and a line break stand in place of the two NULs. */
    enum { MORE_PUNCTUATION = 3 };
    header->export_bytes += members->length - length_before + MORE_PUNCTUATION;
}

static bool read_integer(yajl_val object, const char *key, int64_t *number)
{
    return decimal_integer(json_tree_member_text(object, key), number);
}

static void read_devices(struct header *header, yajl_val devices)
{
    if (!YAJL_IS_ARRAY(devices))
        return;
    for (size_t i = 0; i < devices->u.array.len; i++) {
        yajl_val device = devices->u.array.values[i];
        struct listed_device listed;
        if (!read_integer(device, "id", &listed.id))
            continue;
        if (!read_integer(device, "totalGlobalMem", &listed.bytes))
            continue;
        listed.product = alloc_text(json_tree_member_text(device, "name").data);
        *ARRAY_PUSH(header->devices) = listed;
    }
}

static void read_used_gpus(struct header *header, yajl_val gpus)
{
    if (!YAJL_IS_ARRAY(gpus))
        return;
    for (size_t i = 0; i < gpus->u.array.len; i++) {
        yajl_val item = gpus->u.array.values[i];
        struct used_gpu gpu;
        if (read_integer(item, "id", &gpu.id) && read_integer(item, "room", &gpu.room) && gpu.room > 0)
            *ARRAY_PUSH(header->used_gpus) = gpu;
    }
}

/* An export needs the name only to tell two machines apart. */
static void read_host(struct header *header, struct slice valid)
{
    struct slice text = text_trim(valid);
    struct buffer name = {0};
    if (!slice_starts(text, "\"") || !json_unquote(text, &name) || name.length == 0) {
        buffer_free(&name);
        return;
    }
    free(header->host);
    header->host = buffer_text(&name);
    if (!header->keeps_members)
        return;
    struct buffer alias = {0};
    buffer_add(&alias, "\"");
    privacy_write_host(&alias, slice_of(header->host));
    buffer_add(&alias, "\"");
    keep_member(header, slice_of(HOST_KEY), buffer_slice(&alias));
    buffer_free(&alias);
}

void header_add_member(struct header *header, struct slice key, struct slice valid)
{
    /* An export writes its own "tracepeak" member and an alias for the host, and omits the path of its
     * source. */
    if (header->keeps_members && !slice_is(key, EXPORT_INFO_KEY) && !slice_is(key, PATH_KEY) &&
        !slice_is(key, HOST_KEY))
        keep_member(header, key, valid);
    if (slice_is(key, HOST_KEY))
        read_host(header, valid);
    int64_t base;
    if (slice_is(key, CLOCK_KEY) && decimal_integer(text_trim(valid), &base) && base >= -LATEST_TIME &&
        base <= LATEST_TIME)
        header->clock_base = base;
    if (slice_is(key, "profile_memory"))
        header->profiles_memory = slice_is(text_trim(valid), "1");
    /* Paddle has the same members, but its version is a text such as "1.0.2". */
    if (slice_is(key, "schemaVersion"))
        header->is_kinetos = slice_is(text_trim(valid), "1");
    if (!header_knows(key))
        return;

    yajl_val value = json_tree_parse(valid);
    if (slice_is(key, DEVICES_KEY)) {
        read_devices(header, value);
    } else if (slice_is(key, JOB_KEY)) {
        header->has_rank = read_integer(value, "rank", &header->rank);
        if (!read_integer(value, "world_size", &header->world_size))
            header->world_size = UNKNOWN;
    } else if (slice_is(key, RECORDING_KEY)) {
        read_integer(value, "schema", &header->recording_schema);
        read_integer(value, "steps", &header->recorded_steps);
        yajl_val whole = json_tree_member(value, "whole");
        header->is_partial_recording = YAJL_IS_FALSE(whole);
        read_used_gpus(header, json_tree_member(value, "gpus"));
    } else if (slice_is(key, EXPORT_INFO_KEY)) {
        export_info_parse(&header->export_info, value);
    }
    yajl_tree_free(value);
}

/* The whole number that follows the first `quoted_key` in the text. */
static bool find_number(struct slice text, const char *quoted_key, int64_t *number)
{
    const char *quote = memmem(text.data, text.length, quoted_key, strlen(quoted_key));
    if (!quote)
        return false;
    struct lookahead ahead = lookahead_of_whole(text);
    struct slice key;
    const char *start = lookahead_key(&ahead, quote, &key);
    if (!start)
        return false;
    const char *end = start;
    while (lookahead_has(&ahead, end) && *end != ',' && *end != '}')
        end++;

    /* Unless a brace or a key follows, the number may be only a part of itself, as in "totalGlobalMem":
     * 858,99345920 */
    bool ends_object = lookahead_peek(&ahead, end) == '}';
    bool precedes_key = lookahead_peek(&ahead, lookahead_skip_separators(&ahead, end)) == '"';
    if (!ends_object && !precedes_key)
        return false;
    return decimal_integer(text_trim(slice_between(start, end)), number);
}

/* {"backend": nccl, "rank": 3, "world_size": 8} gives {"rank":3}. Returns whether it found the rank. */
static bool rebuild_job(struct json_writer *writer, struct slice damaged)
{
    int64_t rank;
    if (!find_number(damaged, "\"rank\"", &rank))
        return false;
    json_begin_object(writer);
    json_write_text(writer, "rank");
    json_write_integer(writer, rank);
    json_end_object(writer);
    return true;
}

/* Returns whether it found both figures, and so wrote the device. */
static bool rebuild_device(struct json_writer *writer, struct slice damaged)
{
    struct listed_device capacity;
    if (!find_number(damaged, "\"id\"", &capacity.id))
        return false;
    if (!find_number(damaged, "\"totalGlobalMem\"", &capacity.bytes))
        return false;
    json_begin_object(writer);
    json_write_text(writer, "id");
    json_write_integer(writer, capacity.id);
    json_write_text(writer, "totalGlobalMem");
    json_write_integer(writer, capacity.bytes);
    json_end_object(writer);
    return true;
}

/* [{"id": 0, "name": "A"100", "totalGlobalMem": 1024}] gives [{"id":0,"totalGlobalMem":1024}]. Devices hold
 * no objects, so each closing brace ends one. Returns whether it found any. */
static bool rebuild_devices(struct json_writer *writer, struct slice damaged)
{
    bool found = false;
    const char *start = damaged.data;
    json_begin_array(writer);
    for (const char *at = damaged.data; at < damaged.data + damaged.length; at++) {
        if (*at != '}')
            continue;
        if (rebuild_device(writer, slice_between(start, at + 1)))
            found = true;
        start = at + 1;
    }
    json_end_array(writer);
    return found;
}

static void add_rebuilt_member(struct header *header, struct slice key, struct slice damaged,
                               bool (*rebuild)(struct json_writer *writer, struct slice damaged))
{
    struct buffer valid = {0};
    struct json_writer *writer = json_writer_new(&valid, JSON_COMPACT);
    if (rebuild(writer, damaged))
        header_add_member(header, key, buffer_slice(&valid));
    json_writer_free(writer);
    buffer_free(&valid);
}

/* The figures go by way of valid JSON, so that an export has them too. */
void header_salvage(struct header *header, struct slice key, struct slice damaged)
{
    if (slice_is(key, JOB_KEY))
        add_rebuilt_member(header, key, damaged, rebuild_job);
    else if (slice_is(key, DEVICES_KEY))
        add_rebuilt_member(header, key, damaged, rebuild_devices);
}

const struct listed_device *header_find_device(const struct header *header, int64_t id)
{
    ARRAY_EACH (device, header->devices)
        if (device->id == id && device->bytes > 0)
            return device;
    return NULL;
}

void header_free(struct header *header)
{
    ARRAY_EACH (device, header->devices)
        free(device->product);
    free(header->devices.items);
    free(header->used_gpus.items);
    free(header->host);
    export_info_free(&header->export_info);
    buffer_free(&header->members);
    *header = (struct header){0};
}

void header_write_members(const struct buffer *members, struct json_writer *writer)
{
    size_t offset = 0;
    while (offset < members->length) {
        struct slice key = slice_of(members->data + offset);
        offset += key.length + 1;
        struct slice value = slice_of(members->data + offset);
        offset += value.length + 1;

        json_break_line(writer, 0);
        json_write_slice(writer, key);
        json_write_valid(writer, value);
    }
}
